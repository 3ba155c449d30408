import { freshSeed } from "../../lib/core/random.ts";
import { commaItems } from "../../lib/core/text.ts";
import { batchErrorJson, batchJson } from "../../lib/report/json.ts";
import { stdout } from "../../lib/report/terminal/screen.ts";
import { batchJobs } from "../../lib/suites/graph/batch.ts";
import { archiveFolder } from "../../lib/suites/graph/project/manifest.ts";
import { filterPlans } from "../../lib/suites/graph/project/plans.ts";
import { defineCommand, flag } from "../frame/command.ts";
import { jsonProblem, OUTPUT_FLAGS } from "../frame/project.ts";
import { BATCH_FLAGS, Running, RUNNING_FLAGS } from "../frame/running.ts";
import { openWorkspace, WORKSPACE_FLAGS } from "./workspace.ts";

export default defineCommand({
  details: "Plans run in the order of their paths. The exit code is that of the worst run.",
  args: [{ name: "filter", doc: "a plan or a subfolder of the plans folder (default: all)", optional: true }],
  flags: {
    ...WORKSPACE_FLAGS,
    parallel: flag.integer("how many plans run at once", 1, 1),
    "layer-group": flag.list("A,B", "run every plan without these layers and with each one"),
    "no-dedup": flag.boolean("also run permutations that come out the same"),
    shuffle: flag.boolean("run in a random order, which --seed repeats"),
    ...OUTPUT_FLAGS,
    ...RUNNING_FLAGS,
    ...BATCH_FLAGS,
  },
  onProblem: jsonProblem(batchErrorJson),

  async run({ args: [filter], flags, interrupt }) {
    const { json, quiet, parallel } = flags;
    const workspace = openWorkspace(flags);
    const { manifest } = workspace.project;
    const entries = filterPlans(manifest, filter);
    if (flags.fuzz.length > 0) {
      await (await import("../../lib/explore/fuzz/targets.ts")).matchAcross(workspace, entries);
    }
    const groups = flags["layer-group"].map((group) => commaItems(group));
    const seed = flags.seed || (flags.shuffle ? freshSeed() : undefined);
    const running = new Running({ flags, signal: interrupt(), screen: json ? undefined : stdout, quiet });
    const jobs = batchJobs(
      workspace,
      entries,
      { groups, dedup: !flags["no-dedup"] },
      (archives, previous) => running.newRun({ archives, id: previous?.id, seed }),
    );
    const description = {
      source: filter ?? "all",
      layers: flags.layer.length > 0 ? flags.layer : undefined,
      layerGroups: groups.length > 0 ? groups : undefined,
      seed: flags.shuffle ? seed : undefined,
    };
    const report = await running.batch(jobs, {
      description,
      parallel,
      archives: archiveFolder(flags.output, () => manifest),
    });
    const code = await running.finish(report);
    if (json) stdout.json(batchJson(report));
    return code;
  },
});
