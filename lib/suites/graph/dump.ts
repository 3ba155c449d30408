/** Runs a plan for `--dump-state`. */
import { type Output, writeJsonOutput } from "../../core/output.ts";
import type { RunReport } from "../../run/run.ts";
import type { Plan } from "./compose/plan.ts";
import { dumpState, type StateDump } from "./execute/state.ts";
import type { NewRun, Workspace } from "./workspace.ts";

/** A dump that cannot be written to `file` joins the report's faults. */
export function runAndDump(
  workspace: Workspace,
  plan: Plan,
  newRun: NewRun,
  { file, withSecrets }: { file?: Output; withSecrets: boolean },
): Promise<{ report: RunReport; state: StateDump }> {
  // The dump holds the credentials that the run used, so the logins must outlast it.
  return workspace.sharingLogins(async () => {
    const { report, flow } = await workspace.run(plan, newRun, ({ shared }) => {
      shared.sentHeaders = new Map();
    });
    const state = await dumpState(flow, report.result, withSecrets);
    try {
      if (file) writeJsonOutput(file, state);
    } catch (thrown) {
      report.faults.push(thrown);
    }
    return { report, state, faults: report.faults };
  });
}
