/** Opens a run or a batch by any of its names, or from an exported file. */
import { kindOf, scratchFolder, writeAtomically } from "../../core/files.ts";
import { basename, dirname, extname, join } from "../../core/path.ts";
import { uniqueText } from "../../core/random.ts";
import { readBatch } from "./batch.ts";
import { findRecord, type Found, latestRecord } from "./find.ts";
import { nameFromFile } from "./names.ts";
import { openRun } from "./read.ts";
import { ARCHIVE_FILE } from "./write.ts";

export function isBundle(reference: string): boolean {
  return [".aar", ".aab"].includes(extname(reference)) && kindOf(reference) !== "folder";
}

/** An exported file is unpacked into a folder that goes when the command ends. */
export async function openRecord(reference: string, archives: () => string): Promise<Found> {
  if (!isBundle(reference)) return findRecord(reference, archives);
  const { importRecord, readBundle } = await import("./bundle.ts");
  const scratch = join(scratchFolder(), uniqueText(8, 16));
  return importRecord(readBundle(reference), reference, scratch);
}

/** Like {@link openRecord}, but `latest` is the whole batch when the last run was part of one. */
export async function openWhole(reference: string, archives: () => string): Promise<Found> {
  return reference === "latest" ? latestRecord(archives()) : await openRecord(reference, archives);
}

/** Whether a run or a batch is still going, or was killed. */
export function isUnfinished({ kind, path }: Found): boolean {
  return (kind === "batch" ? readBatch(path) : openRun(path)).unfinished === true;
}

/** The name of the folder that holds a record. */
export function folderName({ path }: Found): string {
  return basename(kindOf(path) === "file" ? dirname(path) : path);
}

/** A run's folder. An archive that lies on its own is copied into one, so that its neighbours are not served. */
export function ownFolderOf(path: string): string {
  if (kindOf(path) === "folder") return path;
  const { metadata } = openRun(path);
  if (basename(path) === ARCHIVE_FILE && basename(dirname(path)) === metadata.runId) return dirname(path);
  const folder = join(scratchFolder(), nameFromFile(path));
  writeAtomically(join(folder, ARCHIVE_FILE), Deno.readFileSync(path));
  return folder;
}
