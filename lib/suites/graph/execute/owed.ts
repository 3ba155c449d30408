/** Keeps track of the cleanup that a flow owes, from its first request until all of it has run. */
import { Journal } from "../../../run/journal.ts";
import type { Verdict } from "../../../run/outcome.ts";
import { allSteps, withUsedPlans } from "../compose/plan.ts";
import type { Cleaner } from "./cleaner.ts";
import { doubtOf, type Entry } from "./cleanup/entries.ts";
import { journalHeader } from "./cleanup/header.ts";
import { CleanupLog } from "./cleanup/log.ts";
import type { Flow } from "./flow.ts";

/**
 * Starts the flow's journal, and gives what runs its cleanup and closes that. Gives nothing if the plan has no cleanup.
 * A run that is told to stop leaves things standing, and its journal stays as a checkpoint.
 */
export function beginCleanup(
  flow: Flow,
  cleaner: Cleaner,
  invocation: object | undefined,
): ((verdict: Verdict) => Promise<void>) | undefined {
  const { run, plan, shared } = flow;
  const hasCleanup = withUsedPlans(plan).some((one) =>
    one.cleanup.length > 0 || allSteps(one).some(({ node }) => node.pairing)
  );
  if (!hasCleanup) return undefined;
  const { journals } = run;
  const open = journals && invocation
    ? () => Journal.create<Entry>(journals, run.id, journalHeader(run, flow.target, plan, invocation))
    : undefined;
  const log = new CleanupLog(run, plan, open);
  shared.log = log;
  return async ({ outcome, endedEarly }) => {
    if (outcome === "stopped") return log.close("checkpoint");
    shared.endedShort ||= outcome !== "passed" || endedEarly === true;
    await cleaner.run(outcome);
    const doubts = [...log.doubtfulCreates().map(doubtOf), ...cleaner.doubts];
    for (const { stepId, sent, why } of doubts) {
      run.noteLeftover({ stepId, reason: `step "${stepId}" may have made something, since ${why}: ${sent}` });
    }
    log.close(doubts.length > 0 || cleaner.hasFailed ? "owed" : "done");
  };
}
