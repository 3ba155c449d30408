/**
 * Writes `archive.json` as the run goes, so that memory stays flat and a live or crashed run can be read.
 *
 *     {"metadata":{…},"steps":[
 *     {…}
 *     ,{…}
 *     ],"cleanup":[
 *     {…}
 *     ],"result":{…}}
 *
 * Until the run ends the file is `archive.partial`, and cleanup steps wait in `cleanup.partial`.
 */
import { fileProblem, kindOf, writeAtomically, writeFully } from "../../core/files.ts";
import { join } from "../../core/path.ts";
import { utf8 } from "../../core/text.ts";
import type { Listener, RunEvent } from "../events.ts";
import type { RunEnding, RunMetadata } from "../outcome.ts";
import type { StepRecord } from "../record.ts";
import type { RunSummary } from "../summary.ts";
import { lineOf } from "./line.ts";

export const ARCHIVE_FILE = "archive.json";
export const SUMMARY_FILE = "summary.json";
export const BATCH_FILE = "batch.json";
export const PARTIAL_FILE = "archive.partial";
export const PARTIAL_CLEANUP_FILE = "cleanup.partial";
export const CLEANUP_OPENING = '],"cleanup":[';

export function attemptFile(attempt: number): string {
  return `attempt-${String(attempt).padStart(2, "0")}.json`;
}

export function writeJsonFile(path: string, value: unknown, mode?: number): void {
  writeAtomically(path, `${JSON.stringify(value, null, 2)}\n`, mode);
}

class StepFile {
  readonly file: Deno.FsFile;
  #count = 0;

  constructor(readonly path: string) {
    this.file = Deno.openSync(path, { write: true, create: true, truncate: true });
  }

  append(step: StepRecord): void {
    for (const piece of lineOf(step, this.#count++ === 0 ? "\n" : "\n,")) writeFully(this.file, piece);
  }
}

/** A listener that keeps one run in `directory`. */
export function archiveWriter(directory: string): Listener {
  let steps: StepFile;
  let cleanup: StepFile | undefined;

  function start(metadata: RunMetadata): void {
    Deno.mkdirSync(directory, { recursive: true });
    const [earlier, attempt] = [join(directory, ARCHIVE_FILE), metadata.attempt ?? 1];
    if (attempt > 1 && kindOf(earlier)) Deno.renameSync(earlier, join(directory, attemptFile(attempt - 1)));
    steps = new StepFile(join(directory, PARTIAL_FILE));
    writeFully(steps.file, utf8(`{"metadata":${JSON.stringify(metadata)},"steps":[`));
  }

  function finish(ending: RunEnding, summary: RunSummary): void {
    if (cleanup) {
      cleanup.file.close();
      writeFully(steps.file, utf8(`\n${CLEANUP_OPENING}`));
      writeFully(steps.file, Deno.readFileSync(cleanup.path));
    }
    writeFully(steps.file, utf8(`\n],${JSON.stringify(ending).slice(1)}\n`));
    steps.file.close();
    Deno.renameSync(steps.path, join(directory, ARCHIVE_FILE));
    if (cleanup) Deno.removeSync(cleanup.path);
    writeJsonFile(join(directory, SUMMARY_FILE), summary);
  }

  return (event: RunEvent) => {
    try {
      if (event.type === "run-start") start(event.metadata);
      else if (event.type === "run-end") finish(event.ending, event.summary);
      else if (event.type !== "step-end") return;
      else if (event.step.phase !== "cleanup") steps.append(event.step);
      else (cleanup ??= new StepFile(join(directory, PARTIAL_CLEANUP_FILE))).append(event.step);
    } catch (cause) {
      throw fileProblem("write the archive in", directory, (cause as Error).cause ?? cause);
    }
  };
}
