/** Finds a program as a shell would. */
import { kindOf } from "../../core/files.ts";
import { resolve } from "../../core/path.ts";

export const IS_WINDOWS = Deno.build.os === "windows";

function isExecutable(path: string): boolean {
  if (kindOf(path) !== "file") return false;
  // Windows has no mode.
  const { mode } = Deno.statSync(path);
  return IS_WINDOWS || mode === null || (mode & 0o111) !== 0;
}

function foldersOnPath(): string[] {
  return Deno.env.get("PATH")?.split(IS_WINDOWS ? ";" : ":").filter(Boolean) ?? [];
}

/** The full path of a program that is named by a path from `folder`, or found on PATH. */
export function findExecutable(name: string, folder: string = "."): string | undefined {
  const folders = /[\\/]/.test(name) ? [folder] : foldersOnPath();
  const endings = IS_WINDOWS && !/\.\w+$/.test(name) ? [".exe", ".cmd", ".bat"] : [""];
  return folders.flatMap((one) => endings.map((ending) => resolve(one, name + ending))).find(isExecutable);
}
