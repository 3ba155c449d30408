/** Draws a distributed run: its plan, each shard as it ends, and the totals. */
import { formatDuration } from "../../../lib/core/duration.ts";
import { displayPath, join } from "../../../lib/core/path.ts";
import { counted, listedUpTo } from "../../../lib/core/text.ts";
import { blamedSteps } from "../../../lib/report/blame.ts";
import { recapLines, rowLine, totalsLine } from "../../../lib/report/terminal/batch.ts";
import { indented } from "../../../lib/report/terminal/draw.ts";
import { drawStep } from "../../../lib/report/terminal/run.ts";
import { columns, stdout } from "../../../lib/report/terminal/screen.ts";
import { openRun } from "../../../lib/run/archive/read.ts";
import type { BatchRow } from "../../../lib/run/archive/rows.ts";
import { type Plan, RUN_CODES } from "../../../lib/suites/acl/distributed/formats.ts";
import type { DistributedReport, ShardEnding } from "../../../lib/suites/acl/distributed/run.ts";

function failedSteps({ runId, outcome }: BatchRow, directory: string): string[] {
  if (!runId || outcome === "passed") return [];
  const folder = join(directory, runId);
  return [...blamedSteps(openRun(folder))].flatMap((step) => drawStep(step.load(), stdout, "", folder));
}

/** Gives what to call as each shard ends. */
export function showStart({ shards }: Plan): (ending: ShardEnding) => void {
  const total = shards.reduce((sum, shard) => sum + shard.scenario_ids.length, 0);
  const rows = shards.map(({ worker_instance, scenario_ids, required_surfaces }) =>
    [worker_instance, counted(scenario_ids.length, "scenario"), required_surfaces.join(", ")]
      .map((cell) => stdout.paint(cell, "dim"))
  );
  const heading = `Running ${counted(total, "scenario")} on ${counted(shards.length, "worker")}`;
  stdout.line(stdout.paint(heading, "dim"), ...columns(rows, "  "), "");
  let ended = 0;
  stdout.status(() => `${ended}/${shards.length} workers done`);
  return ({ shard, rows, directory }) => {
    ended++;
    const lines = rows.flatMap((row) => [rowLine(row, stdout, true), ...failedSteps(row, directory)]);
    stdout.line(stdout.paint(shard.worker_instance, "bold"), ...indented(lines, 2), "");
  };
}

export function showEnd({ batch, analysis, directory }: DistributedReport): void {
  const issues = analysis.shard_issues.map(({ worker_instance, code, message }) =>
    stdout.paint(`${code}: worker "${worker_instance}": ${message}`, "red")
  );
  const { status, scenarios } = analysis;
  const blamed = scenarios.filter(({ outcome }) => outcome !== "passed" && outcome !== "test_failed").map(({ id }) =>
    id
  );
  const why = `Exit code ${RUN_CODES[status]}: what stopped ${listedUpTo(blamed, 5)} was not a failed expectation`;
  stdout.status();
  stdout.line(
    ...recapLines(batch, stdout),
    ...issues,
    totalsLine(batch, stdout) + stdout.paint(` (${formatDuration(batch.result.totalDurationMs)})`, "dim"),
    ...status === "infrastructure_failed" ? [stdout.paint(why, "red")] : [],
    stdout.paint(`Archive: ${displayPath(directory)}`),
  );
}
