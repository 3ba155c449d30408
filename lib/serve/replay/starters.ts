/** For each language that can be replayed, how a stored run is started again from today's files. */
import { type Diagnostic, type Problem, problem } from "../../core/diagnostic.ts";
import { kindOf, readSource } from "../../core/files.ts";
import { displayPath, resolve } from "../../core/path.ts";
import { prepareFuzzing } from "../../explore/fuzz/mod.ts";
import type { StoredRun } from "../../run/archive/read.ts";
import type { Language } from "../../run/outcome.ts";
import type { Run, RunReport } from "../../run/run.ts";
import type { Settings } from "../../suites/graph/project/mod.ts";

/** What the command line says of where today's files are. */
export interface Today {
  manifest?: string;
  file?: string;
  /** Takes the warnings of today's files. */
  warn(warnings: readonly Diagnostic[]): void;
}

/** `file` is the plan, document or suite that the run was made from. */
type Starter = (stored: StoredRun & { file: string }, today: Today, newRun: () => Run) => Promise<RunReport>;

function existing(file: string): string {
  if (kindOf(file) === "file") return resolve(file);
  throw problem("no-file", `the run was made from ${displayPath(file)}, which is not there`, {
    advice: "name today's copy with --file, or its project with --manifest",
  });
}

/** The nearest project that has the plan, else the one that the run used. */
const aat: Starter = async ({ metadata, file: recordedFile }, today, newRun) => {
  const { Workspace } = await import("../../suites/graph/mod.ts");
  const { relocate } = await import("../../suites/graph/project/mod.ts");
  const recorded = { settings: metadata.invocation as Settings, file: recordedFile };
  const moved = recorded.settings.noProject ? recorded : relocate(recorded.settings, recorded.file, today.manifest);
  const { settings, file } = today.manifest || today.file || kindOf(moved.file) ? moved : recorded;
  const source = readSource(existing(today.file ?? file));
  // A replay keeps no files, so it saves no fuzz findings either.
  const fuzz = settings.fuzz && { ...settings.fuzz, save: undefined };
  const workspace = new Workspace({ ...settings, fuzz, retries: 0 }, {
    warn: today.warn,
    prepareFuzzing,
    runsPlans: true,
  });
  return (await workspace.run(workspace.planFrom(metadata.planName, source), newRun)).report;
};

const arazzo: Starter = async ({ metadata, result, file }, today, newRun) => {
  const { loadDescription, runWorkflow, Sources } = await import("../../suites/arazzo/mod.ts");
  const { servers, provided, ...options } = metadata.invocation as {
    servers?: Record<string, string>;
    provided?: string[];
  };
  const description = await loadDescription(existing(today.file ?? file));
  const execution = { ...options, oasValidate: metadata.oasValidation === "strict" };
  const sources = new Sources({ servers, provided });
  return (await runWorkflow(newRun(), description, metadata.planName, result.inputs ?? {}, execution, sources)).report;
};

const spectest: Starter = async ({ metadata, file }, today, newRun) => {
  const { readSuite } = await import("../../suites/spectest/format.ts");
  const { runScenario } = await import("../../suites/spectest/scenario.ts");
  const suite = readSuite(readSource(existing(today.file ?? file)));
  const scenario = suite.scenarios.find(({ id }) => id === metadata.planName);
  if (!scenario) throw problem("unknown-scenario", `the suite no longer has the scenario "${metadata.planName}"`);
  const { targets } = metadata.invocation as { targets: Record<string, string> };
  return await runScenario(suite, scenario, targets, newRun);
};

const STARTERS: Partial<Record<Language, Starter>> = { aat, arazzo, spectest };

export function startAgain(stored: StoredRun, today: Today, newRun: () => Run): Promise<RunReport> {
  const { language, invocation, file, runId } = stored.metadata;
  const starter = STARTERS[language];
  const refusal = (why: string): Problem => problem("not-replayable", `${runId} cannot be replayed: ${why}`);
  if (!starter) throw refusal(`only ${Object.keys(STARTERS).join(", ")} runs can be, and this is a run of ${language}`);
  if (stored.unfinished || stored.result.outcome === "aborted") throw refusal("it did not run to its end");
  if (!invocation || !file) throw refusal("its archive does not say how it was started");
  return starter({ ...stored, file }, today, newRun);
}
