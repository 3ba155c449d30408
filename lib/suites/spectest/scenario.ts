/** Runs one scenario, with its setups, as one run. */
import { locating, problem } from "../../core/diagnostic.ts";
import type { Json } from "../../core/json.ts";
import { limit } from "../../core/limits.ts";
import { uniqueText } from "../../core/random.ts";
import { dictionary, spanOf } from "../../core/shape/mod.ts";
import { suggestion } from "../../core/suggest.ts";
import { credentialPlaceholders } from "../../run/foresight.ts";
import type { Verdict } from "../../run/outcome.ts";
import type { Redactor } from "../../run/redaction.ts";
import type { Run, RunReport } from "../../run/run.ts";
import type { Step } from "../../run/step.ts";
import type { Response } from "../../transport/message.ts";
import { redirectsFor } from "../../transport/redirect.ts";
import { splitCall } from "./call.ts";
import type { Scenario, StepFile, Suite } from "./format.ts";
import { filledValue, type Lookup, PLACEHOLDER } from "./placeholders.ts";
import { requestOf } from "./request.ts";
import { saved } from "./save.ts";
import { type PlannedStep, planOf, seedOf, type Variables } from "./setups.ts";
import type { Targets } from "./targets.ts";

export const TRUNCATED = "[TRUNCATED: response body exceeded 1MB limit]";
/** Ten requests to a chain. */
const REDIRECTS = 9;

/** What a step record keeps under `details.spectest`. */
export type StepDetails = { call: string; expect: number; setup?: string };

/** The variables that some step sends where a credential goes. */
function credentialNames(plan: readonly PlannedStep[], redactor: Redactor): string[] {
  return plan.flatMap(({ written: { call, headers, body }, groups }) => {
    const request = { url: splitCall(call).path, headers, data: [body ?? null, ...groups] };
    return credentialPlaceholders(redactor, request, PLACEHOLDER).map(([, name]) => name);
  });
}

/** The variables as one step reads them. What it reads goes into its record. */
class StepVariables implements Lookup {
  /** The setup variables that are due and not yet set. */
  #due = new Map<string, () => Json>();

  constructor(readonly step: Step, readonly variables: Variables) {}

  has(name: string): boolean {
    return this.variables.has(name) || this.#due.has(name) || name === "random";
  }

  get(name: string): Json {
    if (!this.variables.has(name)) this.#settle(name);
    const value = this.variables.get(name);
    if (value !== undefined) return (this.step.record.inputs ??= dictionary())[name] = value;
    if (name === "random") return this.step.generate("random", () => uniqueText(8, 16));
    throw problem("unknown-variable", `{{${name}}} is not set${suggestion(name, this.variables.keys())}`, {
      advice: "to send the braces themselves, put the text in a seed variable",
    });
  }

  /** Sets a setup's variables, which may read each other in any order. */
  define(group: Record<string, Json>): void {
    for (const [name, value] of Object.entries(group)) {
      this.#due.set(name, () => locating(spanOf(group, name), () => filledValue(value, this)));
    }
    for (const name of Object.keys(group)) this.#settle(name);
  }

  #settle(name: string): void {
    const compute = this.#due.get(name);
    this.#due.delete(name);
    if (compute) this.variables.set(name, compute());
  }
}

function judge(step: Step, written: StepFile, response: Response, variables: Variables): void {
  const { expect: expected, save = {} } = written;
  const actual = response.status;
  const passed = actual === expected;
  const message = passed ? `status is ${actual}` : `expected status ${expected}, got ${actual}`;
  if (response.truncated) step.warn(TRUNCATED);
  if (!step.check({ type: "status", passed, message, expected, actual }, spanOf(written, "expect"))) {
    return step.fail(step.redirectFailure ?? message);
  }
  for (const [name, path] of Object.entries(save)) {
    const result = saved(response, path);
    if ("failure" in result) {
      const message = `cannot save "${name}" from ${path}: ${result.failure}`;
      step.check({ type: "save", passed: false, message }, spanOf(save, name));
      step.fail(message);
      continue;
    }
    variables.set(name, result.value);
    (step.record.outputs ??= dictionary())[name] = result.value;
  }
}

async function perform(step: Step, planned: PlannedStep, targets: Targets, variables: Variables): Promise<void> {
  const { written, groups } = planned;
  const lookup = new StepVariables(step, variables);
  for (const group of groups) lookup.define(group);
  if (groups.length > 0) step.run.redactor.learn(Object.fromEntries(variables));
  const redirects = redirectsFor(undefined, [written.expect]);
  const options = { redirects, maxRedirects: REDIRECTS, truncateAt: limit("SPECTEST_BODY_BYTES") };
  judge(step, written, await step.send(requestOf(written, targets, lookup), options), variables);
}

function openStep(run: Run, { stepId, written, setup }: PlannedStep): Step {
  const { method, address } = splitCall(written.call);
  const withoutQuery = address.replace(/\?.*/s, "");
  const node = `${method} ${withoutQuery.replace(/(?<=:\/\/)[^/]*@/, "")}`;
  const phase = setup === undefined ? "main" : "setup";
  const step = run.step({ stepId, node, kind: "http", phase }, spanOf(written, "call"));
  const details: StepDetails = { call: written.call, expect: written.expect, ...setup && { setup } };
  step.record.details = { spectest: details };
  return step;
}

/** Throws, before `newRun` is called, if the scenario's seeds or setups are wrong. */
export function runScenario(suite: Suite, scenario: Scenario, targets: Targets, newRun: () => Run): Promise<RunReport> {
  const variables = seedOf(suite);
  const plan = planOf(suite, scenario);
  const run = newRun();
  for (const url of Object.values(targets)) run.secrets.addUrl(url);
  run.redactor.learn(Object.fromEntries(variables));
  const credentials = credentialNames(plan, run.redactor);
  for (const name of credentials) run.redactor.learnCredential(variables.get(name));
  const about = {
    language: "spectest",
    planName: scenario.id,
    file: spanOf(scenario)?.source.path,
    plannedSteps: plan.length,
    plan: { name: scenario.name, analysis: suite.analysis },
    invocation: { targets },
  } as const;
  return run.perform(about, async (): Promise<Verdict> => {
    for (const planned of plan) {
      const step = openStep(run, planned);
      step.expectCredentials(credentials);
      await perform(step, planned, targets, variables).catch((thrown) => step.error(thrown));
      const { stepId, passed, error, errorCode, failure } = step.end();
      if (!passed) return { outcome: error ? "error" : "failed", error: `${stepId}: ${error ?? failure}`, errorCode };
    }
    return { outcome: "passed" };
  });
}
