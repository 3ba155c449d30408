/** `aat learn`: tries what no passing plan covers, and writes what worked into the project. */
import { modelSettings } from "../lib/assist/model/settings.ts";
import { modelAdviser } from "../lib/assist/values.ts";
import { dryRun, learn, type LearnResult, Runs, summaryLines, surveyOf } from "../lib/author/learn/mod.ts";
import { resolve } from "../lib/core/path.ts";
import { stderr, stdout } from "../lib/report/terminal/screen.ts";
import { Workspace } from "../lib/suites/graph/mod.ts";
import { confirmWrites, YES_FLAG } from "./frame/asking.ts";
import { defineCommand, flag } from "./frame/command.ts";
import { showWarnings } from "./frame/dispatch.ts";
import { ARCHIVE_FLAGS, archivesOf, jsonProblem, OUTPUT_FLAGS, VAR_FLAG, varsOf } from "./frame/project.ts";

function show(result: LearnResult, asJson: boolean): void {
  if (asJson) stdout.json(result);
  else stdout.line(...summaryLines(result, stdout));
}

/** On a terminal one line is redrawn. In a log each stage gets a line. */
function progress(runs: Runs): (stage: string, subject: string) => void {
  let lastStage = "";
  return (stage, subject) => {
    if (stage !== lastStage && !stderr.isTerminal) stderr.line(`${stage}…`);
    lastStage = stage;
    stderr.status(() => `${stage}: ${runs.requests} requests, ${subject}`);
  };
}

export default defineCommand({
  details: "Exits 0 if the project's plans now pass, 1 if one of yours fails or something may remain on the server, " +
    "2 if it could not be carried out, and 130 if interrupted.",
  flags: {
    ...ARCHIVE_FLAGS,
    env: flag.text("NAME", "the environment, from a multi-environment file"),
    "base-url": flag.text("URL", "the base URL, in place of the environment's (default: AAT_BASE_URL)"),
    ...VAR_FLAG,
    "max-requests": flag.integer("start nothing new after N requests; cleanup is still sent", 1),
    seed: flag.integer("the order of blind guesses", 1, 1),
    allow: flag.commaList("NODE", "also try these operations, which are left out by default"),
    "dry-run": flag.boolean("list what would be tried and left out; send and write nothing"),
    ...YES_FLAG,
    json: OUTPUT_FLAGS.json,
  },
  onProblem: jsonProblem(),
  async run({ flags, interrupt }) {
    const { manifest, env, seed } = flags;
    const baseUrl = flags["base-url"] ?? (Deno.env.get("AAT_BASE_URL") || undefined);
    const open = () =>
      new Workspace({ manifest, env, baseUrl, vars: varsOf(flags), oasValidate: "auto", fuzz: false }, {
        warn: showWarnings,
      });
    const workspace = open();
    workspace.requireKnownVars([]);
    const survey = await surveyOf(workspace, flags.allow);
    if (flags["dry-run"]) {
      show(dryRun(survey), flags.json);
      return 0;
    }
    confirmWrites(workspace, "learn", flags.yes);
    const signal = interrupt();
    const model = modelSettings(workspace.target.environment.llm);
    const adviser = model && modelAdviser(model, signal, showWarnings);
    const runs = new Runs({ archives: resolve(archivesOf(flags)), signal, seed, maxRequests: flags["max-requests"] });
    const result = await learn(survey, runs, { open, adviser, onProgress: progress(runs) }).finally(() =>
      stderr.status()
    );
    show(result, flags.json);
    if (signal.aborted) return 130;
    return result.failing.length + result.problems.length > 0 ? 1 : 0;
  },
});
