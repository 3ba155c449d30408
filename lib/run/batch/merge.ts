/** Joins the shards of a batch into the batch that one machine would have written. */
import { problem } from "../../core/diagnostic.ts";
import { fileProblem, kindOf, listFolder, makeFolder } from "../../core/files.ts";
import { dirname, displayPath, join } from "../../core/path.ts";
import { isBatchFolder, readBatch, UNFINISHED_BATCH } from "../archive/batch.ts";
import { type Batch, type BatchRow, type Shard, totalsOf } from "../archive/rows.ts";
import { filesUnder } from "../archive/bundle.ts";
import { archiveIn, openRun } from "../archive/read.ts";
import { BATCH_FILE, writeJsonFile } from "../archive/write.ts";
import { newId } from "../id.ts";
import { checkAlike } from "./alike.ts";
import type { BatchHistory } from "./batch_history.ts";

interface StoredShard {
  folder: string;
  batch: Batch;
  shard: Shard;
}

/** Deep enough for a download of artifacts: `all/shard-1/_output/runs/batch-…`. */
const DEEPEST = 5;

function batchesUnder(folder: string, depth: number): string[] {
  if (isBatchFolder(folder)) return [folder];
  if (depth === DEEPEST || archiveIn(folder)) return [];
  return listFolder(folder).flatMap((one) => (one.isDirectory ? batchesUnder(join(folder, one.name), depth + 1) : []));
}

function partsIn(place: string): StoredShard[] {
  if (kindOf(place) !== "folder") throw problem("no-shard", `${displayPath(place)} is not a folder`);
  const parts = batchesUnder(place, 0).flatMap((folder) => {
    const batch = readBatch(folder);
    // An older batch of the same shard may lie beside it, and must not be taken in its place.
    if (batch.unfinished) {
      throw problem("unfinished-shard", `${displayPath(folder)}: ${UNFINISHED_BATCH}`, {
        advice: "run that shard again, and delete this folder",
      });
    }
    return batch.metadata.shard ? [{ folder, batch, shard: batch.metadata.shard }] : [];
  });
  if (parts.length > 0) return parts;
  throw problem("no-shard", `${displayPath(place)} holds no finished batch that was run with --shard`);
}

function checkWhole(parts: StoredShard[]): void {
  const [{ shard: { count, jobs, balance }, folder: first }] = parts;
  const stranger = parts.find(({ shard }) => shard.count !== count || shard.jobs !== jobs);
  if (stranger) {
    const why = stranger.shard.count === count
      ? "their lists of tests differ"
      : `${count} parts against ${stranger.shard.count}`;
    throw problem(
      "mixed-shards",
      `${displayPath(first)} and ${displayPath(stranger.folder)} are not of one batch: ${why}`,
    );
  }
  const unlike = parts.find(({ shard }) => shard.balance !== balance);
  if (unlike) {
    const message = `${displayPath(first)} and ${displayPath(unlike.folder)} were not given the same --balance`;
    throw problem("mixed-shards", message);
  }
  const byIndex = Map.groupBy(parts, ({ shard }) => shard.index);
  for (const [index, same] of byIndex) {
    const folders = same.map(({ folder }) => displayPath(folder)).join(" and ");
    if (same.length > 1) throw problem("repeated-shard", `shard ${index}/${count} is repeated: ${folders}`);
  }
  const missing = Array.from({ length: count }, (_, at) => at + 1).filter((index) => !byIndex.has(index));
  const names = missing.slice(0, 20).map((index) => `${index}/${count}`).join(", ");
  if (missing.length > 0) throw problem("missing-shard", `shard ${names} ${missing.length > 1 ? "are" : "is"} missing`);
}

/** The rows in the order of the whole batch. */
function rowsOf(parts: readonly StoredShard[]): BatchRow[] {
  const rows = parts.flatMap(({ batch }) => batch.runs).sort((a, b) => (a.position ?? -1) - (b.position ?? -1));
  const gap = rows.findIndex(({ position }, index) => position !== index);
  const { total = rows.length } = parts[0].shard;
  if (gap >= 0 || total !== rows.length) {
    const number = (gap < 0 ? rows.length : gap) + 1;
    throw problem("missing-run", `the shards do not hold each test once: test ${number} is missing or repeated`);
  }
  return rows.map(({ position: _, ...row }) => row);
}

function copyRun(from: string, to: string, outcome: BatchRow["outcome"]): void {
  if (!archiveIn(from)) throw problem("missing-run", `a shard lists the run ${displayPath(from)}, which is not there`);
  const { outcome: archived } = openRun(from).result;
  if (archived !== outcome) {
    throw problem("missing-run", `a shard lists the run ${displayPath(from)} as ${outcome}, but it is ${archived}`);
  }
  for (const name of filesUnder(from)) {
    makeFolder(dirname(join(to, name)));
    try {
      Deno.copyFileSync(join(from, name), join(to, name));
    } catch (cause) {
      throw fileProblem("write", join(to, name), cause);
    }
  }
}

/** `places` are batch folders, or folders that hold some. The batch took as long as its slowest shard. */
export function mergeShards(
  places: readonly string[],
  archives: string,
  { allowMixed, history }: { allowMixed: boolean; history?: BatchHistory },
): { batch: Batch; directory: string } {
  const parts = places.flatMap(partsIn);
  checkWhole(parts);
  if (!allowMixed) checkAlike(parts);
  const rows = rowsOf(parts).map((row) => history ? history.annotated(row) : { ...row, revision: undefined });
  const [timestamp] = parts.map(({ batch }) => batch.metadata.timestamp).sort();
  const mergedAt = new Date().toISOString();
  const batch: Batch = {
    metadata: { mergedAt, ...parts[0].batch.metadata, batchId: newId("batch"), timestamp, shard: undefined },
    runs: rows,
    result: totalsOf(rows, Math.max(...parts.map((part) => part.batch.result.totalDurationMs))),
  };
  const directory = join(archives, batch.metadata.batchId);
  try {
    for (const { folder, batch: { runs } } of parts) {
      for (const { runId, outcome } of runs) if (runId) copyRun(join(folder, runId), join(directory, runId), outcome);
    }
    writeJsonFile(join(directory, BATCH_FILE), batch);
  } catch (thrown) {
    if (kindOf(directory)) Deno.removeSync(directory, { recursive: true });
    throw thrown;
  }
  history?.add(batch);
  return { batch, directory };
}
