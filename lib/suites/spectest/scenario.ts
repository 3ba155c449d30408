/** Runs one scenario, with its setups, as one run. */
import type { Source, Span } from "../../core/diagnostic.ts";
import type { Json } from "../../core/json.ts";
import { limit } from "../../core/limits.ts";
import { uniqueText } from "../../core/random.ts";
import { isSensitiveName } from "../../core/sensitive/names.ts";
import { dictionary, spanOf } from "../../core/shape/mod.ts";
import { suggestion } from "../../core/suggest.ts";
import type { Verdict } from "../../run/outcome.ts";
import type { Run, RunReport } from "../../run/run.ts";
import type { Step } from "../../run/step.ts";
import type { Response } from "../../transport/message.ts";
import { redirectsFor } from "../../transport/redirect.ts";
import type { Scenario, StepFile, Suite } from "./format.ts";
import { filled, type Lookup, requestOf, splitCall } from "./request.ts";
import { saved } from "./save.ts";
import { seedOf, setupsOf, type Variables } from "./setups.ts";
import type { Targets } from "./targets.ts";

export const TRUNCATED = "[TRUNCATED: response body exceeded 1MB limit]";
/** Ten requests to a chain. */
const REDIRECTS = 9;

interface Planned {
  stepId: string;
  written: StepFile;
  setup?: string;
  /** The setup variables that are due before it. A step owns them, so that a replay repeats their `{{random}}`. */
  vars: [string, Json][];
}

function planOf(suite: Suite, scenario: Scenario): Planned[] {
  const due: Planned["vars"] = [];
  return [...setupsOf(suite, scenario), [undefined, { steps: scenario.steps, vars: {} }] as const].flatMap(
    ([setup, { vars = {}, steps = [] }]) => {
      due.push(...Object.entries<Json>(vars));
      const prefix = setup === undefined ? "step-" : `${setup}.`;
      return steps.map((written, index) => ({ stepId: prefix + (index + 1), written, setup, vars: due.splice(0) }));
    },
  );
}

const masks = new WeakMap<Source, Source>();

/** A failure shows its line, so values written under a sensitive name are starred out, keeping their length. */
function shownAt(value: object | undefined, key: string): Span | undefined {
  const span = spanOf(value, key);
  if (span && !masks.has(span.source)) {
    const text = span.source.text.replace(
      /(?<![\w-])([\w-]+)(["']?: *)("[^"\n]*"|'[^'\n]*'|[^\s,{}[\]][^,{}[\]\n]*)/g,
      (whole, name, colon, literal) =>
        (isSensitiveName(name) && !/\{\{|^["']?(?:body|header)\b/.test(literal))
          ? name + colon + "*".repeat(literal.length)
          : whole,
    );
    masks.set(span.source, { ...span.source, text });
  }
  return span && { ...span, source: masks.get(span.source)! };
}

function judge(step: Step, written: StepFile, response: Response, variables: Variables): void {
  const { expect: expected, save = {} } = written;
  const actual = response.status;
  const passed = actual === expected;
  const message = passed ? `status is ${actual}` : `expected status ${expected}, got ${actual}`;
  if (response.truncated) step.warn(TRUNCATED);
  if (!step.check({ type: "status", passed, message, expected, actual }, shownAt(written, "expect"))) {
    return step.fail(step.redirectFailure ?? message);
  }
  for (const [name, path] of Object.entries(save)) {
    const result = saved(response, path);
    if ("failure" in result) {
      const message = `cannot save "${name}" from ${path}: ${result.failure}`;
      step.check({ type: "save", passed: false, message }, shownAt(save, name));
      step.fail(message);
      continue;
    }
    if (result.warning) step.warn(result.warning);
    if (typeof result.value === "string" && isSensitiveName(path.split(".").at(-1)!)) {
      step.run.secrets.add(result.value);
    }
    variables.set(name, (step.record.outputs ??= dictionary())[name] = result.value);
  }
}

async function perform(step: Step, { written, vars }: Planned, targets: Targets, variables: Variables): Promise<void> {
  const inputs = dictionary<Json>();
  const unknown = new Set<string>();
  const lookup: Lookup = (name) => {
    if (name === "random") return step.generate("random", () => uniqueText(8, 16));
    if (variables.has(name)) return (step.record.inputs = inputs)[name] = variables.get(name)!;
    if (!unknown.has(name)) {
      step.warn(`{{${name}}} is not set, so it stays as written${suggestion(name, variables.keys())}`);
    }
    unknown.add(name);
  };
  for (const [name, value] of vars) variables.set(name, filled(value, lookup));
  step.run.redactor.learn(Object.fromEntries(variables));
  const redirects = redirectsFor(undefined, [written.expect]);
  const options = { redirects, maxRedirects: REDIRECTS, truncateAt: limit("SPECTEST_BODY_BYTES") };
  judge(step, written, await step.send(requestOf(written, targets, lookup), options), variables);
}

/** Throws, before `newRun` is called, if the scenario's seeds or setups are wrong. */
export function runScenario(suite: Suite, scenario: Scenario, targets: Targets, newRun: () => Run): Promise<RunReport> {
  const variables = seedOf(suite);
  const plan = planOf(suite, scenario);
  const run = newRun();
  for (const url of Object.values(targets)) run.secrets.addUrl(url);
  run.redactor.learn(Object.fromEntries(variables));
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
      const { stepId, written, setup } = planned;
      const { method, address } = splitCall(written.call);
      const node = `${method} ${address.replace(/\?.*/s, "").replace(/(?<=:\/\/)[^/]*@/, "")}`;
      const span = shownAt(written, "call");
      const step = run.step({ stepId, node, kind: "http", phase: setup === undefined ? "main" : "setup" }, span);
      step.record.details = { spectest: { call: written.call, expect: written.expect, ...setup && { setup } } };
      await perform(step, planned, targets, variables).catch((thrown) => step.error(thrown));
      step.span = span;
      const { passed, error, errorCode, failure } = step.end();
      if (!passed) return { outcome: error ? "error" : "failed", error: `${stepId}: ${error ?? failure}`, errorCode };
    }
    return { outcome: "passed" };
  });
}
