/** `aat arazzo replay`: runs a workflow against the responses in a trace. */
import { counted } from "../../lib/core/text.ts";
import { stderr, stdout } from "../../lib/report/terminal/screen.ts";
import { loadDescription } from "../../lib/suites/arazzo/document/read.ts";
import { runWorkflow } from "../../lib/suites/arazzo/execute/run.ts";
import { headersFrom } from "../../lib/suites/arazzo/given.ts";
import { loadTrace, TraceAnswers } from "../../lib/suites/arazzo/record/replay.ts";
import { resultOf } from "../../lib/suites/arazzo/record/result.ts";
import { flag } from "../frame/command.ts";
import { Running, RUNNING_FLAGS } from "../frame/running.ts";
import { arazzoCommand, EXIT_CODES } from "./frame.ts";
import { durationFlag, EXECUTION_FLAGS, SOURCE_FLAGS, sourcesFrom } from "./options.ts";
import { showResult } from "./progress.ts";

export default arazzoCommand("replay", {
  details: "No request is sent. Each is compared with the recorded one, and gets the recorded response.",
  args: [{ name: "trace", doc: "a file from run --trace" }],
  flags: {
    "spec": flag.text("FILE", "this document instead of the recorded one"),
    "workflow-id": flag.text("ID", "this workflow instead of the recorded one"),
    "execution-timeout": durationFlag("for the whole workflow (default 5m)"),
    "header": EXECUTION_FLAGS.header,
    ...SOURCE_FLAGS,
    ...RUNNING_FLAGS,
  },
  async run({ args: [path], flags, interrupt }) {
    const trace = loadTrace(path);
    const { specPath, stepId: step, parallel, headers, servers = {}, openapi = [] } = trace.run;
    const sources = sourcesFrom({
      ...flags,
      server: [...Object.entries(servers), ...flags.server],
      openapi: flags.openapi.length > 0 ? flags.openapi : Object.values(openapi),
    });
    const description = await loadDescription(flags.spec ?? specPath);
    const workflowId = flags["workflow-id"] ?? trace.run.workflowId;
    const running = new Running({ flags, signal: interrupt(), screen: flags.json ? undefined : stderr });
    const run = running.newRun();
    const answers = new TraceAnswers(trace, workflowId, run);
    const ran = await runWorkflow(run, description, workflowId, trace.inputs, {
      step,
      parallel,
      headers: { ...headers, ...headersFrom(flags.header) },
      executionTimeoutMs: flags["execution-timeout"],
      answer: (request, inWorkflow, stepId) => answers.answer(request, inWorkflow, stepId),
      finalCheck: () => answers.checkNoneLeft(),
    }, sources);
    const result = resultOf(ran);
    const { matched } = answers;
    if (flags.json) {
      stdout.json(
        result.kind === "success" ? { kind: "success", outputs: result.outputs, requestsChecked: matched } : result,
      );
    } else {
      if (result.kind === "success") {
        stderr.line(stderr.paint(`${counted(matched, "request")} matched the trace`, "dim"));
      }
      showResult(ran, true);
    }
    return await running.finish(ran.report, EXIT_CODES);
  },
});
