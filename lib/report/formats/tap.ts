/** TAP version 13: a test point per run, with a YAML block under those that need one. */
import { printable } from "../../core/text.ts";
import { rowLabel } from "../../run/batch/record.ts";
import type { Subject, Test } from "../subject.ts";
import { explain, isBad, notesOn, skipReason } from "./explain.ts";

/** Some readers also end a line at these two separators. */
const safe = (text: string): string => printable(text).replace(/[\u2028\u2029]/g, " ");
const oneLine = (text: string): string => safe(text).replace(/[\\#]/g, "\\$&").replace(/\s+/g, " ");

function point(test: Test, index: number): string[] {
  const name = `${index + 1} - ${oneLine(rowLabel(test))}`;
  if (test.outcome === "skipped") return [`ok ${name} # SKIP ${oneLine(skipReason(test))}`];
  const notes = notesOn(test).map((note) => `# ${oneLine(note)}`);
  if (!isBad(test)) return [`ok ${name}`, ...notes];
  const facts = { message: test.error, outcome: test.outcome, duration_ms: test.durationMs, run: test.runId };
  const block = Object.entries({ ...facts, details: test.run && explain(test) })
    .flatMap(([key, value]) => (value === undefined ? [] : `  ${key}: ${safe(JSON.stringify(value))}`));
  return [`not ok ${name}`, "  ---", ...block, "  ...", ...notes];
}

export default function tap({ tests }: Subject): string {
  return ["TAP version 13", `1..${tests.length}`, ...tests.flatMap(point), ""].join("\n");
}
