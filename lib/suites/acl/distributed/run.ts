/** Runs a plan's shards at once, and keeps the run both in its history and as an ordinary batch. */
import { makeFolder } from "../../../core/files.ts";
import { join } from "../../../core/path.ts";
import { VERSION } from "../../../core/version.ts";
import { type BatchRow, totalsOf } from "../../../run/archive/rows.ts";
import { BATCH_FILE, writeJsonFile } from "../../../run/archive/write.ts";
import { ProgressFile } from "../../../run/archive/progress.ts";
import { trendNotes } from "../../../run/batch/batch_history.ts";
import type { BatchReport } from "../../../run/batch/schedule.ts";
import { newId } from "../../../run/id.ts";
import { ARCHIVE_VERSION } from "../../../run/outcome.ts";
import { Judge } from "./analysis.ts";
import type { Observed } from "./collect.ts";
import type { Analysis, Shard, ShardIssue } from "./formats.ts";
import type { Planned } from "./plan.ts";
import { runShard } from "./shard.ts";

/**
 * Each job that is being sent holds its own copy of the files, so only about this many bytes of them go out at once.
 */
const SENDING_BYTES = 64 * 2 ** 20;

export interface ShardEnding {
  shard: Shard;
  rows: BatchRow[];
  issue?: ShardIssue;
  /** The batch's folder. */
  directory: string;
}

export interface DistributedOptions {
  /** The batch gets a folder of its own in here. */
  archives: string;
  interrupt: AbortSignal;
  onShardEnd?(ending: ShardEnding): void;
}

export interface DistributedReport extends BatchReport {
  directory: string;
  analysis: Analysis;
}

export async function runDistributed(planned: Planned, options: DistributedOptions): Promise<DistributedReport> {
  const { bundle, quarantine, history, assignments } = planned;
  const started = Date.now();
  const runId = newId("batch");
  const directory = join(options.archives, runId);
  const timestamp = new Date(started).toISOString();
  const metadata = {
    version: ARCHIVE_VERSION,
    batchId: runId,
    timestamp,
    toolVersion: VERSION,
    source: bundle.suite.name,
  };
  const ids = bundle.suite.scenarios.map(({ id }) => id);
  const positions = new Map(ids.map((id, position) => [id, position]));
  makeFolder(directory);
  const progress = new ProgressFile(directory, { metadata, tests: ids.map((planName) => ({ planName })) });
  const judge = new Judge(planned);
  const runs: BatchRow[] = [];

  function keep(observed: Observed): BatchRow {
    const { change, flake } = judge.scenario(observed);
    const row = { ...observed.row, quarantine: quarantine.of(observed.row), ...trendNotes(change, flake) };
    const test = positions.get(row.planName);
    if (test === undefined) throw new Error(`${row.planName} is not in the suite`);
    runs[test] = row;
    progress.note({ test, row });
    return row;
  }

  const atOnce = Math.ceil(SENDING_BYTES / bundle.files.reduce((sum, { bytes }) => sum + bytes.length, 0));
  const sent = assignments.map(() => Promise.withResolvers<void>());
  const shards = await Promise.all(assignments.map(async (assignment, at) => {
    if (at >= atOnce) await sent[at - atOnce].promise;
    const context = { bundle, runId, directory, interrupt: options.interrupt, onSent: sent[at].resolve };
    const result = await runShard(assignment, context).finally(context.onSent);
    const rows = result.observed.map(keep);
    options.onShardEnd?.({ shard: assignment.shard, rows, issue: result.issue, directory });
    return result;
  }));

  const analysis = judge.run(shards, runId, started);
  const batch = { metadata, runs, result: totalsOf(runs, analysis.finished_at_ms - started) };
  const faults: unknown[] = [];
  try {
    writeJsonFile(join(directory, BATCH_FILE), batch);
    progress.remove();
    history.add(analysis.history_record, analysis);
  } catch (thrown) {
    faults.push(thrown);
  }
  return { batch, directory, analysis, faults };
}
