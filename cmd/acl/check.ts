import { readSource } from "../../lib/core/files.ts";
import { counted } from "../../lib/core/text.ts";
import { stdout } from "../../lib/report/terminal/screen.ts";
import { checkFile, isCheckedAlone } from "../../lib/suites/acl/check.ts";
import { suiteJson } from "../../lib/suites/acl/suite/read.ts";
import { parseAcl } from "../../lib/suites/acl/syntax/parse.ts";
import { defineCommand } from "../frame/command.ts";
import { showWarnings } from "../frame/dispatch.ts";
import { JSON_FLAG } from "./options.ts";
import { loadSuite, SUITE_ARGUMENT, SUITE_FLAGS } from "./suite.ts";

export default defineCommand({
  details: "It also checks a contract, a review, an agent_run file and a provider's configuration. " +
    "Given a distributed_run file, it checks that and the suite that it names, and asks no worker.",
  args: [SUITE_ARGUMENT],
  flags: { ...JSON_FLAG, ...SUITE_FLAGS },

  async run({ args: [path], flags }) {
    const source = readSource(path);
    const kind = parseAcl(source).blocks.at(0)?.name;
    if (isCheckedAlone(kind)) {
      showWarnings(await checkFile(kind, source, flags.strict));
      if (flags.json) stdout.json({ kind });
      else stdout.line(stdout.paint(`${path} is a valid ${kind}`, "green"));
      return 0;
    }
    const suite = kind === "distributed_run"
      ? (await import("./distributed/check.ts")).checkDistributed(path, flags.strict)
      : (await loadSuite(source, flags)).suite;
    const steps = suite.scenarios.flatMap((scenario) => scenario.steps);
    const size = `${counted(suite.scenarios.length, "scenario")}, ${counted(steps.length, "step")}`;
    if (flags.json) stdout.json(suiteJson(suite));
    else stdout.line(stdout.paint(`${suite.name} is valid: ${size}`, "green"));
    return 0;
  },
});
