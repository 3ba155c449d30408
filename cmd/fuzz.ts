import { join } from "../lib/core/path.ts";
import { writeFuzzPlans } from "../lib/explore/unplanned.ts";
import { batchErrorJson, batchJson } from "../lib/report/json.ts";
import { stdout } from "../lib/report/terminal/screen.ts";
import { batchJobs, type NewJobRun } from "../lib/suites/graph/mod.ts";
import { DEFAULT_ARCHIVES } from "../lib/suites/graph/project/mod.ts";
import { confirmWrites, YES_FLAG } from "./frame/asking.ts";
import { defineCommand } from "./frame/command.ts";
import { jsonProblem, OUTPUT_FLAGS } from "./frame/project.ts";
import { Running, RUNNING_FLAGS } from "./frame/running.ts";
import { FUZZ_FLAGS } from "./run/fuzz.ts";
import { openProject, OPERATION_FLAGS, OPERATIONS_ARGUMENT, selectionOf, TARGET_FLAGS } from "./run/operations.ts";

export default defineCommand({
  details: "Writes a plan for each operation beside the archives, and runs them as a batch.",
  args: [OPERATIONS_ARGUMENT],
  flags: {
    "fuzz-cases": FUZZ_FLAGS["fuzz-cases"],
    "fuzz-fail": FUZZ_FLAGS["fuzz-fail"],
    "fuzz-shrink": FUZZ_FLAGS["fuzz-shrink"],
    "fuzz-save": FUZZ_FLAGS["fuzz-save"],
    ...OPERATION_FLAGS,
    ...TARGET_FLAGS,
    ...YES_FLAG,
    ...OUTPUT_FLAGS,
    ...RUNNING_FLAGS,
  },
  onProblem: jsonProblem(batchErrorJson),

  async run({ args, flags, interrupt }) {
    const { json, quiet, seed } = flags;
    const workspace = openProject({ ...flags, "fuzz-cases": undefined });
    const archives = workspace.archives(flags.output) ?? DEFAULT_ARCHIVES;
    const entries = await writeFuzzPlans(
      workspace,
      selectionOf(args, flags),
      join(archives, ".fuzz"),
      flags["fuzz-cases"],
    );
    confirmWrites(workspace, "fuzz", flags.yes);
    const running = new Running({ flags, signal: interrupt(), screen: json ? undefined : stdout, quiet });
    const newRun: NewJobRun = (folder, previous) => running.newRun({ archives: folder, id: previous?.id, seed });
    const jobs = await batchJobs(workspace, entries, { groups: [], dedup: false }, newRun);
    const report = await workspace.sharingLogins(() =>
      running.batch(jobs, { description: { source: "fuzz" }, archives })
    );
    const code = await running.finish(report);
    if (json) stdout.json(batchJson(report));
    return code;
  },
});
