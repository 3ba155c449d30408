/** The words for what a batch's quarantine and history say of a test. */
import { type BatchRow, isExcused, quarantineText } from "../../run/archive/rows.ts";

function quarantineNote(row: BatchRow): string | undefined {
  if (!row.quarantine) return undefined;
  const isUnexcused = (row.outcome === "failed" || row.outcome === "error") && !isExcused(row);
  return quarantineText(row.quarantine) + (isUnexcused ? "; not excused, since only a failed check is" : "");
}

export function standingNotes(row: BatchRow): string[] {
  const { flaky, change } = row;
  return [
    quarantineNote(row),
    flaky && `flaky: failed ${flaky.failed} of its last ${flaky.runs} runs`,
    change === "regression" && "it passed the time before",
  ].filter((line) => typeof line === "string");
}
