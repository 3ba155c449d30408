/** Turns what a user calls a run or a batch (`latest`, an id, `batch/plan`, a path) into a place on disk. */
import { problem } from "../../core/diagnostic.ts";
import { kindOf, listFolder } from "../../core/files.ts";
import { basename, dirname, displayPath, extname, join, resolve } from "../../core/path.ts";
import { suggestion } from "../../core/suggest.ts";
import { readBatch } from "./batch.ts";
import { archiveIn } from "./read.ts";
import { BATCH_FILE } from "./write.ts";

export interface Found {
  kind: "run" | "batch";
  /** A batch's folder, or a run's folder or file. */
  path: string;
}

/** The folders in `directory`, as absolute paths. */
export function foldersIn(directory: string): string[] {
  return listFolder(directory).filter((entry) => entry.isDirectory && entry.name[0] !== ".").map((entry) =>
    resolve(directory, entry.name)
  );
}

/** The folder of every run under an archive folder, those inside batches included. */
export function allRunFolders(archives: string): string[] {
  return foldersIn(archives).flatMap((folder) => archiveIn(folder) ? [folder] : foldersIn(folder).filter(archiveIn));
}

/** The run that ended last. A run still in progress counts only when there is no other. */
function latestRun(archives: string): string {
  let best: { path: string; rank: number } | undefined;
  for (const path of allRunFolders(archives)) {
    const file = archiveIn(path)!;
    const rank = (Deno.statSync(file).mtime?.getTime() ?? 0) - (extname(file) === ".json" ? 0 : Date.now());
    if (!best || rank >= best.rank) best = { path, rank };
  }
  if (best) return best.path;
  throw problem("no-runs", `no runs in ${displayPath(archives)} yet`, {
    advice: "run a plan first: aat run plan NAME",
  });
}

function runInBatch(folder: string, plan: string): string {
  const { runs } = readBatch(folder);
  const named = runs.filter((run) => run.planName === plan);
  const ran = named.filter((run) => run.runId);
  if (ran.length === 1) return join(folder, ran[0].runId!);
  const choices = ran.map((run) => `\n  ${basename(folder)}/${run.runId}  ${run.layers?.join(", ") || "(base)"}`);
  const message = ran.length > 1
    ? `plan "${plan}" ran ${ran.length} times in this batch; name one run:${choices.join("")}`
    : named.length > 0
    ? `plan "${plan}" has no run in this batch: ${named[0].error ?? named[0].outcome}`
    : `no plan "${plan}" in ${basename(folder)}${suggestion(plan, new Set(runs.map((run) => run.planName)), "plans")}`;
  throw problem("unknown-run", message);
}

/** The run or the batch at a path, if there is one. A batch that has not ended is known by its name. */
export function foundAt(path: string): Found | undefined {
  const kind = kindOf(path);
  if (kind === "file") {
    return basename(path) === BATCH_FILE ? { kind: "batch", path: dirname(path) } : { kind: "run", path };
  }
  if (kind && archiveIn(path)) return { kind: "run", path };
  return kind && (kindOf(join(path, BATCH_FILE)) || basename(path).startsWith("batch-"))
    ? { kind: "batch", path }
    : undefined;
}

/** `archives` gives the archive folder. It is not asked for when `reference` is a path, if it may be one. */
export function findRecord(reference: string, archives: () => string, mayBePath: boolean = true): Found {
  if (reference === "latest") return { kind: "run", path: latestRun(archives()) };
  const found = (mayBePath ? foundAt(resolve(reference)) : undefined) ?? foundAt(resolve(archives(), reference));
  if (found) return found;
  const folder = archives();
  const [first, ...rest] = reference.split("/");
  if (rest.length > 0 && foundAt(join(folder, first))?.kind === "batch") {
    return { kind: "run", path: runInBatch(join(folder, first), rest.join("/")) };
  }
  const inBatch = allRunFolders(folder).find((path) => basename(path) === reference);
  if (inBatch) return { kind: "run", path: inBatch };
  const recent = foldersIn(folder).map(basename).sort((a, b) => a.slice(-24) < b.slice(-24) ? 1 : -1).slice(0, 5);
  const hint = suggestion(reference, ["latest", ...recent], "try");
  throw problem("unknown-run", `no run or batch "${reference}" in ${displayPath(folder)}${hint}`);
}
