/** Writes a finding as a plan that fails until the API is fixed. */
import { shortDigest } from "../../core/digest.ts";
import { kindOf, readSource, writeAtomically } from "../../core/files.ts";
import { displayPath, join } from "../../core/path.ts";
import { planYaml } from "../../suites/graph/check/mod.ts";
import { idOf } from "../../suites/graph/engine.ts";
import { FAILING_FINDINGS, type FuzzBlock } from "../../suites/graph/project/mod.ts";
import { describeChanges, toPinned } from "./case.ts";
import type { Found, Trial } from "./trial.ts";

/** The plan's text under a first line that holds its checksum, so that an edit can be noticed. */
function sealed(yaml: string, writer: string): string {
  const checksum = shortDigest(yaml);
  return `# Written by ${writer}, which replaces it unless it has been edited (${checksum}).\n${yaml}`;
}

function mayReplace(path: string, writer: string): boolean {
  const kind = kindOf(path);
  if (kind !== "file") return kind === undefined;
  const { text } = readSource(path);
  return text === sealed(text.slice(text.indexOf("\n") + 1), writer);
}

/** Writes `name.yaml`, or `name--2.yaml` and so on when that is a user's file. Gives the path, for display. */
export function writeSealed(folder: string, wanted: string, yaml: string, writer: string): string {
  const name = wanted.replace(/[^\p{L}\p{N}_.+-]/gu, "-").replace(/^\./, "-");
  let path = join(folder, `${name}.yaml`);
  for (let number = 2; !mayReplace(path, writer); number++) path = join(folder, `${name}--${number}.yaml`);
  writeAtomically(path, sealed(yaml, writer));
  return displayPath(path);
}

/** Gives the path that it wrote. */
export function savePlan(
  folder: string,
  { flow: { plan, run }, target: { step, block } }: Trial,
  found: Found,
): string {
  const { fuzzCase, finding, judgedAs, got } = found;
  const { name, layers, loaded } = plan;
  const pinned = { ...toPinned(fuzzCase), mode: judgedAs, found: run.redactor.text(`${finding} (${got})`) };
  const fail = [...new Set([...block.fail ?? FAILING_FINDINGS, finding])];
  const fuzz: FuzzBlock = { scope: block.scope, accept: block.accept, fail, pinned: [pinned] };
  const steps = loaded.execution.steps?.map((one, index) => ({
    ...one,
    fuzz: idOf(one, index) === step.id ? fuzz : undefined,
  }));
  const origin = `${name}${layers.length > 0 ? ` with the layers ${layers.join(", ")}` : ""}, seed ${run.seed}`;
  const description = `${step.id} gave ${finding} for ${describeChanges(fuzzCase.changes)} (fuzzed from ${origin})`;
  const yaml = planYaml({
    ...loaded,
    intent: { ...loaded.intent, description },
    execution: { ...loaded.execution, steps },
  });

  const parts = [name, layers.join("+"), step.id, fuzzCase.id].filter(Boolean);
  return writeSealed(folder, parts.join("--"), yaml, "--fuzz-save");
}
