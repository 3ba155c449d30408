/** Reading and writing files, with failures worded for users. */
import { messageOf, type Problem, problem, type Source, type Span } from "./diagnostic.ts";
import { noteInput } from "./inputs.ts";
import { limit, type LimitName, overLimit } from "./limits.ts";
import { dirname, displayPath, isInside, join, resolve } from "./path.ts";
import { compareText } from "./text.ts";

/** The refusal for a failed file operation, such as `cannot read graph.yaml: no such file or directory`. */
export function fileProblem(verb: string, path: string, cause: unknown, span?: Span): Problem {
  const reason = messageOf(cause).replace(/ \(os error \d+\).*/s, "").toLowerCase();
  const code = cause instanceof Deno.errors.NotFound ? "file-not-found" : "file-error";
  const kind = verb === "read" ? "input" : "runtime";
  return problem(code, `cannot ${verb} ${displayPath(path)}: ${reason}`, { span, cause, kind });
}

/** What is at `path`, following links. */
export function kindOf(path: string): "file" | "folder" | undefined {
  try {
    return Deno.statSync(path).isDirectory ? "folder" : "file";
  } catch {
    return undefined;
  }
}

/** Milliseconds since 1970, or 0 if there is nothing at `path`. */
export function modifiedAt(path: string): number {
  try {
    return Deno.statSync(path).mtime?.getTime() ?? 0;
  } catch {
    return 0;
  }
}

type ReadGuard = (path: string, span?: Span) => void;
let readGuard: ReadGuard | undefined;

/** For a server that confines what its clients can name. `guard` sees each file before it is read, and may throw. */
export function guardReads(guard: ReadGuard): void {
  readGuard = guard;
}

/** The real path of the file `name` in `folder`, unless there is none or the way to it leads outside. */
export function containedFile(folder: string, name: string): string | undefined {
  if (kindOf(join(folder, name)) !== "file") return undefined;
  const real = Deno.realPathSync(join(folder, name));
  return isInside(Deno.realPathSync(folder), real) ? join(real) : undefined;
}

/** A pipe or a device states no size, so it is counted as it is read. Gives nothing past `most` bytes. */
function readStream(file: Pick<Deno.FsFile, "readSync">, most: number): Uint8Array<ArrayBuffer> | undefined {
  let buffer = new ArrayBuffer(65_536);
  let size = 0;
  for (let read; (read = file.readSync(new Uint8Array(buffer, size))) !== null;) {
    size += read;
    if (size > most) return undefined;
    if (size === buffer.byteLength) buffer = buffer.transfer(Math.min(2 * size, most + 1));
  }
  return new Uint8Array(buffer.transfer(size));
}

/** `span` is where the file was named, and `bound` the limit on its size. */
export function readBytes(path: string, span?: Span, bound: LimitName = "FILE_BYTES"): Uint8Array<ArrayBuffer> {
  readGuard?.(path, span);
  noteInput(path);
  const most = limit(bound);
  try {
    const { isFile, size } = Deno.statSync(path);
    if (isFile && size <= most) return Deno.readFileSync(path);
    using stream = isFile ? undefined : Deno.openSync(path);
    const streamed = stream && readStream(stream, most);
    if (streamed) return streamed;
  } catch (cause) {
    throw fileProblem("read", path, cause, span);
  }
  throw overLimit(bound, displayPath(path), span);
}

/** Decodes UTF-8, without the byte order mark that some editors add. */
export function decodeSource(path: string, bytes: Uint8Array): Source {
  try {
    return { path, text: new TextDecoder("utf-8", { fatal: true }).decode(bytes) };
  } catch (cause) {
    // The error points at the first byte that is wrong.
    const text = new TextDecoder().decode(bytes);
    const start = text.indexOf("\ufffd");
    const span = { source: { path, text }, start, end: start + 1 };
    const advice = "save it as UTF-8, not as UTF-16 or a legacy code page";
    throw problem("bad-encoding", "the file is not valid UTF-8", { span, cause, advice });
  }
}

/** Reads a text file that a user wrote. `span` is where the file was named. */
export function readSource(path: string, span?: Span): Source {
  return decodeSource(resolve(path), readBytes(path, span));
}

export function readStandardInput(): Source {
  const bytes = readStream(Deno.stdin, limit("FILE_BYTES"));
  if (!bytes) throw overLimit("FILE_BYTES", "standard input");
  return decodeSource("standard input", bytes);
}

/** The entries of a folder, sorted by name. A missing folder is empty. */
export function listFolder(folder: string): Deno.DirEntry[] {
  try {
    return [...Deno.readDirSync(folder)].sort((a, b) => compareText(a.name, b.name));
  } catch (cause) {
    if (cause instanceof Deno.errors.NotFound) return [];
    throw fileProblem("read", folder, cause);
  }
}

