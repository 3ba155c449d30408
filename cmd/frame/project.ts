/** The flags that name an AAT project, its environment and its archives, and what they open. */
import { collecting, type Problem } from "../../lib/core/diagnostic.ts";
import { diagnosticsText, noticeOf } from "../../lib/core/place.ts";
import { stdout } from "../../lib/report/terminal/screen.ts";
import { archiveFolder, findManifest } from "../../lib/suites/graph/project/mod.ts";
import { type Argument, flag, type FlagValues } from "./command.ts";

export const MANIFEST_FLAG = {
  manifest: flag.text("FILE", "the project's manifest (default: the nearest aat-project.yaml)"),
};

export const VAR_FLAG = { var: flag.pairs("NAME=VALUE", "set a var of the environment or of a plan") };

/** With no `--var` there are no vars at all, so that a run records none. */
export function varsOf(flags: FlagValues<typeof VAR_FLAG>): Record<string, string> | undefined {
  return flags.var.length > 0 ? Object.fromEntries(flags.var) : undefined;
}

/** For every command that reads or writes archives. */
export const ARCHIVE_FLAGS = {
  ...MANIFEST_FLAG,
  output: flag.text("DIR", "the archive folder (default: the manifest's archives, else _output/runs)"),
};

export const RECORD_ARGUMENT: Argument = {
  name: "run",
  doc: "latest, a run or batch id, BATCH/PLAN, a path, or an .aar or .aab file",
};

export const OUTPUT_FLAGS = {
  json: flag.boolean("print the result as JSON"),
  quiet: flag.boolean("print only the outcome"),
};

export function archivesOf(flags: FlagValues<typeof ARCHIVE_FLAGS>): string {
  return archiveFolder(flags.output, () => findManifest(flags.manifest));
}

/** The folder that `--output` names, or else the project's. Outside a project there is none. */
export function archivesIfAny({ output, manifest }: Partial<FlagValues<typeof ARCHIVE_FLAGS>>): string | undefined {
  if (output) return output;
  const found = collecting([], () => findManifest(manifest));
  return found && archiveFolder(undefined, () => found);
}

/** With `--json`, also prints the error as JSON on standard output. It serves as a command's `onProblem`. */
export function jsonProblem(document: (error: string) => object = (error) => ({ error })) {
  return ({ diagnostics }: Problem, flags: { json?: boolean }): undefined => {
    if (flags.json) stdout.json({ ...document(diagnosticsText(diagnostics)), diagnostics: diagnostics.map(noticeOf) });
  };
}
