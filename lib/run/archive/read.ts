/** Reads archives: ours line by line, finished or not, and any other layout through `original.ts`. */
import { messageOf, Problem, problem } from "../../core/diagnostic.ts";
import { fileProblem, kindOf, listFolder } from "../../core/files.ts";
import { noteInput } from "../../core/inputs.ts";
import { parseJson } from "../../core/json.ts";
import { basename, dirname, displayPath, join, resolve } from "../../core/path.ts";
import { type Archive, ARCHIVE_VERSION, type RunEnding, type RunMetadata } from "../outcome.ts";
import type { StepRecord } from "../record.ts";
import { type RunSummary, Tally } from "../summary.ts";
import { headOf, parseHead, parseStep, type StepHead } from "./line.ts";
import { type Line, readLine, scanLines } from "./lines.ts";
import { completeArchive, parseArchiveDocument } from "./original.ts";
import {
  ARCHIVE_FILE,
  CLEANUP_OPENING,
  PARTIAL_BATCH_FILE,
  PARTIAL_CLEANUP_FILE,
  PARTIAL_FILE,
  SUMMARY_FILE,
} from "./write.ts";

/** A listed step, whose whole record is read on request. */
export interface StoredStep extends StepHead {
  load(): StepRecord;
}

export interface StoredRun extends RunEnding {
  /** The file that was read. */
  path: string;
  metadata: RunMetadata;
  /** In order, cleanup last. */
  steps: StoredStep[];
  /** The run is still going, or was killed. Its outcome reads `aborted`. */
  unfinished?: boolean;
}

/** Refuses a stored file from a later major version, whose meaning may have changed. */
export function checkVersion(version: string | undefined, path: string): void {
  if (parseInt(version ?? "1") <= parseInt(ARCHIVE_VERSION)) return;
  throw problem("newer-format", `${displayPath(path)} has format version ${version}, which needs a newer aat`);
}

/** Gives a `Problem` naming the file for whatever reading it throws. */
export function readingStored<T>(path: string, read: () => T): T {
  try {
    return read();
  } catch (cause) {
    if (cause instanceof Problem) throw cause;
    if (/os error/.test(messageOf(cause))) throw fileProblem("read", path, cause);
    throw problem("broken-archive", `${displayPath(path)} is truncated or damaged: ${messageOf(cause)}`, { cause });
  }
}

function storedStep(path: string, line: Line): StoredStep {
  const load = (): StepRecord => readingStored(path, () => parseStep(readLine(path, line)));
  return { ...parseHead(line.start.replace(/^,/, "")) ?? headOf(load()), load };
}

/** The steps of an unfinished file, whose last line may have been cut as it was written. */
function finishedSteps(path: string, lines: Line[]): StoredStep[] {
  return lines.flatMap((line, index) => {
    try {
      const step = storedStep(path, line);
      if (index === lines.length - 1) step.load();
      return [step];
    } catch {
      return [];
    }
  });
}

function readByLines(path: string, lines: Line[]): StoredRun {
  const { metadata } = parseJson(`${readLine(path, lines[0])}]}`) as unknown as Archive;
  const opening = lines.findIndex((line) => line.start.startsWith("]"));
  if (basename(path) === PARTIAL_FILE) {
    const waiting = join(dirname(path), PARTIAL_CLEANUP_FILE);
    const steps = finishedSteps(path, lines.slice(1, opening < 0 ? undefined : opening));
    if (kindOf(waiting)) steps.push(...finishedSteps(waiting, scanLines(waiting).slice(1)));
    const durationMs = steps.reduce((sum, step) => sum + step.durationMs, 0);
    const error = "the run has not finished: it is still going, or it was killed";
    return { path, metadata, steps, unfinished: true, result: { outcome: "aborted", error, durationMs } };
  }
  const last = readLine(path, lines[lines.length - 1]);
  if (!last.startsWith("],") || last === CLEANUP_OPENING) throw new Error("it ends before its result");
  const steps = lines.slice(1, -1).filter(({ start }) => !start.startsWith("]")).map((line) => storedStep(path, line));
  return { ...parseJson(`{${last.slice(2)}`) as unknown as RunEnding, path, metadata, steps };
}

