/** Finds the outputs that will be sent as credentials, so that they are hidden from the step that fetches them on. */
import { isObject, type Json } from "../../../core/json.ts";
import { asText } from "../../../core/text.ts";
import { credentialPlaceholders } from "../../../run/foresight.ts";
import type { Redactor } from "../../../run/redaction.ts";
import { identityOf } from "../document/compiler.ts";
import type { Output, Step, Workflow } from "../document/model.ts";
import { readExpression } from "../expression/syntax.ts";
import type { Links } from "../link/link.ts";

const REFERENCE = /\{?(\$(?:steps|workflows|outputs|inputs)\.[\w.-]*\w)(?:#[^\s{}"]*)?\}?/g;

function referencesIn(written: Json | undefined): string[] {
  return [...asText(written).matchAll(REFERENCE)].map(([, reference]) => reference);
}

/** The references that a step's request puts where a credential goes. */
function sentAsCredentials(step: Step, links: Links, redactor: Redactor): string[] {
  const endpoint = links.endpointOf(step);
  const references: string[] = [];
  const headers: Record<string, string> = {};
  const data: Json[] = [];
  for (const parameter of endpoint?.parameters ?? step.parameters) {
    const { name, in: location, written = null } = parameter;
    if (!asText(written).includes("$")) continue;
    const isCredential = "secret" in parameter || location === "cookie" ||
      endpoint?.apiKeys.includes(identityOf(parameter));
    if (isCredential) references.push(...referencesIn(written));
    else if (location === "header") headers[name] = asText(written);
    else data.push(isObject(written) || location !== "querystring" ? { [name]: written } : written);
  }
  if (step.body?.written !== undefined) data.push(step.body.written);
  if (data.length + Object.keys(headers).length === 0) return references;
  return [...references, ...credentialPlaceholders(redactor, { headers, data }, REFERENCE).map(([, text]) => text)];
}

export function credentialOutputs(links: Links, redactor: Redactor): Map<Step, string[]> {
  const found = new Map<Step, string[]>();
  const followed = new Map<Workflow, Set<string>>();
  const calls = [...links.workflows].flatMap((caller) => {
    return caller.steps.flatMap((step) =>
      step.subWorkflow ? { caller, step, callee: links.workflowOf(step.subWorkflow) } : []
    );
  });

  function followOutput(workflow: Workflow, outputs: readonly Output[], name: string): void {
    const written = outputs.find((output) => output.name === name)?.written;
    for (const reference of referencesIn(written)) follow(workflow, reference);
  }

  /** Goes from a reference back through outputs and inputs, to the step that first has the value. */
  function follow(workflow: Workflow, reference: string): void {
    const seen = followed.get(workflow) ?? new Set();
    const expression = readExpression(reference);
    if (!expression || seen.has(reference)) return;
    followed.set(workflow, seen.add(reference));
    const { root, names } = expression;
    const name = names[names.length - 1];
    const producer = root === "steps" ? workflow.stepsById.get(names[0]) : undefined;
    if (producer) {
      found.set(producer, [...found.get(producer) ?? [], name]);
      followOutput(workflow, producer.outputs, name);
    }
    const named = root === "workflows" ? workflow.description.workflows.get(names[0]) : undefined;
    if (named) followOutput(named, named.outputs, name);
    for (const { caller, step, callee } of calls) {
      if (step === producer || (root === "outputs" && caller === workflow)) followOutput(callee, callee.outputs, name);
      const input = root === "inputs" && callee === workflow && step.parameters.find((each) => each.name === name);
      if (input) referencesIn(input.written).forEach((passed) => follow(caller, passed));
    }
  }

  for (const workflow of links.workflows) {
    for (const reference of workflow.steps.flatMap((step) => sentAsCredentials(step, links, redactor))) {
      follow(workflow, reference);
    }
  }
  return found;
}
