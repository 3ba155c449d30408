/** The flags of `aat spectest run`. */
import { parseDuration } from "../../lib/core/duration.ts";
import { eitherYaml } from "../../lib/core/files.ts";
import type { SuiteSettings } from "../../lib/suites/spectest/batch.ts";
import { logBeside } from "../../lib/suites/spectest/log.ts";
import { BATCH_FLAGS } from "../frame/batch.ts";
import { flag, type FlagValues, usageProblem } from "../frame/command.ts";
import { OUTPUT_FLAGS } from "../frame/project.ts";
import { RUNNING_FLAGS } from "../frame/running.ts";
import { REPORT_DIR_FLAG } from "./folder.ts";

export const FLAGS = {
  file: { ...flag.text("FILE", "the suite", "tests/spectest.yaml"), short: "f" },
  target: { ...flag.list("[ALIAS=]URL", "a server to test; without an alias, the default one"), short: "t" },
  compose: {
    ...flag.text("FILE", "a Docker Compose file to bring up first, and remove with its volumes after"),
    short: "c",
  },
  timeout: flag.text("DURATION", "how long to wait for each target to answer", "30s"),
  ...REPORT_DIR_FLAG,
  sarif: flag.text("FILE", "also write a SARIF report"),
  "only-changed": flag.boolean("run only the scenarios that the latest update affected"),
  log: flag.text("FILE", "the log that --only-changed reads (default: beside the suite)"),
  var: flag.pairs("NAME=VALUE", "set a seed variable, as SPECTEST_VAR_NAME also does"),
  verbose: flag.boolean("ignored: every step is shown"),
  ...OUTPUT_FLAGS,
  ...RUNNING_FLAGS,
  ...BATCH_FLAGS,
};
export type Flags = FlagValues<typeof FLAGS>;

export function settingsFrom(flags: Flags): SuiteSettings {
  const timeoutMs = parseDuration(flags.timeout.replace(/^\d+$/, "$&s"));
  if (timeoutMs === undefined) throw usageProblem(`--timeout takes a duration such as 30s, not "${flags.timeout}"`);
  const file = eitherYaml(flags.file);
  const changesIn = flags["only-changed"] ? flags.log ?? logBeside(file) : undefined;
  return {
    file,
    targets: flags.target,
    composeFile: flags.compose,
    timeoutMs,
    changesIn,
    vars: Object.fromEntries(flags.var),
  };
}
