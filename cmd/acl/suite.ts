/** Loads a suite, and the contracts and setup plans that it names, for `check` and `run`. */
import type { Diagnostic, Source } from "../../lib/core/diagnostic.ts";
import { readSource } from "../../lib/core/files.ts";
import type { Setup } from "../../lib/suites/acl/execute/scenario.ts";
import { readSuite, type Suite } from "../../lib/suites/acl/suite/read.ts";
import { flag, type FlagValues } from "../frame/command.ts";
import { showWarnings } from "../frame/dispatch.ts";

export const SUITE_ARGUMENT = { name: "suite", doc: "an .acl file" };

export const SUITE_FLAGS = {
  strict: flag.boolean("refuse a stray ; or , and an unclosed string or block, which otherwise get a warning"),
  manifest: flag.text("FILE", "the project of the setup plans (default: the aat-project.yaml nearest the suite)"),
  env: flag.text("NAME", "the environment of the setup plans"),
  var: flag.pairs("NAME=VALUE", "set a var of that environment"),
};

export interface Loaded {
  suite: Suite;
  /** By scenario id. */
  setups: Map<string, Setup>;
  /** Where the setup plans' project keeps its runs. */
  archives?: string;
}

/** Shows the warnings that `work` adds, even if it then throws. */
export function warned<T>(work: (warnings: Diagnostic[]) => T): T {
  const warnings: Diagnostic[] = [];
  try {
    return work(warnings);
  } finally {
    showWarnings(warnings);
  }
}

/** `file` is a path, or a file that has been read. */
export async function loadSuite(file: string | Source, flags: FlagValues<typeof SUITE_FLAGS>): Promise<Loaded> {
  const source = typeof file === "string" ? readSource(file) : file;
  const suite = warned((warnings) => readSuite(source, warnings, flags.strict));
  if (suite.scenarios.some(({ steps }) => steps.some(({ action }) => action.type === "verify_contract"))) {
    const { contractFilesOf } = await import("../../lib/suites/acl/contract/load.ts");
    warned((warnings) => contractFilesOf(suite, warnings));
  }
  if (!suite.scenarios.some(({ setup }) => setup)) return { suite, setups: new Map() };
  return { suite, ...await (await import("./setup.ts")).loadSetups(suite, flags) };
}
