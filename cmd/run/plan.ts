import { reserveOutput, writeJsonOutput } from "../../lib/core/output.ts";
import { runErrorJson, runJsonCollector } from "../../lib/report/json.ts";
import { stderr, stdout } from "../../lib/report/terminal/screen.ts";
import { dumpState, stateOutput } from "../../lib/suites/graph/execute/state.ts";
import { archiveFolder } from "../../lib/suites/graph/project/manifest.ts";
import { defineCommand, flag, usageProblem } from "../frame/command.ts";
import { jsonProblem, OUTPUT_FLAGS } from "../frame/project.ts";
import { Running, RUNNING_FLAGS } from "../frame/running.ts";
import { openWorkspace, WORKSPACE_FLAGS } from "./workspace.ts";

export default defineCommand({
  details: "Exits 0 if the plan passed, 1 if it failed, 2 if it could not be carried out, and 130 if interrupted.",
  args: [{ name: "plan", doc: "a plan or recipe: its path, or its name in the plans folder" }],
  flags: {
    ...WORKSPACE_FLAGS,
    "stop-after": flag.text("STEP", "stop once this step passes, and leave what was created"),
    "dump-state": flag.text("FILE", "write the steps' inputs, outputs and headers as JSON; - for standard output"),
    "dump-state-secrets": flag.boolean("leave credentials in the state dump"),
    ...OUTPUT_FLAGS,
    ...RUNNING_FLAGS,
  },
  onProblem: jsonProblem(runErrorJson),

  async run({ args: [reference], flags, interrupt }) {
    const { json, quiet, seed, "dump-state": dumpTo, "dump-state-secrets": withSecrets } = flags;
    if (withSecrets && !dumpTo) throw usageProblem("--dump-state-secrets needs --dump-state");
    if (flags["stop-after"] && flags.fuzz.length > 0) {
      throw usageProblem("--stop-after ends the run before --fuzz would start");
    }
    const dumpFile = dumpTo && dumpTo !== "-" ? stateOutput(dumpTo, flags.force) : undefined;
    if (dumpFile) reserveOutput(dumpFile);
    const workspace = openWorkspace(flags, { stopAfter: flags["stop-after"] });
    const plan = workspace.loadPlan(reference);
    const archives = archiveFolder(flags.output, () => workspace.project.manifest);
    const screen = json ? undefined : dumpTo === "-" ? stderr : stdout;
    const running = new Running({ flags, signal: interrupt(), screen, quiet });
    const collector = runJsonCollector();
    const listeners = json ? [collector.listener] : [];
    const { report, flow } = await workspace.run(
      plan,
      (previous) => running.newRun({ archives, id: previous?.id, seed, listeners }),
      (flow) => (flow.sentHeaders = dumpTo ? new Map() : undefined),
    );
    const state = dumpTo ? await dumpState(flow, report.result, withSecrets) : undefined;
    try {
      if (dumpFile) writeJsonOutput(dumpFile, state);
    } catch (thrown) {
      report.faults.push(thrown);
    }
    const code = await running.finish(report);
    if (json) stdout.json({ ...collector.document(report), state: dumpTo === "-" ? state : undefined });
    else if (dumpTo === "-") stdout.json(state);
    return code;
  },
});
