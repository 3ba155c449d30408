/** What composing does for the steps of a stream. */
import { originOf, withOrigin } from "../../../core/shape/mod.ts";
import type { BoundNode } from "../project/bound.ts";
import type { PlannedStep } from "./plan.ts";

/** A node as `connect` calls it. An open stream has no body, so only the outputs that need none are left. */
export function connecting(node: BoundNode): BoundNode {
  const rules = Object.entries(node.template.response?.extract ?? {});
  const extract = Object.fromEntries(rules.filter(([, rule]) => rule.header !== undefined));
  const outputs = node.outputs.filter(({ name, fromInput }) => fromInput !== undefined || Object.hasOwn(extract, name));
  return { ...node, outputs, template: { ...node.template, response: { extract } }, opensStream: true };
}

/** Makes the steps of each stream run in the order written, whatever else each of them waits for. */
export function keepStreamOrder(steps: readonly PlannedStep[]): void {
  const lastOnStream = new Map<string, string>();
  for (const step of steps) {
    if (step.via === undefined) continue;
    const previous = lastOnStream.get(step.via);
    if (previous !== undefined && !step.dependsOn.includes(previous)) {
      step.dependsOn = withOrigin([...step.dependsOn, previous], originOf(step.dependsOn));
    }
    lastOnStream.set(step.via, step.id);
  }
}
