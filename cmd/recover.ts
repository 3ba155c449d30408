import { diagnosticsText } from "../lib/core/place.ts";
import { recoveryLines, recoverySummary } from "../lib/report/terminal/recovery.ts";
import { sideChannel } from "../lib/report/terminal/run.ts";
import { stdout } from "../lib/report/terminal/screen.ts";
import { isLeft, type Recovery } from "../lib/run/recovery.ts";
import { recoverRuns } from "../lib/suites/graph/mod.ts";
import { defineCommand, flag, usageProblem } from "./frame/command.ts";
import { showProblem } from "./frame/dispatch.ts";
import { ARCHIVE_FLAGS, archivesOf, jsonProblem, OUTPUT_FLAGS } from "./frame/project.ts";

const FLAGS = {
  "dry-run": flag.boolean("only list what is owed"),
  force: flag.boolean("also resend a cleanup that was in flight, and may take effect twice"),
  forget: flag.boolean("send nothing, and drop the named runs' journals"),
  var: flag.pairs("NAME=VALUE", "give again a var that held a credential"),
  override: flag.pairs("NODE=URL", "give again an override that held a credential"),
  input: flag.pairs("NAME=VALUE", "give a cleanup input that was a credential"),
  json: OUTPUT_FLAGS.json,
  ...ARCHIVE_FLAGS,
};

export default defineCommand({
  details:
    "Safe to repeat. Exits 0 if nothing is left, 1 if something is or may be, and 2 if a run could not be recovered.",
  args: [{ name: "run", doc: "run ids (default: all but checkpoints)", optional: true, variadic: true }],
  flags: FLAGS,
  onProblem: jsonProblem(),
  async run({ args, flags, interrupt }) {
    if (flags.forget && (args.length === 0 || flags["dry-run"])) {
      throw usageProblem("--forget takes run ids, and no --dry-run");
    }
    const { force, forget, manifest, "dry-run": dryRun } = flags;
    const signal = interrupt();
    const given = {
      vars: Object.fromEntries(flags.var),
      inputs: Object.fromEntries(flags.input),
      overrides: flags.override,
    };
    const options = { ...given, manifest, force, forget, dryRun, signal, listeners: [sideChannel] };
    const recoveries: Recovery[] = [];
    for await (const recovery of recoverRuns(archivesOf(flags), args, options)) {
      recoveries.push(recovery);
      if (flags.json) continue;
      if (recovery.problem) showProblem(recovery.problem);
      stdout.line(...recoveryLines(recovery, stdout));
    }
    const runs = recoveries.map(({ problem, ...rest }) => ({
      ...rest,
      error: problem && diagnosticsText(problem.diagnostics),
    }));
    const summary = recoverySummary(recoveries, dryRun);
    if (flags.json) stdout.json({ version: 1, dry_run: dryRun, runs });
    else if (summary) stdout.line(summary);
    if (signal.aborted) return 130;
    if (recoveries.some(({ state }) => state === "error")) return 2;
    return recoveries.some(({ state, items }) => state === "checkpoint" || items.some(isLeft)) ? 1 : 0;
  },
});
