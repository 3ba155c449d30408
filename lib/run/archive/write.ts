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
import { clearAlarm, setAlarm } from "../../core/alarm.ts";
import { fileProblem, kindOf, rename, writeAtomically, writeFully } from "../../core/files.ts";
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

/** Quick steps are written several at a time, which costs far less. A kill can lose those of this last moment. */
const HOLD_MS = 50;
const SMALL_BYTES = 65_536;

class StepFile {
  readonly file: Deno.FsFile;
  #count = 0;
  #held: StepRecord[] = [];
  /** What a write in the background threw, kept for the next caller. */
  #failure?: unknown;
  readonly #flushLater = (): void => {
    try {
      this.flush();
    } catch (thrown) {
      this.#failure = thrown;
    }
  };

  constructor(readonly path: string) {
    this.file = Deno.openSync(path, { write: true, create: true, truncate: true });
  }

  append(step: StepRecord): void {
    if (this.#held.push(step) === 1) setAlarm(this.#flushLater, HOLD_MS);
    const isSmall = (step.response?.body?.size ?? 0) < SMALL_BYTES;
    if (!isSmall || !step.passed || step.durationMs >= HOLD_MS || this.#failure) this.flush();
  }

  flush(): void {
    clearAlarm(this.#flushLater);
    if (this.#failure) throw this.#failure;
    let text = "";
    for (const step of this.#held.splice(0)) {
      text += this.#count++ === 0 ? "\n" : "\n,";
      for (const piece of lineOf(step)) {
        if (typeof piece === "string") text += piece;
        else [utf8(text), piece].forEach((bytes) => writeFully(this.file, bytes)), text = "";
      }
    }
    writeFully(this.file, utf8(text));
  }
}

/** A listener that keeps one run in `directory`. */
export function archiveWriter(directory: string): Listener {
  let steps: StepFile;
  let cleanup: StepFile | undefined;

  function start(metadata: RunMetadata): void {
    Deno.mkdirSync(directory, { recursive: true });
    const earlier = join(directory, ARCHIVE_FILE);
    const attempt = metadata.attempt ?? 1;
    if (attempt > 1 && kindOf(earlier)) rename(earlier, join(directory, attemptFile(attempt - 1)));
    steps = new StepFile(join(directory, PARTIAL_FILE));
    // The lock tells a live run from a killed one. On Windows it would also shut readers out.
    if (Deno.build.os !== "windows") steps.file.lockSync(true);
    writeFully(steps.file, utf8(`{"metadata":${JSON.stringify(metadata)},"steps":[`));
  }

  function finish(ending: RunEnding, summary: RunSummary): void {
    steps.flush();
    if (cleanup) {
      cleanup.flush();
      cleanup.file.close();
      writeFully(steps.file, utf8(`\n${CLEANUP_OPENING}`));
      writeFully(steps.file, Deno.readFileSync(cleanup.path));
    }
    writeFully(steps.file, utf8(`\n],${JSON.stringify(ending).slice(1)}\n`));
    rename(steps.path, join(directory, ARCHIVE_FILE));
    steps.file.close();
    if (cleanup) Deno.removeSync(cleanup.path);
    const summaryPath = join(directory, SUMMARY_FILE);
    // The folder is the run's own, so the checks of `writeAtomically` would only slow a large batch.
    Deno.writeFileSync(`${summaryPath}.tmp`, utf8(`${JSON.stringify(summary, null, 2)}\n`));
    rename(`${summaryPath}.tmp`, summaryPath);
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
