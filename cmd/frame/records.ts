/** How commands that read archives take a run or a batch: by any of its names, or as an exported file. */
import { kindOf, scratchFolder } from "../../lib/core/files.ts";
import { basename, dirname, extname, join } from "../../lib/core/path.ts";
import { uniqueText } from "../../lib/core/random.ts";
import { findRecord, type Found } from "../../lib/run/archive/find.ts";
import { BATCH_FILE } from "../../lib/run/archive/write.ts";
import type { Argument } from "./command.ts";

export const RECORD_ARGUMENT: Argument = {
  name: "run",
  doc: "latest, a run or batch id, BATCH/PLAN, a path, or an .aar or .aab file",
};

export function isBundle(reference: string): boolean {
  return [".aar", ".aab"].includes(extname(reference)) && kindOf(reference) !== "folder";
}

/** An exported file is unpacked into a folder that goes when the command ends. */
export async function openRecord(reference: string, archives: () => string): Promise<Found> {
  if (!isBundle(reference)) return findRecord(reference, archives);
  const { importRecord, readBundle } = await import("../../lib/run/archive/bundle.ts");
  const { nameFromFile } = await import("../../lib/run/archive/names.ts");
  return importRecord(
    readBundle(reference),
    reference,
    join(scratchFolder(), uniqueText(8, 16)),
    nameFromFile(reference),
  );
}

/** Like {@link openRecord}, but `latest` is the whole batch when the last run was part of one. */
export async function openWhole(reference: string, archives: () => string): Promise<Found> {
  const found = await openRecord(reference, archives);
  const parent = dirname(found.path);
  const isInBatch = reference === "latest" && parent !== archives() && kindOf(join(parent, BATCH_FILE));
  return isInBatch ? { kind: "batch", path: parent } : found;
}

/** The name of the folder that holds a record. */
export function folderName({ path }: Found): string {
  return basename(kindOf(path) === "file" ? dirname(path) : path);
}
