/** The flags of `aat spectest run`. */
import { parseDuration } from "../../lib/core/duration.ts";
import { eitherYaml } from "../../lib/core/files.ts";
import type { SuiteSettings } from "../../lib/suites/spectest/batch.ts";
import { flag, type FlagValues, usageProblem } from "../frame/command.ts";
import { OUTPUT_FLAGS } from "../frame/project.ts";
import { BATCH_FLAGS, RUNNING_FLAGS } from "../frame/running.ts";
import { REPORT_DIR_FLAG } from "./folder.ts";
import { unsupported } from "./unsupported.ts";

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
  "only-changed": flag.boolean("not supported"),
  log: flag.text("FILE", "ignored: only --only-changed would read it"),
  verbose: flag.boolean("ignored: every step is shown"),
  ...OUTPUT_FLAGS,
  ...RUNNING_FLAGS,
  ...BATCH_FLAGS,
};
export type Flags = FlagValues<typeof FLAGS>;

export function settingsFrom(flags: Flags): SuiteSettings {
  if (flags["only-changed"]) throw unsupported("run --only-changed");
  const timeoutMs = parseDuration(flags.timeout.replace(/^\d+$/, "$&s"));
  if (timeoutMs === undefined) throw usageProblem(`--timeout takes a duration such as 30s, not "${flags.timeout}"`);
  return { file: eitherYaml(flags.file), targets: flags.target, composeFile: flags.compose, timeoutMs };
}
