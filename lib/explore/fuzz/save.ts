/** Writes a finding as a plan that fails until the API is fixed. */
import { writeAtomically } from "../../core/files.ts";
import { displayPath, join } from "../../core/path.ts";
import { idOf } from "../../suites/graph/engine.ts";
import { planYaml } from "../../suites/graph/check/mod.ts";
import { FAILING_FINDINGS, type FindingName, type FuzzBlock, type FuzzMode } from "../../suites/graph/project/mod.ts";
import { describeChanges, toPinned } from "./case.ts";
import type { CaseResult, Trial } from "./trial.ts";

/** Gives the path that it wrote. */
export function savePlan(
  folder: string,
  { flow: { plan, run }, target: { step, block } }: Trial,
  { fuzzCase, record, got }: CaseResult,
): string {
  const { name, layers, loaded } = plan;
  const finding = record.fuzz.finding as FindingName;
  const pinned = {
    ...toPinned(fuzzCase),
    mode: (record.fuzz.judgedAs ?? fuzzCase.mode) as FuzzMode,
    found: run.redactor.text(`${finding} (${got})`),
  };
  const fail = [...new Set([...block.fail ?? FAILING_FINDINGS, finding])];
  const fuzz: FuzzBlock = { scope: block.scope, accept: block.accept, fail, pinned: [pinned] };
  const steps = loaded.execution.steps!.map((one, index) => ({
    ...one,
    fuzz: idOf(one, index) === step.id ? fuzz : undefined,
  }));
  const origin = `${name}${layers.length > 0 ? ` with the layers ${layers.join(", ")}` : ""}, seed ${run.seed}`;
  const intent = {
    ...loaded.intent,
    description: `${step.id} gave ${finding} for ${describeChanges(fuzzCase.changes)} (fuzzed from ${origin})`,
  };
  const parts = [name, layers.join("+"), step.id, fuzzCase.id].filter(Boolean);
  const path = join(
    folder,
    `${parts.map((part) => part.replace(/[^\p{L}\p{N}_.+-]/gu, "-")).join("--").replace(/^\./, "-")}.yaml`,
  );
  writeAtomically(path, planYaml({ ...loaded, intent, execution: { ...loaded.execution, steps } }));
  return displayPath(path);
}
