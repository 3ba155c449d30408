import { replayLines } from "../../lib/report/diff/replay.ts";
import { stdout } from "../../lib/report/terminal/screen.ts";
import { openRecord, openWhole } from "../../lib/run/archive/open.ts";
import { readBatch } from "../../lib/run/archive/batch.ts";
import { rowLabel } from "../../lib/run/archive/rows.ts";
import { ReplaySession } from "../../lib/serve/replay/session.ts";
import { defineCommand, flag, usageProblem } from "../frame/command.ts";
import { showWarnings } from "../frame/dispatch.ts";
import { ARCHIVE_FLAGS, archivesOf, jsonProblem, OUTPUT_FLAGS, RECORD_ARGUMENT } from "../frame/project.ts";
import { Running, RUNNING_FLAGS } from "../frame/running.ts";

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
    const { file, manifest, json, quiet } = flags;
    const { kind, path } = await (file ? openRecord : openWhole)(reference, () => archivesOf(flags));
    if (kind === "batch" && file) throw usageProblem("--file is for one run, not a batch");
    const running = new Running({ flags, signal: interrupt(), screen: json ? undefined : stdout, quiet });
    const session = new ReplaySession({ file, manifest, warn: showWarnings }, (options) => running.newRun(options));
    const batch = kind === "batch" ? readBatch(path) : undefined;
    const report = batch
      ? await running.batch(session.jobsOf(batch, path), { description: { source: batch.metadata.source } })
      : await session.replay(path);
    const code = await running.finish(report);
    const { outcome } = "batch" in report ? report.batch.result : report.result;
    const unplayed = "batch" in report ? report.batch.runs.filter(({ runId }) => !runId) : [];
    const errors = unplayed.map((row) => ({ plan: rowLabel(row), outcome: row.outcome, error: row.error }));
    if (json) stdout.json({ version: 1, outcome, runs: [...session.replays, ...errors] });
    else stdout.line(...replayLines(session.replays, kind === "batch", stdout));
    return code;
  },
});
