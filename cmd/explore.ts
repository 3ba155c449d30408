import { parseDuration } from "../lib/core/duration.ts";
import { resolve } from "../lib/core/path.ts";
import { explore, prepareExploring } from "../lib/explore/sequences/mod.ts";
import { exploreJson } from "../lib/report/json.ts";
import { exploreLines } from "../lib/report/terminal/explore.ts";
import { stdout } from "../lib/report/terminal/screen.ts";
import type { Listener } from "../lib/run/events.ts";
import { confirmWrites, YES_FLAG } from "./frame/asking.ts";
import { defineCommand, flag, usageProblem } from "./frame/command.ts";
import { jsonProblem, OUTPUT_FLAGS } from "./frame/project.ts";
import { Running, RUNNING_FLAGS } from "./frame/running.ts";
import { openProject, OPERATION_FLAGS, OPERATIONS_ARGUMENT, selectionOf, TARGET_FLAGS } from "./run/operations.ts";

const USUAL_REQUESTS = 2000;

function milliseconds(name: string, text: string): number {
  const ms = parseDuration(text);
  if (ms === undefined) throw usageProblem(`--${name} takes a duration, such as 90s or 500ms, not "${text}"`);
  return ms;
}

export default defineCommand({
  details: "Exits 0 with no finding, 1 with any, 2 if it could not get far enough to tell, and 130 if interrupted.",
  args: [OPERATIONS_ARGUMENT],
  flags: {
    "max-requests": flag.integer(
      `the most requests, cleanup included (default: ${USUAL_REQUESTS}, unless --duration)`,
      1,
    ),
    duration: flag.text("TIME", "stop after this long, such as 5m"),
    stranger: flag.text("IDENTITY", "an identity that must not reach what the main one makes"),
    save: flag.text("DIR", "write each finding as a plan"),
    settle: flag.text("TIME", "how long a read may trail a write", "3s"),
    ...OPERATION_FLAGS,
    ...TARGET_FLAGS,
    ...YES_FLAG,
    ...OUTPUT_FLAGS,
    ...RUNNING_FLAGS,
  },
  onProblem: jsonProblem((error) => ({ outcome: "error", error })),

  async run({ args, flags, interrupt }) {
    const { json, quiet, duration, stranger, seed } = flags;
    const options = {
      ...selectionOf(args, flags),
      maxRequests: flags["max-requests"] ?? (duration ? undefined : USUAL_REQUESTS),
      durationMs: duration === undefined ? undefined : milliseconds("duration", duration),
      settleMs: milliseconds("settle", flags.settle),
      save: flags.save && resolve(flags.save),
      stranger,
    };
    const workspace = openProject(flags);
    const map = await prepareExploring(workspace, options);
    confirmWrites(workspace, "explore", flags.yes);
    const running = new Running({ flags, signal: interrupt() });
    const showProgress: Listener = (event) => {
      if (event.type === "progress" && !json && !quiet) stdout.status(() => `exploring: ${event.message}`);
    };
    const archives = workspace.archives(flags.output);
    const { report, summary } = await workspace.sharingLogins(() =>
      explore(workspace, map, options, (more) => running.newRun({ ...more, archives, seed, listeners: [showProgress] }))
    );
    stdout.status();
    if (json) stdout.json(exploreJson(report, summary));
    else stdout.line(...exploreLines(report, summary, stdout, quiet));
    return await running.finish(report);
  },
});
