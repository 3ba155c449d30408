import { readSource } from "../../lib/core/files.ts";
import { counted } from "../../lib/core/text.ts";
import { stdout } from "../../lib/report/terminal/screen.ts";
import { suiteJson } from "../../lib/suites/acl/suite/read.ts";
import { parseAcl } from "../../lib/suites/acl/syntax/parse.ts";
import { defineCommand } from "../frame/command.ts";
import { JSON_FLAG } from "./options.ts";
import { loadSuite, SUITE_ARGUMENT, SUITE_FLAGS } from "./suite.ts";

export default defineCommand({
  details: "Given a distributed_run file, it checks that and the suite that it names, and asks no worker.",
  args: [SUITE_ARGUMENT],
  flags: { ...JSON_FLAG, ...SUITE_FLAGS },

  async run({ args: [path], flags }) {
    const isDistributed = parseAcl(readSource(path), []).blocks.at(0)?.name === "distributed_run";
    const suite = isDistributed
      ? (await import("./distributed/check.ts")).checkDistributed(path, flags.strict)
      : (await loadSuite(path, flags)).suite;
    const steps = suite.scenarios.flatMap((scenario) => scenario.steps);
    const size = `${counted(suite.scenarios.length, "scenario")}, ${counted(steps.length, "step")}`;
    if (flags.json) stdout.json(suiteJson(suite));
    else stdout.line(stdout.paint(`${suite.name} is valid: ${size}`, "green"));
    return 0;
  },
});
