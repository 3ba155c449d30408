/** Finds the outputs that are credentials, so that they are hidden from the response that first shows them. */
import { isSensitiveName } from "../../../core/sensitive/names.ts";
import { credentialPlaceholders } from "../../../run/foresight.ts";
import type { Redactor } from "../../../run/redaction.ts";
import type { Plan } from "../compose/plan.ts";
import { referencesOf } from "../compose/references.ts";
import type { Template } from "../format/template.ts";
import type { Project } from "../project/project.ts";

/** The inputs that a template sends where a credential goes. */
function credentialInputs(request: Template["request"], redactor: Redactor): string[] {
  const { headers, metadata, path, body, message, form = [] } = request;
  const written = {
    headers: Object.fromEntries(Object.entries(headers ?? metadata ?? {}).map(([name, { text }]) => [name, text])),
    url: path?.text,
    data: [(body ?? message)?.text ?? "", ...form.map(({ key, text }) => ({ [key]: text }))],
  };
  return credentialPlaceholders(redactor, written, /\{\{\s*([\w-]+)[^{}]*\}\}/g).map(([, name]) => name);
}

/** By node, the outputs that the plan passes on as credentials, as it does a login step's token. */
export function credentialOutputs(
  { graph, templates }: Project,
  { steps, verification }: Plan,
  redactor: Redactor,
): Map<string, string[]> {
  const found = new Map<string, string[]>();
  const nodeOfStep = new Map(steps.map(({ id, node }) => [id, node]));
  for (const [node, onNode] of Map.groupBy([...steps, ...verification], (step) => step.node)) {
    const template = templates.get(graph.nodes[node].adapter);
    const inputs = template ? credentialInputs(template.request, redactor) : [];
    const isCredential = (name: string): boolean => inputs.includes(name) || (redactor.byName && isSensitiveName(name));
    for (const { values } of onNode) {
      const wired = Object.fromEntries(Object.entries(values).filter(([name]) => isCredential(name)));
      for (const { step, name } of referencesOf({ values: wired })) {
        const producer = nodeOfStep.get(step);
        if (producer) found.set(producer, [...new Set([...found.get(producer) ?? [], name])]);
      }
    }
  }
  return found;
}
