/** A plan's outcomes and times over its runs, and which of them are flaky. */
import type { Listed } from "./list.ts";

export interface PastRun extends Listed {
  /** Why the run counts as flaky. */
  flaky?: string;
}

export interface History {
  plan: string;
  /** The counts are of all its runs that passed, failed or could not be carried out. */
  total: number;
  passed: number;
  flaky: number;
  medianMs: number;
  /** The latest ones, newest first. */
  runs: PastRun[];
}

const isPass = (run: Listed | undefined): boolean => run?.outcome === "passed";
const isFailure = ({ outcome }: Listed): boolean => outcome === "failed" || outcome === "error";

/** Only runs with the same environment, layers and data row are held against each other. */
function flakyReasons(judged: readonly Listed[]): Map<Listed, string> {
  const reasons = new Map<Listed, string>();
  for (const alike of Map.groupBy(judged, ({ variant }) => JSON.stringify(variant)).values()) {
    alike.forEach((run, at) => {
      if (isPass(run) && run.attempts) reasons.set(run, `passed only on attempt ${run.attempts}`);
      // A run with no steps never reached the API: its plan did not load.
      const isLone = isFailure(run) && run.total && isPass(alike[at - 1]) && isPass(alike[at + 1]);
      if (isLone) reasons.set(run, "failed once between two passes");
    });
  }
  return reasons;
}

/** `runs` are the plan's, newest first. */
export function historyOf(plan: string, runs: readonly Listed[], most: number): History {
  const judged = runs.filter((run) => isPass(run) || isFailure(run));
  const reasons = flakyReasons(judged);
  const times = judged.map(({ durationMs = 0 }) => durationMs).sort((a, b) => a - b);
  return {
    plan,
    total: judged.length,
    passed: judged.filter(isPass).length,
    flaky: reasons.size,
    medianMs: times.at(Math.floor(times.length / 2)) ?? 0,
    runs: runs.slice(0, most).map((run) => ({ ...run, flaky: reasons.get(run) })),
  };
}

/** Plans that are failing now come first, and then flaky ones. */
export function histories(runs: readonly Listed[], most: number): History[] {
  const all = [...Map.groupBy(runs, ({ title }) => title)].map(([plan, own]) => historyOf(plan, own, most));
  const urgency = ({ runs: [last], flaky }: History): number => Number(isFailure(last)) * 2 + Math.sign(flaky);
  return all.sort((a, b) => urgency(b) - urgency(a) || a.plan.localeCompare(b.plan));
}
