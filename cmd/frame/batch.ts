/** The flags of every command that runs a batch, and what they load. */
import type { Diagnostic } from "../../lib/core/diagnostic.ts";
import { resolve } from "../../lib/core/path.ts";
import type { TestName } from "../../lib/run/archive/rows.ts";
import type { BatchHistory } from "../../lib/run/batch/batch_history.ts";
import type { BatchOptions } from "../../lib/run/batch/schedule.ts";
import { flag, type FlagValues, usageProblem } from "./command.ts";
import { showWarnings } from "./dispatch.ts";
import { SHARD_FLAG } from "./evidence.ts";

/** Spread into the flags of every command that runs a batch, beside `RUNNING_FLAGS`. */
export const BATCH_FLAGS = {
  shard: SHARD_FLAG,
  balance: flag.text("FILE", "make the shards equal in time, by the durations that aat run history --pin wrote"),
  history: flag.text("DIR", "keep outcomes and durations here, to mark flaky tests and start long ones first"),
  quarantine: flag.text("FILE", "a list of tests whose failure is shown, but does not fail the batch"),
};

export async function openHistory(folder: string): Promise<BatchHistory> {
  const { BatchHistory } = await import("../../lib/run/batch/batch_history.ts");
  const warnings: Diagnostic[] = [];
  const history = new BatchHistory(resolve(folder), warnings);
  showWarnings(warnings);
  return history;
}

/** Each part is imported only if its flag was given. */
export async function batchOptionsFrom(
  flags: Partial<FlagValues<typeof BATCH_FLAGS>>,
  tests: readonly TestName[],
): Promise<Pick<BatchOptions, "history" | "quarantine" | "pinned">> {
  const options: Pick<BatchOptions, "history" | "quarantine" | "pinned"> = {};
  if (flags.balance !== undefined) {
    if (!flags.shard) throw usageProblem("--balance has no use without --shard");
    options.pinned = (await import("../../lib/run/batch/durations.ts")).readPinnedDurations(flags.balance);
  }
  if (flags.quarantine !== undefined) {
    options.quarantine = (await import("../../lib/run/batch/quarantine.ts")).readQuarantineFile(flags.quarantine);
    showWarnings(options.quarantine.strays(tests));
  }
  if (flags.history !== undefined) {
    options.history = await openHistory(flags.history);
    if (!flags.shard) options.history.reserve();
  }
  return options;
}
