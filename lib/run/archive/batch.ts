/** Reads a batch's folder: its `batch.json`, or what there is so far of one that has not ended. */
import { collecting } from "../../core/diagnostic.ts";
import { kindOf, modifiedAt } from "../../core/files.ts";
import { noteInput } from "../../core/inputs.ts";
import { parseJson } from "../../core/json.ts";
import { basename, isPlainName, join } from "../../core/path.ts";
import type { RunSummary } from "../summary.ts";
import { ProgressFile, readProgress } from "./progress.ts";
import { archiveIn, checkVersion, foldersIn, openRun, readingStored, summaryOf } from "./read.ts";
import { type Batch, type BatchRow, rowOf, type TestName, totalsOf } from "./rows.ts";
import { BATCH_FILE, PARTIAL_BATCH_FILE } from "./write.ts";

export const UNFINISHED_BATCH = "the batch has not finished: it is still going, or it was killed";

/** Whether a folder is a batch's. An unfinished one of archive version 1.1 has neither file, and is known by its name. */
export function isBatchFolder(path: string): boolean {
  const has = (name: string): boolean => kindOf(join(path, name)) !== undefined;
  return /^batch-\d{8}-\d{6}-/.test(basename(path)) || has(BATCH_FILE) || has(PARTIAL_BATCH_FILE);
}

/** A test's own layers come after those that its batch gives it. */
function isRunOf({ planName, layers = [], permutation = "" }: TestName, summary: RunSummary): boolean {
  const hasLayers = layers.every((layer) => summary.layers?.includes(layer));
  return planName === summary.planName && hasLayers && permutation.includes(summary.row ?? "");
}

/** The rows of the tests that are under way. A run that belongs to none of them goes by its own name. */
function underWay(
  tests: readonly TestName[],
  folders: readonly string[],
): { rows: BatchRow[]; withoutRun: TestName[] } {
  // A run that has only just made its file cannot be read yet.
  const summaries = folders.flatMap((folder) => collecting([], () => summaryOf(openRun(folder))) ?? []);
  summaries.sort((a, b) => Date.parse(a.timestamp) - Date.parse(b.timestamp));
  const unmatched = tests.toSorted((a, b) => (b.layers?.length ?? 0) - (a.layers?.length ?? 0));
  const rows = summaries.map((summary) => {
    const at = unmatched.findIndex((test) => isRunOf(test, summary));
    return rowOf(at < 0 ? summary : unmatched.splice(at, 1)[0], summary);
  });
  return { rows, withoutRun: unmatched.slice(0, Math.max(0, tests.length - rows.length)) };
}

function unfinishedBatch(directory: string): Batch {
  // The folders are listed first, so that each run among them is of a test that the progress shows as started.
  const folders = foldersIn(directory).filter(archiveIn);
  const { metadata, tests = [], advances = [] } = readProgress(directory) ?? {};
  const rowsByTest = new Map(advances.map(({ test, row }) => [test, row]));
  const ended = [...rowsByTest].sort(([a], [b]) => a - b).flatMap(([, row]) => row ?? []);
  const endedIds = new Set(ended.map(({ runId }) => runId));
  const started = tests.filter((_, at) => rowsByTest.has(at) && !rowsByTest.get(at));
  const { rows, withoutRun } = underWay(started, folders.filter((folder) => !endedIds.has(basename(folder))));
  const waiting = [...withoutRun, ...tests.filter((_, at) => !rowsByTest.has(at))];
  const runs = [...ended, ...rows];

  const times = [join(directory, PARTIAL_BATCH_FILE), ...folders].map(modifiedAt).filter(Boolean).sort((a, b) => a - b);
  const [firstChange = modifiedAt(directory)] = times;
  const batchId = basename(directory);
  const timestamp = metadata?.timestamp ?? new Date(firstChange).toISOString();
  const durationMs = Math.max(0, (times.at(-1) ?? firstChange) - Date.parse(timestamp));
  return {
    metadata: metadata ?? { version: "", toolVersion: "", batchId, timestamp, source: batchId },
    runs,
    result: { ...totalsOf(runs, durationMs), totalRuns: runs.length + waiting.length, outcome: "aborted" },
    unfinished: true,
    waiting,
  };
}

/** Gives a batch that is known only by its folder's name a file that says what it is, before it leaves that name. */
export function markAsBatch(directory: string): void {
  if (kindOf(join(directory, BATCH_FILE)) || kindOf(join(directory, PARTIAL_BATCH_FILE))) return;
  new ProgressFile(directory, { metadata: readBatch(directory).metadata, tests: [] }).close();
}

export function readBatch(directory: string): Batch {
  const path = join(directory, BATCH_FILE);
  const isUnfinished = !kindOf(path) && isBatchFolder(directory);
  if (!isUnfinished) noteInput(path);
  return readingStored(isUnfinished ? directory : path, () => {
    const batch = isUnfinished
      ? unfinishedBatch(directory)
      : parseJson(Deno.readTextFileSync(path)) as unknown as Batch;
    if (!batch?.metadata || !batch.result) throw new Error("it has no metadata or no result");
    checkVersion(batch.metadata.version, path);
    const stray = batch.runs?.find(({ runId }) => runId && !isPlainName(runId));
    if (stray) throw new Error(`"${stray.runId}" is not the name of a run's folder`);
    return { ...batch, runs: batch.runs ?? [] };
  });
}
