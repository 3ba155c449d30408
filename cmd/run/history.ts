import type { Diagnostic } from "../../lib/core/diagnostic.ts";
import { formatDuration } from "../../lib/core/duration.ts";
import { displayPath, resolve } from "../../lib/core/path.ts";
import { counted } from "../../lib/core/text.ts";
import { columns, stdout } from "../../lib/report/terminal/screen.ts";
import { pinDurations } from "../../lib/run/batch/durations.ts";
import { DEFAULT_RETENTION, History } from "../../lib/run/batch/history.ts";
import { latestTrends, overviewOf, type TestOverview } from "../../lib/run/batch/overview.ts";
import { defineCommand, flag } from "../frame/command.ts";
import { showWarnings } from "../frame/dispatch.ts";
import { jsonProblem, OUTPUT_FLAGS } from "../frame/project.ts";

const HEADING = ["TEST", "MEDIAN", "PASSED", "FAILED", "OTHER", "LATEST", ""];

function rowOf({ id, median_ms, latest, flake }: TestOverview): string[] {
  const { observations, passed, test_failed, flaky } = flake;
  const time = median_ms === undefined ? "-" : formatDuration(median_ms);
  const cells = [id, time, passed, test_failed, observations - passed - test_failed, latest?.replace("_", " ") ?? "-"];
  return [...cells.map((cell) => stdout.paint(String(cell))), flaky ? stdout.paint("flaky", "yellow") : ""];
}

export default defineCommand({
  details: "The counts are of each test's last 20 runs since its file changed.",
  args: [{ name: "folder", doc: "what a batch was given as --history" }],
  flags: {
    pin: flag.boolean("write the durations to a file for --balance, and print only its path"),
    json: OUTPUT_FLAGS.json,
  },
  onProblem: jsonProblem(),

  run({ args: [folder], flags }) {
    const warnings: Diagnostic[] = [];
    const { runs } = new History(resolve(folder), DEFAULT_RETENTION, warnings);
    showWarnings(warnings);
    const trends = latestTrends(runs);
    const tests = trends ? overviewOf(trends) : [];
    const pinned = flags.pin ? displayPath(pinDurations(resolve(folder), trends?.durations() ?? new Map())) : undefined;
    if (flags.json) stdout.json({ runs: runs.length, pinned, tests });
    else if (pinned) stdout.line(stdout.paint(pinned));
    else {
      const heading = HEADING.map((cell) => stdout.paint(cell, "dim"));
      const table = tests.length > 0 ? columns([heading, ...tests.map(rowOf)]) : [];
      stdout.line(...table, stdout.paint(`${counted(runs.length, "batch", "batches")} in ${folder}`, "dim"));
    }
    return 0;
  },
});
