/** A run (`.aar`) or a batch (`.aab`) as one zip file. */
import { messageOf, Problem, problem } from "../../core/diagnostic.ts";
import { kindOf, listFolder, makeFolder, readBytes, rename } from "../../core/files.ts";
import { noteInput } from "../../core/inputs.ts";
import { basename, dirname, displayPath, isPlainName, join } from "../../core/path.ts";
import { uniqueText } from "../../core/random.ts";
import { markAsBatch, readBatch } from "./batch.ts";
import { type Found, foundAt, idOf } from "./find.ts";
import { nameFromFile, refuseTaken, savedName } from "./names.ts";
import { isBeingWritten, openRun } from "./read.ts";
import { ARCHIVE_FILE, BATCH_FILE, PARTIAL_BATCH_FILE, PARTIAL_FILE } from "./write.ts";
import { unzip, zip } from "./zip.ts";

export const EXTENSIONS = { run: ".aar", batch: ".aab" } as const;

/** The header of a zip file as we write one, with its fixed date, and the name of a file of ours. */
// deno-lint-ignore no-control-regex
export const EXPORT_SIGNATURE: RegExp = /^PK\x03\x04\x14\0\0\x08\x08\0\0\0!\0[^]*(?:archive|batch)\.(?:json|partial)/;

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

/** One that was killed is exported as far as it got. */
export function exportRecord({ kind, path }: Found): Uint8Array<ArrayBuffer> {
  const isFile = kindOf(path) === "file";
  const folder = isFile ? dirname(path) : path;
  if (kind === "run") openRun(path);
  if (isFile && ![ARCHIVE_FILE, PARTIAL_FILE].includes(basename(path))) return zip([[ARCHIVE_FILE, readWhole(path)]]);
  if (isBeingWritten(folder)) {
    throw problem("unfinished", `${displayPath(path)} is still running, so it cannot be exported yet`);
  }
  if (kind === "batch") markAsBatch(folder);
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
  const isRun = has(ARCHIVE_FILE) || has(PARTIAL_FILE);
  if (!isRun && !has(BATCH_FILE) && !has(PARTIAL_BATCH_FILE)) {
    throw new Error(`it has no ${ARCHIVE_FILE} or ${BATCH_FILE} at its root`);
  }
  for (const { name, read } of entries.filter(({ kind }) => kind === "file")) {
    makeFolder(dirname(join(folder, name)));
    Deno.writeFileSync(join(folder, name), read(), { createNew: true });
  }
  (isRun ? openRun : readBatch)(folder);
  return isRun ? "run" : "batch";
}

/** The file's name, or that with a number if another run has it. A run that is there already is refused. */
function freePath(archives: string, file: string, unpacked: Found): string {
  const name = nameFromFile(file);
  for (let number = 1;; number++) {
    const path = join(archives, savedName(number === 1 ? name : `${name}-${number}`));
    if (!kindOf(path)) return path;
    const holder = foundAt(path);
    if (holder && idOf(holder) === idOf(unpacked)) {
      throw problem("name-taken", `it has been imported already, and ${displayPath(path)} already exists`);
    }
  }
}

/**
 * Unpacks into a new folder of `archives`, whole or not at all. `file` is what messages call it, and gives the folder
 * its name unless `name` does.
 */
export function importRecord(bytes: Uint8Array, file: string, archives: string, name?: string): Found {
  const chosen = name === undefined ? undefined : join(archives, savedName(name));
  const staging = join(archives, `.import-${uniqueText(8, 16)}`);
  if (chosen) refuseTaken(chosen);
  try {
    const kind = unpack(bytes, staging);
    const path = chosen ?? freePath(archives, file, { kind, path: staging });
    rename(staging, path);
    return { kind, path };
  } catch (cause) {
    if (kindOf(staging)) Deno.removeSync(staging, { recursive: true });
    const reason = messageOf(cause).replace(`${displayPath(staging)}/`, "").replace(/ \(os error.*/s, "");
    throw problem(cause instanceof Problem ? cause.code : "bad-import", `cannot open ${file}: ${reason}`, { cause });
  }
}
