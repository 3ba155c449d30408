/** The values that go into a workflow, and those that come out of a workflow or a step. */
import { collecting, Problem, problem } from "../../../core/diagnostic.ts";
import { type JsonObject, own } from "../../../core/json.ts";
import { dictionary, spanOf } from "../../../core/shape/mod.ts";
import { nearest, suggestion } from "../../../core/suggest.ts";
import type { Output, Parameter, Workflow } from "../document/model.ts";
import type { Scope } from "../expression/scope.ts";
import { type CallSite, type Pause, warnOnce } from "./context.ts";

/** An input that has no value is left out, so that its default applies. */
export function inputsFrom(parameters: readonly Parameter[], scope: Scope): JsonObject {
  const entries = parameters.map(({ name, value, in: location }) => {
    // One with a location is the calling workflow's, meant for its operations, and may not have its value yet.
    return [name, location === undefined ? value(scope) : collecting([], () => value(scope))];
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** Fills in defaults. A missing required input is refused, and so is a name that seems misspelt. */
export async function checkedInputs(
  workflow: Workflow,
  given: JsonObject,
  { execution, caller }: CallSite,
): Promise<{ inputs: JsonObject; declaredInputs: string[] }> {
  if (workflow.written.inputs === undefined) return { inputs: given, declaredInputs: [] };
  const { settleInputs } = await import("../document/inputs.ts");
  const { inputs, declared, missing, faults } = await settleInputs(workflow, given);
  const { options, run } = execution;
  const declaredInputs = declared.map(({ name }) => name);
  for (const { name, isSecret } of declared) {
    const value = inputs[name];
    if (isSecret && typeof value === "string") run.secrets.add(value);
  }
  // In a dry run, the inputs of a call come from pretend responses.
  if (options.dryRun && caller) return { inputs, declaredInputs };

  const isForOthersToo = caller !== undefined || options.sharedInputs || declared.length === 0;
  const undeclared = isForOthersToo ? [] : Object.keys(given).filter((name) => !declaredInputs.includes(name));
  const notGiven = declaredInputs.filter((name) => own(given, name) === undefined);
  const isMisspelt = undeclared.some((name) => name.length > 3 && nearest(name, notGiven) !== undefined);
  const messages = [
    ...faults,
    ...undeclared.map((name) => `"${name}" is not declared${suggestion(name, declaredInputs)}`),
  ];
  const about = `the inputs of workflow "${workflow.id}"`;
  if ((options.strictInputs && faults.length > 0) || ((missing.length > 0 || isMisspelt) && !options.dryRun)) {
    throw problem("input-validation", `${about}: ${messages.join("; ")}`, { span: spanOf(workflow.written, "inputs") });
  }
  for (const message of messages) warnOnce(execution, "input-validation", `${about}: ${message}`);
  return { inputs, declaredInputs };
}

/** Puts into `values` each output that has a value. One that cannot be evaluated ends the run. */
export async function readOutputs(
  outputs: readonly Output[],
  scope: Scope,
  values: JsonObject,
  pause?: Pause,
): Promise<void> {
  for (const { name, value: read, span } of outputs) {
    if (pause) await pause("output", span);
    try {
      const value = read(scope);
      if (value === undefined) delete values[name];
      else values[name] = value;
    } catch (thrown) {
      if (!(thrown instanceof Problem) || /^(?:replay-|over-limit)/.test(thrown.code)) throw thrown;
      // Text that embeds an absent value has no value either.
      if (scope.isDryRun || thrown.code === "unresolved-request-value") continue;
      throw problem("output-evaluation", `the output "${name}" cannot be read: ${thrown.message}`, { span });
    }
  }
}

/** For showing: an output that has no value is null. */
export function withNulls(outputs: readonly Output[], values: JsonObject): JsonObject {
  return dictionary(Object.fromEntries(outputs.map(({ name }) => [name, null])), values);
}