/** Sorted paths, relative to `folder`, of the files whose name matches. Hidden entries are passed over. */
export function listFiles(folder: string, name: RegExp, recursive: boolean): string[] {
  const found: string[] = [];
  const visit = (prefix: string, ancestors: string[]): void => {
    const entries = listFolder(join(folder, prefix));
    const real = entries.length > 0 ? Deno.realPathSync(join(folder, prefix)) : "";
    if (ancestors.includes(real)) return;
    for (const entry of entries) {
      if (entry.name.startsWith(".")) continue;
      const path = prefix + entry.name;
      const isFolder = entry.isSymlink ? kindOf(join(folder, path)) === "folder" : entry.isDirectory;
      if (isFolder && recursive) visit(`${path}/`, [...ancestors, real]);
      else if (!isFolder && name.test(entry.name)) found.push(path);
    }
  };
  visit("", []);
  return found.sort();
}

export const YAML_NAME = /\.ya?ml$/i;

/** For a file that is found by its name: `path`, or the same name with `.yml` if only that exists. */
export function eitherYaml(path: string): string {
  const short = path.replace(/\.yaml$/, ".yml");
  return kindOf(path) || !kindOf(short) ? path : short;
}

export function makeFolder(path: string): void {
  try {
    Deno.mkdirSync(path, { recursive: true });
  } catch (cause) {
    throw fileProblem("create", path, cause);
  }
}

let scratch: string | undefined;

/** A private folder that is removed when the process ends. */
export function scratchFolder(): string {
  if (scratch) return scratch;
  const folder = join(Deno.realPathSync(Deno.makeTempDirSync({ prefix: "aat-" })));
  addEventListener("unload", () => kindOf(folder) && Deno.removeSync(folder, { recursive: true }));
  scratch = folder;
  return folder;
}

const RENAME_TRIES = Deno.build.os === "windows" ? 20 : 1;

/** Renames, over a file too. Windows refuses while a scanner or a viewer has either open, so there it tries for a second. */
export function rename(from: string, to: string): void {
  for (let attempt = 1;; attempt++) {
    try {
      return Deno.renameSync(from, to);
    } catch (thrown) {
      if (attempt === RENAME_TRIES || thrown instanceof Deno.errors.NotFound) throw thrown;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50);
    }
  }
}

/**
 * Writes under a temporary name and renames, so that a reader sees the old file or the whole new one. It replaces
 * whatever is there, so a path that a user chose goes through `writeOutput` instead.
 */
export function writeAtomically(path: string, content: string | Uint8Array, mode?: number): void {
  const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
  const temporary = `${path}.${Deno.pid}.tmp`;
  try {
    // A device, a pipe or a link (/dev/stdout, say) is written through: renaming would replace it.
    if (kindOf(path) && !Deno.lstatSync(path).isFile) {
      return Deno.writeFileSync(path, bytes, { mode: Deno.statSync(path).isFile ? mode : undefined });
    }
    Deno.mkdirSync(dirname(path), { recursive: true });
    Deno.writeFileSync(temporary, bytes, { mode });
    rename(temporary, path);
  } catch (cause) {
    if (kindOf(temporary)) Deno.removeSync(temporary);
    throw fileProblem("write", path, cause);
  }
}

/** Reads `length` bytes from `offset` on, or as many as there are. One `readSync` does not promise that. */
export function readRange(file: Deno.FsFile, offset: number, length: number): Uint8Array {
  const bytes = new Uint8Array(length);
  file.seekSync(offset, Deno.SeekMode.Start);
  let filled = 0;
  while (filled < length) {
    const read = file.readSync(bytes.subarray(filled));
    if (!read) break;
    filled += read;
  }
  return bytes.subarray(0, filled);
}

/** Writes all of `bytes`, which one `writeSync` does not promise. */
export function writeFully(file: { writeSync(bytes: Uint8Array): number }, bytes: Uint8Array): void {
  for (let written = 0; written < bytes.length;) written += file.writeSync(written ? bytes.subarray(written) : bytes);
}

/** Whether the path is itself a symbolic link, wherever that leads. */
export function isLink(path: string): boolean {
  try {
    return Deno.lstatSync(path).isSymlink;
  } catch {
    return false;
  }
}

/** Takes a lock that lasts until the file is closed or the process ends. Gives nothing if another process holds it. */
export function tryLockFile(path: string): Deno.FsFile | undefined {
  makeFolder(dirname(path));
  try {
    const file = Deno.openSync(path, { write: true, create: true });
    if (file.tryLockSync(true)) return file;
    file.close();
    return undefined;
  } catch (cause) {
    throw fileProblem("lock", path, cause);
  }
}
