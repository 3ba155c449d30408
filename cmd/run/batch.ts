import { freshSeed } from "../../lib/core/random.ts";
import { commaItems } from "../../lib/core/text.ts";
import { batchErrorJson, batchJson } from "../../lib/report/json.ts";
import { stdout } from "../../lib/report/terminal/screen.ts";
import { lastFailed } from "../../lib/run/batch/last_failed.ts";
import { batchJobs, type NewJobRun } from "../../lib/suites/graph/mod.ts";
import { DEFAULT_ARCHIVES, filterPlans } from "../../lib/suites/graph/project/mod.ts";
import { BATCH_FLAGS } from "../frame/batch.ts";
import { defineCommand, flag } from "../frame/command.ts";
import { jsonProblem, OUTPUT_FLAGS } from "../frame/project.ts";
import { Running, RUNNING_FLAGS } from "../frame/running.ts";
import { openWorkspace, WORKSPACE_FLAGS } from "./workspace.ts";

export default defineCommand({
  details: "Plans run in the order of their paths. The exit code is that of the worst run.",
  args: [{ name: "filter", doc: "plans, folders or globs (default: all)", optional: true, variadic: true }],
  flags: {
    ...WORKSPACE_FLAGS,
    parallel: flag.integer("how many plans run at once", 1, 1),
    "layer-group": flag.list("A,B", "run every plan without these layers and with each one"),
    "no-dedup": flag.boolean("also run permutations that come out the same"),
    tag: flag.commaList("TAGS", "run only the plans that have one of these tags"),
    "exclude-tag": flag.commaList("TAGS", "leave out the plans that have one of these tags"),
    "last-failed": flag.boolean("run only what did not pass in the latest batch"),
    bail: flag.boolean("start no more plans once one has failed"),
    shuffle: flag.boolean("run in a random order, which --seed repeats"),
    ...OUTPUT_FLAGS,
    ...RUNNING_FLAGS,
    ...BATCH_FLAGS,
  },
  onProblem: jsonProblem(batchErrorJson),

  async run({ args: filters, flags, interrupt }) {
    const { json, quiet, parallel } = flags;
    const workspace = openWorkspace(flags);
    const entries = filterPlans(workspace.project.manifest, filters);
    if (flags.fuzz.length > 0) {
      await (await import("../../lib/explore/fuzz/targets.ts")).matchAcross(workspace, entries);
    }
    const groups = flags["layer-group"].map((group) => commaItems(group));
    const seed = flags.seed || (flags.shuffle ? freshSeed() : undefined);
    const running = new Running({
      flags,
      signal: interrupt(),
      screen: json ? undefined : stdout,
      quiet,
      journalsIn: DEFAULT_ARCHIVES,
    });
    const choices = { groups, dedup: !flags["no-dedup"], tags: flags.tag, excludedTags: flags["exclude-tag"] };
    const newRun: NewJobRun = (archives, previous) => running.newRun({ archives, id: previous?.id, seed });
    const archives = workspace.archives(flags.output);
    let jobs = await batchJobs(workspace, entries, choices, newRun);
    if (flags["last-failed"]) jobs = lastFailed(jobs, archives, flags.shard !== undefined);
    const description = {
      source: filters.join(" ") || "all",
      layers: flags.layer.length > 0 ? flags.layer : undefined,
      layerGroups: groups.length > 0 ? groups : undefined,
      seed: flags.shuffle ? seed : undefined,
    };
    const options = { description, parallel, archives, failFast: flags.bail };
    const report = await workspace.sharingLogins(() => running.batch(jobs, options));
    const code = await running.finish(report);
    if (json) stdout.json(batchJson(report));
    return code;
  },
});
