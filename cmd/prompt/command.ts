import { draftRecipe } from "../../lib/assist/draft/mod.ts";
import { DraftFile } from "../../lib/assist/draft/save.ts";
import { newTrace, writeTrace } from "../../lib/assist/draft/trace.ts";
import { Model } from "../../lib/assist/model/client.ts";
import { requireModel } from "../../lib/assist/model/settings.ts";
import { displayPath, resolve } from "../../lib/core/path.ts";
import { stderr, stdout } from "../../lib/report/terminal/screen.ts";
import { archiveFolder, traceFolder } from "../../lib/suites/graph/project/mod.ts";
import { defineCommand, flag, usageProblem } from "../frame/command.ts";
import { Running, RUNNING_FLAGS } from "../frame/running.ts";
import { openWorkspace, WORKSPACE_FLAGS } from "../run/workspace.ts";
import { review } from "./review.ts";

export default defineCommand({
  details: "A model picks among the graph's workflows and fills their inputs; aat composes and checks the recipe, " +
    "and asks before it runs. The exit code is the run's, or 0 if you decline.",
  args: [{ name: "text", doc: "what to test, in words" }],
  flags: {
    yes: { ...flag.boolean("run the plan without asking"), short: "y" },
    save: flag.text("NAME", "write the recipe to this file; a bare name goes in the plans folder"),
    "save-full": flag.boolean("with --save, write the composed plan instead"),
    trace: flag.boolean("keep every question and answer, for aat web"),
    "trace-dir": flag.text("DIR", "where traces go (default: the manifest's traces, else traces beside it)"),
    ...WORKSPACE_FLAGS,
    ...RUNNING_FLAGS,
  },

  async run({ args: [text], flags, interrupt }) {
    if (!text.trim()) throw usageProblem('say what to test, as in: aat prompt "buy one product"');
    if (flags["save-full"] && !flags.save) throw usageProblem("--save-full needs --save NAME");
    const workspace = openWorkspace(flags);
    const { manifest } = workspace.project;
    const saving = { composed: flags["save-full"], force: flags.force };
    const file = flags.save ? new DraftFile(flags.save, workspace.project, saving) : undefined;
    const model = new Model(requireModel(workspace.target.environment.llm));
    const trace = newTrace(model.settings);
    const progress = (purpose: string) => stderr.line(stderr.paint(`Asking ${trace.model}: ${purpose}`, "dim"));
    const drafted = await draftRecipe(workspace, text, { model, name: file?.planName, trace, progress }).finally(() => {
      if (!flags.trace && !flags["trace-dir"]) return;
      const folder = resolve(flags["trace-dir"] ?? traceFolder(manifest));
      stderr.line(stderr.paint(`Trace: ${displayPath(writeTrace(folder, trace))}`));
    });
    const draft = review(drafted, workspace, {
      isAccepted: flags.yes,
      onShown: (shown) => file && stdout.line(stdout.paint(file.save(shown))),
    });
    if (!draft) {
      stdout.line("Aborted: nothing was run.");
      return 0;
    }
    const archives = archiveFolder(flags.output, () => manifest);
    const running = new Running({ flags, signal: interrupt(), screen: stdout });
    const { report } = await workspace.run(
      draft.plan,
      (previous) => running.newRun({ archives, id: previous?.id, seed: flags.seed }),
    );
    return await running.finish(report);
  },
});
