import { join } from "../../lib/core/path.ts";
import { counted } from "../../lib/core/text.ts";
import { type RequestDiff, requestDiff, requestDiffLines } from "../../lib/report/diff/replay.ts";
import { stdout } from "../../lib/report/terminal/screen.ts";
import { openRun } from "../../lib/run/archive/read.ts";
import { readBatch, rowLabel } from "../../lib/run/archive/batch.ts";
import { replayOf } from "../../lib/run/replay.ts";
import type { RunReport } from "../../lib/run/run.ts";
import { defineCommand, flag, usageProblem } from "../frame/command.ts";
import { ARCHIVE_FLAGS, archivesOf, jsonProblem, OUTPUT_FLAGS } from "../frame/project.ts";
import { openRecord, RECORD_ARGUMENT } from "../frame/records.ts";
import { Running, RUNNING_FLAGS } from "../frame/running.ts";
import { startAgain } from "./replayers.ts";

interface Replayed {
  run: string;
  plan: string;
  outcome: string;
  recorded_outcome: string;
  error?: string;
  matched_requests: number;
  differences: RequestDiff[];
}

function show(replays: readonly Replayed[], isBatch: boolean): void {
  for (const { plan, differences } of replays) {
    if (isBatch && differences.length > 0) stdout.line("", stdout.paint(`${plan}:`, "bold"));
    for (const difference of differences) stdout.line("", ...requestDiffLines(difference, stdout));
  }
  const matched = replays.reduce((sum, one) => sum + one.matched_requests, 0);
  const differing = replays.flatMap(({ differences }) => differences).length;
  const summary = `Replay: ${counted(matched, "request")} as recorded${differing ? `, ${differing} not` : ""}`;
  stdout.line(...differing ? [""] : [], stdout.paint(summary, differing ? "red" : "dim"));
}

export default defineCommand({
  details:
    "Nothing is sent, no credential is read, and no archive is kept. Exits 1 if a request differs or a check fails.",
  args: [RECORD_ARGUMENT],
  flags: {
    file: flag.text("FILE", "today's plan or document, if it has moved"),
    ...OUTPUT_FLAGS,
    ...ARCHIVE_FLAGS,
    ...RUNNING_FLAGS,
  },
  onProblem: jsonProblem((error) => ({ outcome: "error", error })),
  async run({ args: [reference], flags, interrupt }) {
    const { kind, path } = await openRecord(reference, () => archivesOf(flags));
    if (kind === "batch" && flags.file) throw usageProblem("--file is for one run, not a batch");
    const running = new Running({
      flags,
      signal: interrupt(),
      screen: flags.json ? undefined : stdout,
      quiet: flags.quiet,
    });
    const replays: Replayed[] = [];

    async function replay(location: string, label?: string): Promise<RunReport> {
      const stored = openRun(location);
      const { run, replayer } = replayOf(stored, (options) => running.newRun(options));
      const report = await startAgain(stored, flags, () => run);
      replays.push({
        run: stored.metadata.runId,
        plan: label ?? stored.metadata.planName,
        outcome: report.result.outcome,
        recorded_outcome: stored.result.outcome,
        error: report.result.error,
        matched_requests: replayer.matched,
        differences: replayer.divergences.map(requestDiff),
      });
      return report;
    }

    const batch = kind === "batch" ? readBatch(path) : undefined;
    const jobs = batch?.runs.filter(({ runId }) => runId).map((row) => ({
      planName: row.planName,
      layers: row.layers,
      permutation: row.permutation,
      run: () => replay(join(path, row.runId!), rowLabel(row)),
    }));
    if (jobs?.length === 0) throw usageProblem(`${reference} holds no run to replay`);
    const report = jobs
      ? await running.batch(jobs, { description: { source: batch!.metadata.source } })
      : await replay(path);
    const code = await running.finish(report);
    const { outcome } = "batch" in report ? report.batch.result : report.result;
    const unloaded = "batch" in report ? report.batch.runs.filter(({ runId }) => !runId) : [];
    const errors = unloaded.map((row) => ({ plan: rowLabel(row), outcome: row.outcome, error: row.error }));
    if (flags.json) stdout.json({ version: 1, outcome, runs: [...replays, ...errors] });
    else show(replays, kind === "batch");
    return code;
  },
});
