/** What changed between two runs or batches, for a terminal. */
import { counted, shorten } from "../../core/text.ts";
import { columns, type Painter, type Style } from "../terminal/screen.ts";
import type { Change, TestDiff } from "./runs.ts";

const MOST_PER_STEP = 25;
const LONGEST_VALUE = 60;

function changeWords({ before, after }: Change): string {
  const cut = (text: string = ""): string => shorten(text, LONGEST_VALUE);
  if (before === undefined) return `added (${cut(after)})`;
  return after === undefined ? `removed (was ${cut(before)})` : `${cut(before)} → ${cut(after)}`;
}

function changeStyle({ kind, after }: Change): Style | undefined {
  if (after === undefined) return "yellow";
  if (kind !== "outcome" && kind !== "result") return undefined;
  return after === "passed" ? "green" : "red";
}

function stepRows(step: string, changes: readonly Change[], painter: Painter): string[][] {
  const rows = changes.slice(0, MOST_PER_STEP).map((change, index) => [
    index === 0 ? painter.paint(step) : "",
    painter.paint(change.kind, "dim"),
    (change.path ? `${painter.paint(change.path, "cyan")}: ` : "") +
    painter.paint(changeWords(change), changeStyle(change)),
  ]);
  const unshown = changes.length - rows.length;
  return unshown > 0 ? [...rows, ["", "", `… and ${unshown} more; --json has them all`]] : rows;
}

/** Each test's changes, and then their count. `values` says whether the values in responses were compared. */
export function diffText(tests: readonly TestDiff[], values: boolean, painter: Painter): string {
  const lines = tests.flatMap(({ name, changes }) => {
    const byStep = Map.groupBy(changes, ({ step }) => step ?? "(run)");
    const rows = [...byStep].flatMap(([step, own]) => stepRows(step, own, painter));
    return ["", painter.paint(name, "bold"), ...columns(rows, "  ")];
  });
  const count = tests.reduce((sum, { changes }) => sum + changes.length, 0);
  const scope = values ? "" : " in outcomes, statuses, shapes or timing; --values also compares values";
  return [...lines, "", (count > 0 ? counted(count, "change") : "No change") + scope].join("\n");
}
