/** `spectest.yaml`. */
import { type Diagnostic, error, type Source, throwErrors } from "../../core/diagnostic.ts";
import { anything, boolean, decode, type Infer, integerFrom, listOf, mapOf, oneOf } from "../../core/shape/mod.ts";
import { keySpanOf, optional, record, required, spanOf, text } from "../../core/shape/mod.ts";

const step = record("step", {
  call: required(text, "`METHOD {server}/path`. The method defaults to GET."),
  expect: required(integerFrom(100, 599), "The status that must come back."),
  headers: optional(mapOf(text), "Request headers."),
  body: optional(anything, "Sent as JSON."),
  save: optional(mapOf(text), "A variable for each `body`, `body.a.0.b` or `header.Name`."),
});

const setup = record("setup", {
  use: optional(listOf(text), "Setups that run first."),
  vars: optional(mapOf(anything), "Variables, which may use others."),
  steps: optional(listOf(step), "Run again for every scenario that needs them."),
});

export const scenarioShape = record("scenario", {
  id: required(text, "Unique, in kebab-case."),
  name: required(text, "What it shows."),
  setup: optional(listOf(text), "The setups that it needs."),
  steps: required(listOf(step), "The first that fails ends the scenario."),
  skip: optional(text, "A reason not to run it. `false` runs it."),
  locked: optional(boolean, "An update that would affect it is refused. Runs ignore it."),
});

const KEBAB_CASE = /^[a-z0-9]+(?:-[a-z0-9]+)*$/;
const OLDER = "this is SpecTest's older format, which SpecTest itself no longer reads";

export const suiteFile = record("suite", {
  version: required(oneOf(["1"], "version"), "Always 1."),
  input: required(oneOf(["openapi", "requirements", "both"]), "What the suite was written from."),
  servers: required(listOf(text), "The aliases that calls use."),
  apis: required(listOf(text), "The operations that it covers, as `GET {server}/path`."),
  analysis: optional(text, "Notes in Markdown. Triage shows them to a model."),
  seed: optional(
    mapOf(record("seed group", { vars: optional(mapOf(anything), "Literal values.") })),
    "Variables that every scenario starts with, in groups.",
  ),
  setup: optional(mapOf(setup), "Shared first steps, by name."),
  scenarios: required(listOf(scenarioShape), "The tests, run in order."),
}, { refused: { metadata: OLDER, base: OLDER } });

export type StepFile = Infer<typeof step>;
export type Setup = Infer<typeof setup>;
export type Scenario = Infer<typeof scenarioShape>;
export type Suite = Infer<typeof suiteFile>;

/** The steps of every setup and scenario. */
export function stepsOf(suite: Suite): StepFile[] {
  return [...Object.values(suite.setup ?? {}), ...suite.scenarios].flatMap(({ steps = [] }) => steps);
}

/** `skip` holds a reason, and people also write `skip: false`. */
export function skipReasonOf({ skip }: Scenario): string | undefined {
  return skip === undefined || /^(?:false|no|off|0|)$/i.test(skip.trim()) ? undefined : skip;
}

function checkScenario(scenario: Scenario, earlierIds: Set<string>, problems: Diagnostic[]): void {
  const { id, steps } = scenario;
  const span = spanOf(scenario, "id");
  if (earlierIds.has(id)) problems.push(error("duplicate-scenario", `duplicate scenario id "${id}"`, span));
  if (!KEBAB_CASE.test(id)) problems.push(error("bad-id", `the id "${id}" is not in kebab-case`, span));
  if (steps.length === 0 && skipReasonOf(scenario) === undefined) {
    problems.push(error("no-steps", "a scenario needs at least one step", spanOf(scenario, "steps")));
  }
  earlierIds.add(id);
}

function checkHeaders({ headers = {} }: StepFile, problems: Diagnostic[]): void {
  const seen = new Set<string>();
  for (const name of Object.keys(headers)) {
    if (seen.has(name.toLowerCase())) {
      problems.push(error("duplicate-key", `the header ${name} is given twice`, keySpanOf(headers, name)));
    }
    seen.add(name.toLowerCase());
  }
}

/** Throws all that is wrong with the file together. */
export function readSuite(source: Source, warnings: Diagnostic[] = []): Suite {
  const suite = decode(suiteFile, source, warnings);
  const problems: Diagnostic[] = [];
  if (suite.scenarios.length === 0) {
    problems.push(error("no-scenarios", "the suite has no scenarios", spanOf(suite, "scenarios")));
  }
  const ids = new Set<string>();
  for (const one of suite.scenarios) checkScenario(one, ids, problems);
  for (const one of stepsOf(suite)) checkHeaders(one, problems);
  throwErrors(problems);
  return suite;
}
