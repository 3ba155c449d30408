/** Changes the triage of steps in a finished archive. Ours is rewritten line by line, and AAT's own as a whole. */
import { rename, writeFully } from "../../core/files.ts";
import { utf8 } from "../../core/text.ts";
import type { StepRecord } from "../record.ts";
import { lineOf } from "./line.ts";
import { readLine, scanLines } from "./lines.ts";
import { parseArchiveDocument } from "./original.ts";
import { isLineByLine } from "./read.ts";
import { writeJsonFile } from "./write.ts";

/** `changed` has the new records by their place in the run. */
export function rewriteTriage(path: string, changed: Map<number, StepRecord>): void {
  const lines = scanLines(path);
  if (!isLineByLine(path, lines)) {
    const archive = parseArchiveDocument(path);
    for (const [index, { triage }] of changed) archive.steps[index].triage = triage;
    return writeJsonFile(path, archive);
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
