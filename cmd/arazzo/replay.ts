/** `aat arazzo replay`: runs a workflow against the responses in a trace. */
import { messageOf, problem } from "../../lib/core/diagnostic.ts";
import { readSource } from "../../lib/core/files.ts";
import { counted } from "../../lib/core/text.ts";
import { drawDiagnostics } from "../../lib/report/terminal/draw.ts";
import { stderr, stdout } from "../../lib/report/terminal/screen.ts";
import { loadDescription } from "../../lib/suites/arazzo/document/read.ts";
import { runWorkflow } from "../../lib/suites/arazzo/execute/run.ts";
import { readTrace, TraceReplayer } from "../../lib/suites/arazzo/record/replay.ts";
import { resultOf } from "../../lib/suites/arazzo/record/result.ts";
import type { Trace } from "../../lib/suites/arazzo/record/trace.ts";
import { flag } from "../frame/command.ts";
import { Running, RUNNING_FLAGS } from "../frame/running.ts";
import { arazzoCommand, EXIT_CODES } from "./frame.ts";
import { headersFrom } from "./inputs.ts";
import { durationFlag, EXECUTION_FLAGS, SOURCE_FLAGS, sourcesFrom } from "./options.ts";

function loadTrace(path: string): Trace {
  try {
    return readTrace(readSource(path));
  } catch (cause) {
    throw problem("trace-load", messageOf(cause), { cause });
  }
}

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
    const { specPath, stepId: step, parallel, headers, servers = {}, openapi = [], dryRun } = trace.run;
    if (dryRun) throw problem("trace-load", `${path} is the trace of a dry run, which has no real responses`);
    const sources = sourcesFrom({
      ...flags,
      server: [...Object.entries(servers), ...flags.server],
      openapi: flags.openapi.length > 0 ? flags.openapi : Object.values(openapi),
    });
    const description = await loadDescription(flags.spec ?? specPath);
    const workflowId = flags["workflow-id"] ?? trace.run.workflowId;
    const running = new Running({ flags, signal: interrupt(), screen: flags.json ? undefined : stderr });
    const run = running.newRun();
    const replayer = new TraceReplayer(trace, workflowId, run);
    const ran = await runWorkflow(run, description, workflowId, trace.inputs, {
      step,
      parallel,
      headers: { ...headers, ...headersFrom(flags.header) },
      executionTimeoutMs: flags["execution-timeout"],
      answer: replayer.answer,
      finalCheck: () => replayer.checkNoneLeft(),
    }, sources);
    const result = resultOf(ran);
    if (result.kind !== "success") {
      if (flags.json) stdout.json(result);
      else if (ran.refusal?.diagnostics[0].span) stderr.line(...drawDiagnostics(ran.refusal.diagnostics, stderr));
    } else if (flags.json) stdout.json({ kind: "success", outputs: result.outputs, requestsChecked: replayer.checked });
    else {
      stderr.line(stderr.paint(`${counted(replayer.checked, "request")} matched the trace`, "dim"));
      stdout.json(result.outputs);
    }
    return await running.finish(ran.report, EXIT_CODES);
  },
});
