/** `spectest.yaml`. */
import { type Diagnostic, error, type Source, throwErrors } from "../../core/diagnostic.ts";
import { anything, boolean, decode, type Infer, integerFrom, listOf, mapOf, oneOf } from "../../core/shape/mod.ts";
import { optional, record, required, spanOf, text } from "../../core/shape/mod.ts";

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

const scenario = record("scenario", {
  id: required(text, "Unique, in kebab-case."),
  name: required(text, "What it shows."),
  setup: optional(listOf(text), "The setups that it needs."),
  steps: required(listOf(step), "The first that fails ends the scenario."),
  skip: optional(text, "A reason not to run it."),
  locked: optional(boolean, "Keeps SpecTest's generator off it. Runs ignore it."),
});

const OLDER = "this is SpecTest's older format, which SpecTest itself no longer reads";

export const suiteFile = record("suite", {
  version: required(oneOf(["1"], "version"), "Always 1."),
  input: required(oneOf(["openapi", "requirements"]), "What the suite was written from."),
  servers: required(listOf(text), "The aliases that calls use."),
  apis: required(listOf(text), "The operations that it covers, as `GET {server}/path`."),
  analysis: optional(text, "Notes in Markdown. Triage shows them to a model."),
  seed: optional(
    mapOf(record("seed group", { vars: optional(mapOf(anything), "Literal values.") })),
    "Variables that every scenario starts with, in groups.",
  ),
  setup: optional(mapOf(setup), "Shared first steps, by name."),
  scenarios: required(listOf(scenario), "The tests, run in order."),
}, { refused: { metadata: OLDER, base: OLDER } });

export type StepFile = Infer<typeof step>;
export type Setup = Infer<typeof setup>;
export type Scenario = Infer<typeof scenario>;
export type Suite = Infer<typeof suiteFile>;

/** Throws all that is wrong with the file together. */
export function readSuite(source: Source, warnings: Diagnostic[] = []): Suite {
  const suite = decode(suiteFile, source, warnings);
  const problems = [] as Diagnostic[];
  const seen = new Set<string>();
  if (suite.scenarios.length === 0) {
    problems.push(error("no-scenarios", "the suite has no scenarios", spanOf(suite, "scenarios")));
  }
  for (const one of suite.scenarios) {
    const complain = (code: string, message: string, key: string = "id") =>
      problems.push(error(code, message, spanOf(one, key)));
    if (seen.has(one.id)) complain("duplicate-scenario", `duplicate scenario id "${one.id}"`);
    if (!/^[a-z0-9]+(?:-[a-z0-9]+)*$/.test(one.id)) complain("bad-id", `the id "${one.id}" is not in kebab-case`);
    if (one.steps.length === 0 && !one.skip) complain("no-steps", "a scenario needs at least one step", "steps");
    seen.add(one.id);
  }
  throwErrors(problems);
  return suite;
}
