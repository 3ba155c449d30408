/** `aat arazzo steps`. */
import { stdout } from "../../lib/report/terminal/screen.ts";
import { listSteps } from "../../lib/suites/arazzo/describe.ts";
import { loadDescription } from "../../lib/suites/arazzo/document/read.ts";
import { workflowIn } from "../../lib/suites/arazzo/document/model.ts";
import { arazzoCommand, SPEC_ARGUMENT, WORKFLOW_ARGUMENT } from "./frame.ts";
import { stepTable } from "./tables.ts";

export default arazzoCommand("steps", {
  args: [SPEC_ARGUMENT, WORKFLOW_ARGUMENT],
  flags: {},
  async run({ args: [spec, workflowId], flags }) {
    const steps = listSteps(workflowIn(await loadDescription(spec), workflowId));
    if (flags.json) stdout.json(steps);
    else stdout.line(...stepTable(steps));
    return 0;
  },
});
