/** Finds the outputs that are credentials, so that they are hidden from the response that first shows them. */
import { isSensitiveHeader } from "../../../core/secrets.ts";
import type { Plan } from "../compose/plan.ts";
import { referencesOf } from "../compose/references.ts";
import { usesIn } from "../language/pattern.ts";
import type { Project } from "../project/project.ts";

/** By node, the outputs that the plan passes on into a sensitive header, as a login step's token is. */
export function credentialOutputs({ graph, templates }: Project, { steps, verification }: Plan): Map<string, string[]> {
  const found = new Map<string, string[]>();
  for (const [node, onNode] of Map.groupBy([...steps, ...verification], (step) => step.node)) {
    const { headers, metadata } = templates.get(graph.nodes[node].adapter)?.request ?? {};
    const inputs = Object.entries(headers ?? metadata ?? {})
      .flatMap(([name, { pattern }]) => (isSensitiveHeader(name) ? usesIn(pattern).map((use) => use.name) : []));
    for (const { values } of inputs.length > 0 ? onNode : []) {
      const wired = Object.fromEntries(inputs.filter((name) => name in values).map((name) => [name, values[name]]));
      for (const { step, name } of referencesOf({ values: wired })) {
        const producer = steps.find(({ id }) => id === step)!.node;
        found.set(producer, [...new Set([...found.get(producer) ?? [], name])]);
      }
    }
  }
  return found;
}
