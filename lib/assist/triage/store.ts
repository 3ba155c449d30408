/** Writes verdicts into a finished archive, where reports and pages find them. */
import { fileProblem, rename, writeAtomically, writeFully } from "../../core/files.ts";
import { parseJson } from "../../core/json.ts";
import { utf8 } from "../../core/text.ts";
import { lineOf } from "../../run/archive/line.ts";
import { readLine, scanLines } from "../../run/archive/lines.ts";
import type { StoredRun } from "../../run/archive/read.ts";
import type { Archive } from "../../run/outcome.ts";
import type { StepRecord } from "../../run/record.ts";

/** `changed` has the new records by their place in the run. */
function rewrite(path: string, changed: Map<number, StepRecord>): void {
  const lines = scanLines(path);
  if (lines.length < 2 || !lines[0].start.startsWith('{"metadata":{"')) {
    const archive = parseJson(Deno.readTextFileSync(path)) as unknown as Archive;
    for (const [index, { triage }] of changed) archive.steps[index].triage = triage;
    return writeAtomically(path, `${JSON.stringify(archive, null, 2)}\n`);
  }
  const temporary = `${path}.${Deno.pid}.tmp`;
  {
    using file = Deno.openSync(temporary, { write: true, create: true, truncate: true });
    lines.forEach((line, index) => {
      const step = changed.get(index - 1);
      const pieces = step ? [index > 1 ? "," : "", ...lineOf(step)] : [readLine(path, line)];
      for (const piece of [...pieces, "\n"]) writeFully(file, typeof piece === "string" ? utf8(piece) : piece);
    });
  }
  rename(temporary, path);
}

/** The file keeps its time, by which `latest` is chosen. A run that is still being written is left alone. */
export function storeVerdicts({ path, steps, unfinished }: StoredRun, judged: readonly StepRecord[]): void {
  if (unfinished || judged.length === 0) return;
  try {
    const { atime, mtime } = Deno.statSync(path);
    rewrite(path, new Map(judged.map((step) => [steps.findIndex(({ stepId }) => stepId === step.stepId), step])));
    if (mtime) Deno.utimeSync(path, atime ?? mtime, mtime);
  } catch (cause) {
    throw fileProblem("write", path, cause);
  }
}
