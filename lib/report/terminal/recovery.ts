/** Draws what `aat recover` did. */
import { counted } from "../../core/text.ts";
import { isLeft, type Recovery, type RecoveryItem } from "../../run/recovery.ts";
import { indented } from "./draw.ts";
import type { Painter, Style } from "./screen.ts";

const ITEMS: Record<RecoveryItem["state"], { label: string; style: Style }> = {
  cleaned: { label: "cleaned", style: "green" },
  "already-gone": { label: "already gone", style: "dim" },
  owed: { label: "would send", style: "cyan" },
  held: { label: "HELD", style: "yellow" },
  failed: { label: "FAILED", style: "red" },
  "may-exist": { label: "MAY EXIST", style: "yellow" },
};

function itemLines({ state, node, step, sent, detail }: RecoveryItem, painter: Painter): string[] {
  const { label, style } = ITEMS[state];
  const what = step ? `${node} (${state === "may-exist" ? "step" : "for"} ${step})` : node;
  const line = `  ${painter.paint(label.padEnd(12), style)}  ${painter.paint(what)}  ${painter.paint(sent, "dim")}`;
  return detail ? [line, ...indented([painter.paint(detail)], 16)] : [line];
}

export function recoveryLines({ run, plan = "", state, items }: Recovery, painter: Painter): string[] {
  const notes: Partial<Record<Recovery["state"], string>> = {
    live: "still running, so it is left alone",
    checkpoint: `a --stop-after checkpoint; release it with aat recover ${run}`,
    forgotten: "forgotten",
    error: "not recovered",
  };
  const note = notes[state] ?? (items.length === 0 ? "nothing was owed" : "");
  const heading = [painter.paint(run, "bold"), painter.paint(plan), painter.paint(note, "dim")];
  return [heading.filter(Boolean).join("  "), ...items.flatMap((item) => itemLines(item, painter))];
}

/** Nothing when the only news is an error, which has been shown. */
export function recoverySummary(recoveries: readonly Recovery[], isDryRun: boolean): string | undefined {
  const items = recoveries.flatMap(({ items }) => items);
  const checkpoints = recoveries.filter(({ state }) => state === "checkpoint").length;
  if (items.length === 0) {
    if (recoveries.some(({ state }) => state === "error")) return undefined;
    return checkpoints > 0 ? `aat: ${counted(checkpoints, "checkpoint")} left standing` : "aat: nothing to recover";
  }
  const doubtful = items.filter((item) => isLeft(item) && item.state !== "owed").length;
  const sent = `${isDryRun ? "would send" : "finished"} ${counted(items.length - doubtful, "cleanup")}`;
  return `aat: ${sent}${doubtful > 0 ? `; ${doubtful} for you to check` : ""}`;
}
