/** Saving a run or a batch under a name, which keeps it from `aat run clean`. */
import { problem } from "../../core/diagnostic.ts";
import { fileProblem, kindOf, rename } from "../../core/files.ts";
import { basename, dirname, displayPath, isPlainName, join } from "../../core/path.ts";

const LONGEST_NAME = 200;

export function isSaved(folderName: string): boolean {
  return !/^(?:run|batch)-/.test(folderName);
}

/** The folder name for a name that a user chose. One that would read as an id, or as `latest`, gets a `!`. */
export function savedName(name: string): string {
  if (!isPlainName(name) || /^\.|[<>"|?*]/.test(name) || name.length > LONGEST_NAME) {
    const rule = `it must be one folder name of up to ${LONGEST_NAME} characters, with no separator or leading dot`;
    throw problem("bad-name", `"${name}" cannot be a name: ${rule}`, { kind: "usage" });
  }
  return isSaved(name) && name !== "latest" ? name : `!${name}`;
}

/** `nightly run (2).aar` gives `nightly-run-2`. */
export function nameFromFile(file: string): string {
  const stem = basename(file.replaceAll("\\", "/")).replace(/\.[^.]*$/, "");
  return stem.replace(/[^\p{L}\p{M}\p{N}_.]+/gu, "-").replace(/^[-.]+|-+$/g, "") || "imported";
}

export function refuseTaken(path: string): void {
  if (!kindOf(path)) return;
  throw problem("name-taken", `${displayPath(path)} already exists`, { advice: "choose another name" });
}

export function renameFolder(folder: string, name: string): void {
  if (!isPlainName(name)) throw problem("bad-name", `"${name}" is not a folder name`);
  const target = join(dirname(folder), name);
  if (target === folder) return;
  refuseTaken(target);
  try {
    rename(folder, target);
  } catch (cause) {
    throw fileProblem("rename", folder, cause);
  }
}
