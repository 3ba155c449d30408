/** `AUTOWIRE`: an input that composition feeds from another step's output of the same name. */
import { originOf, withOrigin } from "../../../core/shape/mod.ts";
import type { ValueSource } from "../format/value.ts";
import { type Graph, outputOf } from "../project/graph.ts";
import type { Draft, DraftStep } from "./workflow.ts";

export function isMarker(source: ValueSource): boolean {
  return !source.raw && typeof source.value === "string" && /^(?:AUTOWIRE\??|PLACEHOLDER)$/.test(source.value);
}

/** What replaces a marker. It still points at the marker's line. */
export function inPlaceOf(marker: ValueSource, source: ValueSource): ValueSource {
  return withOrigin(source, originOf(marker));
}

/** Feeds a step's markers from the last of `candidates` that has the output. */
export function autowire(graph: Graph, step: Pick<DraftStep, "values">, candidates: readonly DraftStep[]): void {
  for (const [name, source] of Object.entries(step.values)) {
    if (!isMarker(source)) continue;
    const producer = candidates.findLast((other) => {
      const node = graph.nodes[other.node ?? ""];
      return other !== step && !other.expectFailure && node && outputOf(node, name);
    });
    if (producer) step.values[name] = inPlaceOf(source, { from: `${producer.id}.${name}` });
  }
}

/** Feeds what is left from the nearest earlier step. An unfed `AUTOWIRE?` becomes `{}`. */
export function finalAutowire(graph: Graph, { steps, verification }: Draft): void {
  [...steps, ...verification].forEach((step, index) => {
    if (!Object.values(step.values).some(isMarker)) return;
    autowire(graph, step, steps.slice(0, index));
    for (const [name, source] of Object.entries(step.values)) {
      if (isMarker(source) && source.value === "AUTOWIRE?") step.values[name] = inPlaceOf(source, {});
    }
  });
}
