/** The copies of earlier steps that a target's cases run on, so that the plan's own resources stay as they were. */
import { parseExpression } from "../../expr/parse.ts";
import {
  type Cleaner,
  failureOf,
  type Flow,
  type PlannedStep,
  prerequisites,
  renamed,
  runStep,
  uniqueId,
  withoutVariants,
} from "../../suites/graph/engine.ts";
import { isReadOnly, statusTargets } from "../../suites/graph/project/mod.ts";

/** The target's dependencies and the earlier steps that build on them. A read is copied only if it reads a copy. */
export function stepsToCopy(steps: readonly PlannedStep[], target: PlannedStep): PlannedStep[] {
  const byId = new Map(steps.map((step) => [step.id, step]));
  const earlier = steps.slice(0, steps.indexOf(target)).filter((step) => !step.mutation && !step.expectFailure);
  const needs = new Map(earlier.map((step) => [step, prerequisites(step, byId)]));
  const needed = prerequisites(target, byId);
  const writers = new Set(steps.filter(({ node }) => !isReadOnly(node)).map(({ id }) => id));
  const changesState = (id: string): boolean => writers.has(id);
  for (const [step, ids] of needs) {
    if (!changesState(step.id) || ![...ids].some((id) => needed.has(id) && changesState(id))) continue;
    for (const id of [step.id, ...ids]) needed.add(id);
  }
  return [...needs].filter(([{ id }, ids]) => needed.has(id) && [id, ...ids].some(changesState)).map(([step]) => step);
}

/** When this many sets of copies fail in a row, the target's other cases are given up. */
const MOST_TRIES = 3;

export class Setup {
  /** The copy of each step, while a set of copies is in use. */
  #current?: Map<string, string>;
  /** Why no more copies are made, once that is so. */
  #obstacle?: string;
  /** Where the ledger stood before the first copy. */
  #start: number;

  /** `ids` are the step ids that the run has given out. */
  constructor(
    readonly flow: Flow,
    readonly cleaner: Cleaner,
    readonly steps: readonly PlannedStep[],
    readonly ids: Map<string, number>,
  ) {
    this.#start = flow.shared.ledger.index;
  }

  get isReady(): boolean {
    return this.#current !== undefined;
  }

  /** Runs a fresh set of copies unless one is in use. Gives the reason if there is none to be had. */
  async ensure(caseId: string): Promise<string | undefined> {
    for (let tries = 1; !this.#current && !this.#obstacle; tries++) {
      const failure = await this.#runCopies(caseId);
      if (failure && tries === MOST_TRIES) this.#obstacle = `the setup failed ${tries} times in a row: ${failure}`;
    }
    return this.#obstacle;
  }

  /** Gives the reason if a copy fails. */
  async #runCopies(caseId: string): Promise<string | undefined> {
    this.flow.shared.variant = `fuzz ${this.flow.shared.ledger.index}`;
    this.#current = new Map(this.steps.map(({ id }) => [id, uniqueId(`${id}__fuzz`, this.ids)]));
    for (const step of this.steps) {
      const { knownIssue: _, assertions, ...copy } = this.onCopies(step);
      // Counts and the like hold only for the plan's own resources.
      const mechanical = assertions?.mechanical?.filter(({ type }) => type === "status");
      const check = copy.check?.filter((source) => statusTargets(parseExpression(source)).length > 0);
      const record = await runStep(
        this.flow,
        { ...copy, check, snapshot: undefined, assertions: { mechanical } },
        "setup",
        { fuzzSetup: caseId },
      );
      if (record.passed) continue;
      this.flow.run.signal.throwIfAborted();
      await this.retire();
      return failureOf(record).error;
    }
    return undefined;
  }

  /** A step that reads the current copies in place of the plan's own steps. */
  onCopies(step: PlannedStep): PlannedStep {
    return { ...renamed(withoutVariants(step), (id) => this.#current?.get(id) ?? id), copyOf: step.id };
  }

  /** Removes what the copies and their cases created, now, so that a long run holds little at any time. */
  async retire(): Promise<void> {
    for (const id of this.#current?.values() ?? []) this.flow.state.steps.delete(id);
    this.#current = undefined;
    const { run } = this.flow;
    // After an interrupt the debts are left to the run's own cleanup.
    if (!run.signal.aborted) await this.cleaner.cleanUpSince(this.#start);
  }
}
