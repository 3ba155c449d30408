/** Opens a run or a batch by any of its names, or from an exported file. */
import { kindOf, scratchFolder } from "../../core/files.ts";
import { basename, dirname, extname, join } from "../../core/path.ts";
import { uniqueText } from "../../core/random.ts";
import { findRecord, type Found, latestRecord } from "./find.ts";
import { nameFromFile } from "./names.ts";

export function isBundle(reference: string): boolean {
  return [".aar", ".aab"].includes(extname(reference)) && kindOf(reference) !== "folder";
}

/** An exported file is unpacked into a folder that goes when the command ends. */
export async function openRecord(reference: string, archives: () => string): Promise<Found> {
  if (!isBundle(reference)) return findRecord(reference, archives);
  const { importRecord, readBundle } = await import("./bundle.ts");
  const scratch = join(scratchFolder(), uniqueText(8, 16));
  return importRecord(readBundle(reference), reference, scratch, nameFromFile(reference));
}

/** Like {@link openRecord}, but `latest` is the whole batch when the last run was part of one. */
export async function openWhole(reference: string, archives: () => string): Promise<Found> {
  return reference === "latest" ? latestRecord(archives()) : await openRecord(reference, archives);
}

/** The name of the folder that holds a record. */
export function folderName({ path }: Found): string {
  return basename(kindOf(path) === "file" ? dirname(path) : path);
}
