import { stdout } from "../../../lib/report/terminal/screen.ts";
import { readConfig } from "../../../lib/suites/acl/distributed/config.ts";
import { planRun } from "../../../lib/suites/acl/distributed/plan.ts";
import { defineCommand } from "../../frame/command.ts";
import { showWarnings } from "../../frame/dispatch.ts";
import { warned } from "../suite.ts";
import { COMPACT_FLAG, CONFIG_ARGUMENT } from "./flags.ts";

export default defineCommand({
  details: "It asks every worker what it is, and sends none a job.",
  args: [CONFIG_ARGUMENT],
  flags: COMPACT_FLAG,

  async run({ args: [path], flags }) {
    const config = warned((warnings) => readConfig(path, warnings));
    const { plan } = await planRun(config, showWarnings);
    stdout.json(plan, flags.compact);
    return 0;
  },
});
