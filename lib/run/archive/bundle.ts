/** A run (`.aar`) or a batch (`.aab`) as one zip file. */
import { messageOf, Problem, problem } from "../../core/diagnostic.ts";
import { kindOf, listFolder, makeFolder, readBytes, rename } from "../../core/files.ts";
import { noteInput } from "../../core/inputs.ts";
import { basename, dirname, displayPath, isPlainName, join } from "../../core/path.ts";
import { uniqueText } from "../../core/random.ts";
import { readBatch } from "./batch.ts";
import type { Found } from "./find.ts";
import { refuseTaken, savedName } from "./names.ts";
import { openRun } from "./read.ts";
import { ARCHIVE_FILE, BATCH_FILE } from "./write.ts";
import { unzip, zip } from "./zip.ts";

export const EXTENSIONS = { run: ".aar", batch: ".aab" } as const;

/** The header of a zip file as we write one, with its fixed date, and the name of a file of ours. */
// deno-lint-ignore no-control-regex
export const EXPORT_SIGNATURE: RegExp = /^PK\x03\x04\x14\0\0\x08\x08\0\0\0!\0[^]*(?:archive|batch)\.json/;

/** The plain files under a folder. Links are left out, since they could lead anywhere. */
export function filesUnder(folder: string, prefix: string = ""): string[] {
  const entries = listFolder(join(folder, prefix)).filter(({ name }) => !name.startsWith("."));
  return entries.flatMap(({ name, isFile, isDirectory }) => {
    if (isDirectory) return filesUnder(folder, `${prefix}${name}/`);
    return isFile ? [prefix + name] : [];
  });
}

function readWhole(path: string): Uint8Array {
  noteInput(path);
  return Deno.readFileSync(path);
}

export function exportRecord({ kind, path }: Found): Uint8Array<ArrayBuffer> {
  const isLoose = kindOf(path) === "file" && basename(path) !== ARCHIVE_FILE;
  const folder = kindOf(path) === "file" ? dirname(path) : path;
  if (kind === "batch" ? !kindOf(join(path, BATCH_FILE)) : openRun(path).unfinished) {
    throw problem("unfinished", `${displayPath(path)} has not finished, so it cannot be exported`);
  }
  if (isLoose) return zip([[ARCHIVE_FILE, readWhole(path)]]);
  return zip(filesUnder(folder).values().map((name) => [name, readWhole(join(folder, name))]));
}

export function readBundle(path: string): Uint8Array {
  return readBytes(path, undefined, "IMPORT_BYTES");
}

function unpack(bytes: Uint8Array, folder: string): Found["kind"] {
  const entries = unzip(bytes);
  for (const { name, kind } of entries) {
    if (kind === "other") throw new Error(`"${name}" is a link, not a file`);
    if (!name.replace(/\/$/, "").split("/").every(isPlainName)) throw new Error(`"${name}" is not a path inside it`);
  }
  const has = (file: string): boolean => entries.some(({ name }) => name === file);
  if (!has(BATCH_FILE) && !has(ARCHIVE_FILE)) throw new Error(`it has no ${ARCHIVE_FILE} or ${BATCH_FILE} at its root`);
  for (const { name, read } of entries.filter(({ kind }) => kind === "file")) {
    makeFolder(dirname(join(folder, name)));
    Deno.writeFileSync(join(folder, name), read(), { createNew: true });
  }
  (has(ARCHIVE_FILE) ? openRun : readBatch)(folder);
  return has(ARCHIVE_FILE) ? "run" : "batch";
}

/** Unpacks into a new folder of `archives`, whole or not at all. `label` is what messages call the file. */
export function importRecord(bytes: Uint8Array, label: string, archives: string, name: string): Found {
  const path = join(archives, savedName(name));
  const staging = join(archives, `.import-${uniqueText(8, 16)}`);
  refuseTaken(path);
  try {
    const kind = unpack(bytes, staging);
    rename(staging, path);
    return { kind, path };
  } catch (cause) {
    if (kindOf(staging)) Deno.removeSync(staging, { recursive: true });
    const reason = messageOf(cause).replace(`${displayPath(staging)}/`, "").replace(/ \(os error.*/s, "");
    throw problem(cause instanceof Problem ? cause.code : "bad-import", `cannot open ${label}: ${reason}`, { cause });
  }
}
