/** Turns what a user calls a run or a batch (`latest`, an id, `batch/plan`, a path) into a place on disk. */
import { problem } from "../../core/diagnostic.ts";
import { kindOf, modifiedAt } from "../../core/files.ts";
import { basename, dirname, displayPath, join, resolve } from "../../core/path.ts";
import { suggestion } from "../../core/suggest.ts";
import { isBatchFolder, readBatch } from "./batch.ts";
import { readStart } from "./lines.ts";
import { isSaved } from "./names.ts";
import { archiveIn, foldersIn } from "./read.ts";
import { BATCH_FILE, PARTIAL_BATCH_FILE, PARTIAL_FILE } from "./write.ts";

export interface Found {
  kind: "run" | "batch";
  /** A batch's folder, or a run's folder or file. */
  path: string;
}

/** The folder of every run under an archive folder, those inside batches included. */
export function allRunFolders(archives: string): string[] {
  return foldersIn(archives).flatMap((folder) => archiveIn(folder) ? [folder] : foldersIn(folder).filter(archiveIn));
}

/** The file whose start says what a run or a batch is. */
function headFile({ kind, path }: Found): string | undefined {
  if (kind === "run") return archiveIn(path);
  return [BATCH_FILE, PARTIAL_BATCH_FILE].map((name) => join(path, name)).find((file) => kindOf(file));
}

/** The id that a run or a batch was given as it began, whatever its folder is called now. */
export function idOf(found: Found): string | undefined {
  const file = headFile(found);
  return file && /"(?:runId|batchId)": ?"([^"]+)"/.exec(readStart(file))?.[1];
}

/** The run or the batch with this id that has since been saved under a name, so that links to it keep working. */
export function savedWithId(archives: string, id: string): Found | undefined {
  const saved = foldersIn(archives).filter((folder) => isSaved(basename(folder)));
  return saved.values().flatMap((folder) => [foundAt(folder)]).find((found) => found && idOf(found) === id);
}

/** When a run or a batch began, as it says itself. The times of files change when they are copied. */
function startOf({ kind, path }: Found): number {
  const file = headFile({ kind, path });
  if (file) {
    const start = readStart(file);
    const stated = /"mergedAt": ?"([^"]+)"/.exec(start) ?? /"timestamp": ?"([^"]+)"/.exec(start);
    return Date.parse(stated?.[1] ?? "") || modifiedAt(file);
  }
  const starts = foldersIn(path).filter(archiveIn).map((run) => startOf({ kind: "run", path: run }));
  return starts.length > 0 ? starts.reduce((a, b) => Math.min(a, b)) : modifiedAt(path);
}

function lastBy<T>(items: readonly T[], rank: (item: T) => number): T | undefined {
  return items.map((item) => ({ item, rank: rank(item) })).sort((a, b) => a.rank - b.rank).at(-1)?.item;
}

/** The run or the batch that began last, whether or not it has ended. */
export function latestRecord(archives: string): Found {
  const folders = isBatchFolder(archives) ? [archives] : foldersIn(archives);
  const records = folders.flatMap((path) => foundAt(path) ?? foldersIn(path).flatMap((inner) => foundAt(inner) ?? []));
  const latest = lastBy(records, startOf);
  if (latest) return latest;
  throw problem("no-runs", `no runs in ${displayPath(archives)} yet`, {
    advice: "run a plan first: aat run plan NAME",
  });
}

/** Of a batch, its last run. If the batch was cut short, it is the run that was cut short, or else the batch itself. */
function latestRun(archives: string): Found {
  const latest = latestRecord(archives);
  if (latest.kind === "run") return latest;
  const isFinished = kindOf(join(latest.path, BATCH_FILE)) !== undefined;
  const runs = foldersIn(latest.path).filter((run) => isFinished ? archiveIn(run) : kindOf(join(run, PARTIAL_FILE)));
  return lastBy(runs.map((path): Found => ({ kind: "run", path })), startOf) ?? latest;
}

function runInBatch(folder: string, plan: string): string {
  const { runs } = readBatch(folder);
  const named = runs.filter((run) => run.planName === plan);
  const ran = named.flatMap(({ runId, layers }) => (runId ? [{ runId, layers }] : []));
  if (ran.length === 1) return join(folder, ran[0].runId);
  if (ran.length > 1) {
    const choices = ran.map((run) => `\n  ${basename(folder)}/${run.runId}  ${run.layers?.join(", ") || "(base)"}`);
    throw problem(
      "unknown-run",
      `plan "${plan}" ran ${ran.length} times in this batch; name one run:${choices.join("")}`,
    );
  }
  if (named.length > 0) {
    throw problem("unknown-run", `plan "${plan}" has no run in this batch: ${named[0].error ?? named[0].outcome}`);
  }
  const hint = suggestion(plan, new Set(runs.map((run) => run.planName)), "plans");
  throw problem("unknown-run", `no plan "${plan}" in ${basename(folder)}${hint}`);
}

/** The run or the batch at a path, if there is one. */
export function foundAt(path: string): Found | undefined {
  const kind = kindOf(path);
  if (kind === "file") {
    return basename(path) === BATCH_FILE ? { kind: "batch", path: dirname(path) } : { kind: "run", path };
  }
  if (kind && archiveIn(path)) return { kind: "run", path };
  return kind && isBatchFolder(path) ? { kind: "batch", path } : undefined;
}

/** `archives` gives the archive folder. It is not asked for when `reference` is a path, if it may be one. */
export function findRecord(reference: string, archives: () => string, mayBePath: boolean = true): Found {
  if (reference === "latest") return latestRun(archives());
  const found = (mayBePath ? foundAt(resolve(reference)) : undefined) ?? foundAt(resolve(archives(), reference));
  if (found) return found;
  const folder = archives();
  const [first, ...rest] = reference.split("/");
  const outer = foundAt(join(folder, first)) ?? savedWithId(folder, first);
  if (outer && rest.length === 0) return outer;
  if (outer?.kind === "batch") {
    const inner = rest.join("/");
    return foundAt(join(outer.path, inner)) ?? { kind: "run", path: runInBatch(outer.path, inner) };
  }
  const inBatch = allRunFolders(folder).find((path) => basename(path) === reference);
  if (inBatch) return { kind: "run", path: inBatch };
  const recent = foldersIn(folder).map(basename).sort((a, b) => a.slice(-24) < b.slice(-24) ? 1 : -1).slice(0, 5);
  const hint = suggestion(reference, ["latest", ...recent], "try");
  throw problem("unknown-run", `no run or batch "${reference}" in ${displayPath(folder)}${hint}`);
}
