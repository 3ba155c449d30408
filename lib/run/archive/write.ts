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
import { fileProblem, kindOf, rename, writeAtomically } from "../../core/files.ts";
import { join } from "../../core/path.ts";
import { utf8 } from "../../core/text.ts";
import type { Listener } from "../events.ts";
import type { RunEnding, RunMetadata } from "../outcome.ts";
import type { StepRecord } from "../record.ts";
import type { Redactor } from "../redaction.ts";
import type { RunSummary } from "../summary.ts";
import { StepFile } from "./step_file.ts";

export const ARCHIVE_FILE = "archive.json";
export const SUMMARY_FILE = "summary.json";
export const BATCH_FILE = "batch.json";
export const PARTIAL_BATCH_FILE = "batch.partial";
export const PARTIAL_FILE = "archive.partial";
export const PARTIAL_CLEANUP_FILE = "cleanup.partial";
export const CLEANUP_OPENING = '],"cleanup":[';

export function attemptFile(attempt: number): string {
  return `attempt-${String(attempt).padStart(2, "0")}.json`;
}

export function writeJsonFile(path: string, value: unknown, mode?: number): void {
  writeAtomically(path, `${JSON.stringify(value, null, 2)}\n`, mode);
}

/** How many times the stored steps are searched as soon as a secret is learnt. After that, only when they have doubled. */
const PROMPT_SWEEPS = 8;

/** Keeps one run in `directory`. */
export class ArchiveWriter {
  #steps?: StepFile;
  #cleanup?: StepFile;
  #sweeps = 0;
  #stepsAtLastSweep = 0;
  /** What a sweep threw, kept for the next event. */
  #failure?: unknown;

  constructor(readonly directory: string, private readonly redactor: Redactor) {}

  readonly listener: Listener = (event) => {
    try {
      if (this.#failure) throw this.#failure;
      if (event.type === "run-start") this.#start(event.metadata);
      else if (event.type === "step-end") this.#append(event.step);
      else if (event.type === "run-end") this.#finish(event.ending, event.summary);
    } catch (cause) {
      throw fileProblem("write the archive in", this.directory, (cause as Error).cause ?? cause);
    }
  };

  /**
   * Hides secrets in the steps that were stored before they were known. The end of the run does so in any case, so this
   * is for a run that gets killed. It is rationed to keep the total cost linear.
   */
  hideNewSecrets(): void {
    const steps = this.#steps;
    if (!steps?.isStale) return;
    if (this.#sweeps >= PROMPT_SWEEPS && steps.count < 2 * this.#stepsAtLastSweep + 1) return;
    this.#sweeps++;
    this.#stepsAtLastSweep = steps.count;
    try {
      steps.sweep();
      this.#cleanup?.sweep();
    } catch (thrown) {
      this.#failure = thrown;
    }
  }

  #start(metadata: RunMetadata): void {
    const { directory } = this;
    Deno.mkdirSync(directory, { recursive: true });
    const earlier = join(directory, ARCHIVE_FILE);
    const attempt = metadata.attempt ?? 1;
    if (attempt > 1 && kindOf(earlier)) rename(earlier, join(directory, attemptFile(attempt - 1)));
    this.#steps = new StepFile(join(directory, PARTIAL_FILE), this.redactor, metadata);
  }

  #append(step: StepRecord): void {
    if (step.phase !== "cleanup") return this.#steps?.append(step);
    this.#cleanup ??= new StepFile(join(this.directory, PARTIAL_CLEANUP_FILE), this.redactor);
    this.#cleanup.append(step);
  }

  #finish(ending: RunEnding, summary: RunSummary): void {
    const steps = this.#steps;
    const cleanup = this.#cleanup;
    if (!steps) return;
    steps.sweep();
    if (cleanup) {
      cleanup.sweep();
      cleanup.close();
      steps.write(`\n${CLEANUP_OPENING}`);
      steps.write(Deno.readFileSync(cleanup.path));
    }
    steps.write(`\n],${JSON.stringify(ending).slice(1)}\n`);
    rename(steps.path, join(this.directory, ARCHIVE_FILE));
    steps.close();
    if (cleanup) Deno.removeSync(cleanup.path);
    const summaryPath = join(this.directory, SUMMARY_FILE);
    // The folder is the run's own, so the checks of `writeAtomically` would only slow a large batch.
    Deno.writeFileSync(`${summaryPath}.tmp`, utf8(`${JSON.stringify(summary, null, 2)}\n`));
    rename(`${summaryPath}.tmp`, summaryPath);
  }
}
