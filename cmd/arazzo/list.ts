/** `aat arazzo list`. */
import { stdout } from "../../lib/report/terminal/screen.ts";
import { listWorkflows } from "../../lib/suites/arazzo/describe.ts";
import { loadDescription } from "../../lib/suites/arazzo/document/read.ts";
import { arazzoCommand, SPEC_ARGUMENT } from "./frame.ts";
import { workflowTable } from "./tables.ts";

export default arazzoCommand("list", {
  args: [SPEC_ARGUMENT],
  flags: {},
  async run({ args: [spec], flags }) {
    const workflows = listWorkflows(await loadDescription(spec));
    if (flags.json) stdout.json(workflows);
    else stdout.line(...workflowTable(workflows));
    return 0;
  },
});
