/**
 * Spreads tests over machines so that all finish at about the same time. The same input always gives the same shares.
 */
import { compareText } from "../../core/text.ts";

export interface Weighed {
  id: string;
  estimateMs: number;
}

export interface Machine<Test> {
  /** How many tests it runs at once. */
  lanes: number;
  canRun(test: Test): boolean;
}

export interface Share<Test> {
  tests: Test[];
  /** When the machine's busiest lane is expected to finish. */
  predictedMs: number;
}

interface Load<Test> extends Share<Test> {
  /** The work in each lane, least first. */
  lanes: number[];
  totalMs: number;
}

/**
 * The load that would finish soonest with this much more in its emptiest lane. On a tie, the lightest, then the first.
 */
function soonest<Test>(loads: readonly Load<Test>[], estimateMs: number): Load<Test> {
  const finishOf = ({ lanes, predictedMs }: Load<Test>): number => Math.max(predictedMs, lanes[0] + estimateMs);
  return loads.reduce((best, load) =>
    (finishOf(load) - finishOf(best) || load.totalMs - best.totalMs) < 0 ? load : best
  );
}

/**
 * Gives a share for each machine, in their order. The tests that the fewest machines can run are placed first, and
 * among those the longest. Each test must have a machine that can run it.
 */
export function balance<Test extends Weighed>(
  tests: readonly Test[],
  machines: readonly Machine<Test>[],
): Share<Test>[] {
  const loads = machines.map(({ lanes }): Load<Test> => ({
    tests: [],
    predictedMs: 0,
    lanes: new Array(lanes).fill(0),
    totalMs: 0,
  }));
  const ableFor = (test: Test): Load<Test>[] => loads.filter((_, at) => machines[at].canRun(test));
  const queue = tests.map((test) => ({ test, choices: ableFor(test).length }));
  queue.sort((a, b) =>
    a.choices - b.choices || b.test.estimateMs - a.test.estimateMs || compareText(a.test.id, b.test.id)
  );
  for (const { test } of queue) {
    const load = soonest(ableFor(test), test.estimateMs);
    load.tests.push(test);
    load.totalMs += test.estimateMs;
    load.lanes[0] += test.estimateMs;
    load.predictedMs = Math.max(load.predictedMs, load.lanes[0]);
    load.lanes.sort((a, b) => a - b);
  }
  return loads.map(({ tests, predictedMs }) => ({ tests, predictedMs }));
}
