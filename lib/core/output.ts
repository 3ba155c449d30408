/**
 * The guard on every file that a user names as an output. It replaces only an empty file or one that aat wrote, unless
 * it is forced, and never a file that the command has read.
 */
import { problem } from "./diagnostic.ts";
import { fileProblem, kindOf, readRange, writeAtomically } from "./files.ts";
import { noteForcedOutput, refuseIfInput } from "./inputs.ts";
import { displayPath, join, resolve } from "./path.ts";

export interface Output {
  path: string;
  /**
   * Matches the start or the end of every file of this kind that aat writes. Leave it out for a file that users go on
   * to edit, such as a generated plan: then no existing file counts as aat's.
   */
  signature?: RegExp;
  /** The user gave `--force`. */
  force?: boolean;
  /** The permissions, such as `0o600`. */
  mode?: number;
}

/** How much of each end of a file is searched for a signature. */
const SIGNATURE_BYTES = 2048;

/** Whether writing here would lose something. It would not at a device or a pipe, such as `/dev/stdout`. */
function holdsData(path: string): boolean {
  if (path === "-" || /^\/(?:dev\/(?:std|fd\/)|proc\/)/.test(resolve(path)) || !kindOf(path)) return false;
  const { isFile, size } = Deno.statSync(path);
  return isFile && size > 0;
}

function bothEnds(path: string): string {
  using file = Deno.openSync(path);
  const offsets = [0, Math.max(0, file.statSync().size - SIGNATURE_BYTES)];
  return offsets.map((offset) => new TextDecoder().decode(readRange(file, offset, SIGNATURE_BYTES))).join("\n");
}

/** Whether the path holds a file that aat did not write. */
export function isUsersFile({ path, signature }: Output): boolean {
  try {
    return holdsData(path) && !signature?.test(bothEnds(path));
  } catch (cause) {
    throw fileProblem("write", path, cause);
  }
}

/** Throws unless the output may be written. */
export function checkOutput(output: Output): void {
  const { path, signature, force } = output;
  if (!holdsData(path)) return;
  refuseIfInput(path);
  if (force || !isUsersFile(output)) return;
  const message = `${displayPath(path)} already exists${signature ? ", and aat did not write it as such a file" : ""}`;
  throw problem("file-exists", message, { advice: "choose another path, or overwrite it with --force" });
}

/**
 * Call it before the work whose result goes to `output`. It refuses at once what would be refused afterwards, and
 * removes the output of an earlier command, so that nobody takes that for this one's.
 */
export function reserveOutput(output: Output): void {
  const { path } = output;
  checkOutput(output);
  if (!holdsData(path)) return;
  // A user's file stays until there is something to replace it with: it may yet turn out to be an input.
  if (isUsersFile(output)) return noteForcedOutput(path);
  try {
    if (Deno.lstatSync(path).isSymlink) Deno.truncateSync(path);
    else Deno.removeSync(path);
  } catch (cause) {
    throw fileProblem("replace", path, cause);
  }
}

export function writeOutput(output: Output, content: string | Uint8Array): void {
  checkOutput(output);
  writeAtomically(output.path, content, output.mode);
}

export function writeJsonOutput(output: Output, value: unknown): void {
  writeOutput(output, `${JSON.stringify(value, null, 2)}\n`);
}

/** Writes a set of files under `folder`, or none of them if one is refused. */
export function writeOutputs(
  folder: string,
  files: Readonly<Record<string, string | Uint8Array>>,
  options: Omit<Output, "path">,
): void {
  const outputs = Object.keys(files).map((name) => ({ ...options, path: join(folder, name) }));
  for (const { path } of outputs) checkOutput({ path, force: true });
  const taken = options.force ? [] : outputs.filter(isUsersFile);
  if (taken.length > 0) {
    const others = taken.length > 1 ? ` and ${taken.length - 1} more already exist` : " already exists";
    throw problem("file-exists", `${displayPath(taken[0].path)}${others}; nothing was written`, {
      advice: "choose another folder, or overwrite with --force",
    });
  }
  for (const [name, content] of Object.entries(files)) writeAtomically(join(folder, name), content, options.mode);
}
