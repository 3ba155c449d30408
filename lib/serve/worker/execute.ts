/** Runs one job's scenarios, as `aat acl run` would, and lists what they leave. */
import { digestOf, digestOfFile } from "../../core/digest.ts";
import { makeFolder, readSource, writeAtomically } from "../../core/files.ts";
import { limit, overLimit } from "../../core/limits.ts";
import { extname, join } from "../../core/path.ts";
import { utf8 } from "../../core/text.ts";
import { exportRecord, filesUnder } from "../../run/archive/bundle.ts";
import type { BatchRow } from "../../run/archive/rows.ts";
import { runBatch } from "../../run/batch/schedule.ts";
import { Run } from "../../run/run.ts";
import { ScenarioTests, type SuiteResult } from "../../suites/acl/execute/batch.ts";
import { countStatuses } from "../../suites/acl/execute/results.ts";
import type { ScenarioOptions } from "../../suites/acl/execute/scenario.ts";
import { archivePathOf, type RemoteArtifact } from "../../suites/acl/remote/artifacts.ts";
import { type JobResult, REPORT_TYPE, type Submission, type WorkerLimits } from "../../suites/acl/remote/jobs.ts";
import { checkBound } from "../../suites/acl/remote/limits.ts";
import { readSuite } from "../../suites/acl/suite/read.ts";
import { confined } from "../confine.ts";
import { checkScenario, type Fence } from "./fence.ts";
import { jobProblem } from "./refusal.ts";
import { type JobPlaces, removeAll } from "./store.ts";

/** What the worker's flags fix for every job. */
export interface Profile {
  options: Omit<ScenarioOptions, "evidence">;
  fence: Fence;
}

/** A job once its files are on disk. */
export type Task = Omit<Submission, "input"> & { manifest: string };

export interface Executed {
  result: JobResult;
  artifacts: RemoteArtifact[];
}

const MEDIA_TYPES: Record<string, string> = {
  ".aar": "application/zip",
  ".har": "application/json",
  ".json": "application/json",
  ".png": "image/png",
  ".txt": "text/plain",
  ".webm": "video/webm",
};

async function runScenarios(task: Task, places: JobPlaces, { options, fence }: Profile, signal: AbortSignal) {
  // The path stays relative, so that a failure points at the file as the coordinator's user knows it.
  const suite = readSuite({ ...readSource(task.manifest), path: task.manifest });
  const chosen = new Set(task.scenario_ids);
  const stray = suite.scenarios.find(({ id, surface }) => chosen.has(id) && !task.required_surfaces.includes(surface));
  if (stray) throw jobProblem("surface_mismatch", `${stray.id} needs ${stray.surface}, which the job does not require`);
  const tests = new ScenarioTests(suite, {
    ...options,
    only: task.scenario_ids,
    setups: new Map(),
    evidence: places.evidence,
    admit: (scenario) => checkScenario(scenario, fence, places.input),
  });
  const jobs = tests.jobs(() => new Run({ archives: places.archives, signal }));
  const description = { source: suite.name };
  const { batch, faults } = await runBatch(jobs, { description, parallel: task.max_parallel_scenarios, signal });
  if (faults.length > 0) throw faults[0];
  return { rows: batch.runs, report: { ...tests.result(batch.runs), run_id: `remote-${task.job_id}` } };
}

/** Each scenario's archive becomes one file of evidence, from which the coordinator makes an ordinary batch. */
async function listEvidence(rows: readonly BatchRow[], { archives, evidence }: JobPlaces): Promise<RemoteArtifact[]> {
  if (filesUnder(evidence).length > limit("WORKER_EVIDENCE_FILES")) throw overLimit("WORKER_EVIDENCE_FILES", "the job");
  makeFolder(evidence);
  for (const { planName, runId } of rows) {
    if (!runId) continue;
    const packed = exportRecord({ kind: "run", path: join(archives, runId) });
    await Deno.writeFile(join(evidence, archivePathOf(planName)), packed, { createNew: true });
  }
  removeAll(archives);
  const artifacts: RemoteArtifact[] = [];
  for (const path of filesUnder(evidence)) {
    const file = join(evidence, path);
    const media_type = MEDIA_TYPES[extname(path)] ?? "application/octet-stream";
    artifacts.push({
      kind: "evidence",
      path,
      sha256: await digestOfFile(file),
      bytes: Deno.statSync(file).size,
      media_type,
    });
  }
  return artifacts;
}

function saveReport(report: SuiteResult, places: JobPlaces, limits: WorkerLimits): JobResult {
  const bytes = utf8(JSON.stringify(report));
  checkBound(limits, "max_report_bytes", bytes.length, "the report");
  writeAtomically(places.report, bytes);
  const { run_id, suite, status, scenarios } = report;
  const saved = { sha256: digestOf(bytes), bytes: bytes.length, media_type: REPORT_TYPE };
  return { run_id, suite, status, scenarios: countStatuses(scenarios), report: saved };
}

/** A worker runs one job at a time, so the job's input can be the working directory of the whole process. */
export async function execute(
  task: Task,
  places: JobPlaces,
  { profile, limits, signal }: { profile: Profile; limits: WorkerLimits; signal: AbortSignal },
): Promise<Executed> {
  const home = Deno.cwd();
  Deno.chdir(places.input);
  const { rows, report } = await confined([places.payload], () => runScenarios(task, places, profile, signal))
    .finally(() => Deno.chdir(home));
  const result = saveReport(report, places, limits);
  const evidence = await listEvidence(rows, places);
  return { result, artifacts: [{ kind: "report", path: null, ...result.report }, ...evidence] };
}
