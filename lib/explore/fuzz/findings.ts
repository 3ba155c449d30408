/** Groups a target's results into one finding per fault, and shrinks the smallest case of each. */
import { displayPath } from "../../core/path.ts";
import { counted, shellQuote } from "../../core/text.ts";
import { curlCommand } from "../../run/curl.ts";
import type { Finding } from "../../run/outcome.ts";
import { FAILING_FINDINGS, type Settings } from "../../suites/graph/project/mod.ts";
import { type Change, changeName, describeChanges } from "./case.ts";
import { shrink } from "./shrink.ts";
import { type Found, isFound, type Trial } from "./trial.ts";

function sizeOf({ fuzzCase: { changes } }: Found): number {
  return changes.length * 1e9 + JSON.stringify(changes.map(({ value }) => value)).length;
}

/** The groups in the order that they were first met, each with its smallest case first. */
export function groupResults(results: readonly Found[]): Found[][] {
  return [...Map.groupBy(results, ({ signature }) => signature).values()].map((group) =>
    group.toSorted((a, b) => sizeOf(a) - sizeOf(b))
  );
}

/** The simplest result with the same signature, and a few words on the search if there was one. */
export async function simplest(
  trial: Trial,
  lead: Found,
  budget: number,
): Promise<{ result: Found; note?: string }> {
  const { fuzzCase, finding, signature } = lead;
  // Whether an acceptance or a refusal is wrong depends on the very value, so only a pair can be narrowed there.
  const isAnyValueWrong = FAILING_FINDINGS.includes(finding);
  if (finding === "not-sent" || finding === "throttled" || fuzzCase.strategy === "pinned") {
    return { result: lead };
  }
  let result = lead;
  const shows = async (changes: Change[]): Promise<boolean> => {
    trial.flow.run.progress(`shrinking ${fuzzCase.id}`);
    const found = await trial.send(
      { ...fuzzCase, changes, mode: isAnyValueWrong ? "edge" : fuzzCase.mode },
      fuzzCase.id,
    );
    if (!isFound(found) || found.signature !== signature) return false;
    result = found;
    return true;
  };
  const isFreeForm = (change: Change): boolean => {
    const { kind } = trial.target.subject?.fields.find(({ name }) => name === changeName(change)) ?? {};
    return kind === "string" || kind === "list" || typeof change.value !== "string";
  };
  const { tries, cutShort } = await shrink(
    fuzzCase.changes,
    budget,
    shows,
    (change) => isAnyValueWrong && isFreeForm(change),
  );
  const effort = `${counted(tries, "try", "tries")}${cutShort ? ", the whole budget" : ""}`;
  return { result, note: result === lead ? undefined : `from ${describeChanges(fuzzCase.changes)} in ${effort}` };
}

/** The command line that sends a case again, under the same environment, layers and seed. */
function repeatCommand(
  { flow: { plan, project, run }, target: { step, block } }: Trial,
  settings: Settings,
  { fuzzCase }: Found,
): string {
  const { env, envConfig, overlay, vars = {}, overrides = [], layers = [], manifest, oasValidate } = settings;
  const paths = {
    manifest: manifest && displayPath(manifest) !== "aat-project.yaml" ? manifest : undefined,
    graph: settings.graph,
    templates: settings.templates,
    domain: settings.domain,
    "env-config": envConfig,
    data: settings.data,
    overlay,
  };
  const selection = fuzzCase.strategy === "pinned"
    ? {}
    : { fuzz: step.id, "fuzz-case": fuzzCase.id, "fuzz-input": block.inputs?.join(",") };
  const flags = [
    ...Object.entries({
      ...selection,
      "fuzz-scope": block.scope,
      "fuzz-fail": block.fail?.join(","),
      seed: String(run.seed),
      "oas-validate": oasValidate,
      "base-url": settings.baseUrl,
      row: plan.row?.name,
    }),
    ...Object.entries(paths).map(([name, path]) => [name, path && displayPath(path)]),
    ["env", env === project.manifest?.defaultEnvironment ? undefined : env],
    ...[...new Set([...layers, ...plan.layers])].map((layer) => ["layer", layer]),
    ...Object.entries(vars).map((pair) => ["var", pair.join("=")]),
    ...overrides.map((pair) => ["override", pair.join("=")]),
  ].flatMap(([name, value]) => (value ? [`--${name}`, value] : []));
  return ["aat", "run", "plan", displayPath(plan.file), ...flags].map(shellQuote).join(" ");
}

export function findingFrom(
  trial: Trial,
  settings: Settings,
  group: readonly Found[],
  result: Found,
  shrunk?: string,
): Finding {
  const { fuzzCase, stepId, got } = result;
  const { request, response } = trial.flow.run.redactor.record({ request: result.request, response: result.response });
  const [lead] = group;
  return {
    finding: lead.finding,
    fails: lead.fuzz.fails ?? false,
    target: trial.target.step.id,
    stepId,
    caseId: fuzzCase.id,
    sent: describeChanges(fuzzCase.changes),
    got,
    cases: group.map((one) => one.fuzzCase.id),
    shrunk,
    curl: request && lead.finding !== "not-sent" ? curlCommand(request, response) : undefined,
    repeat: repeatCommand(trial, settings, lead),
  };
}
