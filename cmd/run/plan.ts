import { readStandardInput } from "../../lib/core/files.ts";
import { reserveOutput } from "../../lib/core/output.ts";
import { batchJson, runErrorJson, runJsonCollector } from "../../lib/report/json.ts";
import { stderr, stdout } from "../../lib/report/terminal/screen.ts";
import { type NewRun, rowJobs, runAndDump, stateOutput, varsOfPlan } from "../../lib/suites/graph/mod.ts";
import { DEFAULT_ARCHIVES } from "../../lib/suites/graph/project/mod.ts";
import { defineCommand, flag, usageProblem } from "../frame/command.ts";
import { jsonProblem, OUTPUT_FLAGS } from "../frame/project.ts";
import { Running, RUNNING_FLAGS } from "../frame/running.ts";
import { archivingProblems } from "./unstarted.ts";
import { openWorkspace, WORKSPACE_FLAGS } from "./workspace.ts";

export default defineCommand({
  details: "Exits 0 if the plan passed, 1 if it failed, 2 if it could not be carried out, and 130 if interrupted.",
  args: [{ name: "plan", doc: "a plan or recipe: its path, its name in the plans folder, or - for standard input" }],
  flags: {
    ...WORKSPACE_FLAGS,
    row: flag.text("NAME", "run only this data row"),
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
    const { workspace, plan, plans } = await archivingProblems(reference, flags, async () => {
      const workspace = openWorkspace(flags, { stopAfter: flags["stop-after"], row: flags.row });
      const plan = reference === "-" ? workspace.planFrom("stdin", readStandardInput()) : workspace.loadPlan(reference);
      workspace.requireKnownVars(varsOfPlan(plan));
      const plans = await workspace.byRow(plan);
      await workspace.prepare(plan);
      return { workspace, plan, plans };
    });
    const archives = workspace.archives(flags.output);
    const screen = json ? undefined : dumpTo === "-" ? stderr : stdout;
    const running = new Running({ flags, signal: interrupt(), screen, quiet, journalsIn: DEFAULT_ARCHIVES });
    if (plans[0].row && flags.row === undefined) {
      if (dumpTo || flags["stop-after"]) {
        throw usageProblem("a plan with data rows needs --row NAME to be stopped or dumped");
      }
      const jobs = rowJobs(
        workspace,
        plans,
        (archives, previous) => running.newRun({ archives, id: previous?.id, seed }),
      );
      const batch = await workspace.sharingLogins(() =>
        running.batch(jobs, { description: { source: plan.name }, archives })
      );
      const code = await running.finish(batch);
      if (json) stdout.json(batchJson(batch));
      return code;
    }
    const collector = runJsonCollector();
    const listeners = json ? [collector.listener] : [];
    const newRun: NewRun = (previous) => running.newRun({ archives, id: previous?.id, seed, listeners });
    const { report, state } = dumpTo
      ? await runAndDump(workspace, plans[0], newRun, { file: dumpFile, withSecrets })
      : { ...await workspace.run(plans[0], newRun), state: undefined };
    const code = await running.finish(report);
    if (json) stdout.json({ ...collector.document(report), state: dumpTo === "-" ? state : undefined });
    else if (dumpTo === "-") stdout.json(state);
    return code;
  },
});
