/** Bundles the program, split into chunks so that a command runs only the code that it needs. */
import { writeAtomically } from "../lib/core/files.ts";
import { join } from "../lib/core/path.ts";
import { ROOT } from "./root.ts";

/** Runs a program, and gives what it printed. */
export async function outputOf(program: string, args: string[], cwd: string): Promise<string> {
  const { success, stdout, stderr } = await new Deno.Command(program, { args, cwd }).output();
  if (!success) throw new Error(`${program} ${args[0]} failed:\n${new TextDecoder().decode(stderr)}`);
  return new TextDecoder().decode(stdout).trim();
}

/** Writes `main.js` and its chunks into `folder`. */
export async function bundle(folder: string): Promise<void> {
  // For the platform "deno", every chunk would import `node:module`. See launched.ts.
  const options = ["-q", "--minify", "--code-splitting", "--platform", "browser", "--outdir", folder];
  await outputOf(Deno.execPath(), ["bundle", ...options, "scripts/launched.ts"], ROOT);
  const commit = await outputOf("git", ["rev-parse", "--short", "HEAD"], ROOT).catch(() => "none");
  const build = `commit: ${commit}, built: ${new Date().toISOString().slice(0, 10)}`;
  const main = `globalThis.AAT_BUILD = ${JSON.stringify(build)};\nawait import("./launched.js");\n`;
  writeAtomically(join(folder, "main.js"), main);
}