function readAsDocument(path: string): StoredRun {
  const stored = parseArchiveDocument(path);
  checkVersion(stored.metadata.version, path);
  const { steps, ...rest } = completeArchive(stored);
  return { ...rest, path, steps: steps.map((record) => ({ ...headOf(record), load: () => record })) };
}

/** Whether an archive has a step on each line, as we write it. */
export function isLineByLine(path: string, lines: readonly Line[]): boolean {
  return lines.length > 0 && lines[0].start.startsWith('{"metadata":{"') &&
    (lines.length > 1 || basename(path) === PARTIAL_FILE);
}

/** The folders in `directory`, as absolute paths. */
export function foldersIn(directory: string): string[] {
  const folders = listFolder(directory).filter(({ name, isDirectory }) => isDirectory && !name.startsWith("."));
  return folders.map(({ name }) => resolve(directory, name));
}

/** The archive in a run's folder, finished or not. */
export function archiveIn(directory: string): string | undefined {
  // A run that ends between the first two looks is found by the third.
  return [ARCHIVE_FILE, PARTIAL_FILE, ARCHIVE_FILE].map((name) => join(directory, name)).find((path) =>
    kindOf(path) === "file"
  );
}

/** Where there is no lock to go by, a run counts as live for this long after its last step. */
const QUIET_MS = 60_000;

/** Whether a process is still writing the run or the batch in this folder. */
export function isBeingWritten(directory: string): boolean {
  return isHeldOpen(join(directory, PARTIAL_FILE)) || isHeldOpen(join(directory, PARTIAL_BATCH_FILE));
}

function isHeldOpen(path: string): boolean {
  try {
    using file = Deno.openSync(path);
    return Deno.build.os === "windows"
      ? Date.now() - Number(file.statSync().mtime) < QUIET_MS
      : !file.tryLockSync(false);
  } catch {
    return false;
  }
}

/** Opens a run's folder or archive file. */
export function openRun(location: string): StoredRun {
  try {
    return readRun(location);
  } catch {
    // A run that ends as it is being read has its partial file renamed. Any other fault comes up again.
    return readRun(location);
  }
}

function readRun(location: string): StoredRun {
  const path = kindOf(location) === "folder" ? archiveIn(location) ?? join(location, ARCHIVE_FILE) : location;
  noteInput(path);
  return readingStored(path, () => {
    const lines = scanLines(path);
    const run = isLineByLine(path, lines) ? readByLines(path, lines) : readAsDocument(path);
    checkVersion(run.metadata.version, path);
    return run;
  });
}

/** Counts a stored run afresh, reading every step. */
export function summarize(run: StoredRun): RunSummary {
  const tally = new Tally();
  for (const step of run.steps) tally.add(step.load());
  return tally.summarize(run.metadata, run.result);
}

/** The run's `summary.json`, unless that is missing, damaged or out of date. */
export function storedSummaryOf({ path, unfinished, result }: StoredRun): RunSummary | undefined {
  if (unfinished || basename(path) !== ARCHIVE_FILE) return undefined;
  try {
    const summary: RunSummary = JSON.parse(Deno.readTextFileSync(join(dirname(path), SUMMARY_FILE)));
    return summary.outcome === result.outcome && summary.language ? summary : undefined;
  } catch {
    return undefined;
  }
}

export function summaryOf(run: StoredRun): RunSummary {
  return storedSummaryOf(run) ?? summarize(run);
}

/** Every step of these runs, loaded one at a time. */
export function* stepsOf(runs: Iterable<StoredRun | undefined>): Generator<StepRecord> {
  for (const run of runs) for (const step of run?.steps ?? []) yield step.load();
}

/** The numbers of the attempts that `--retries` left in a run's folder, beside the last one's archive. */
export function attemptsIn(directory: string): number[] {
  return listFolder(directory).flatMap(({ name }) => /^attempt-(\d+)\.json$/.exec(name)?.[1] ?? []).map(Number);
}
