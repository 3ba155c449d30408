/** Checks a layer against the graph. A value for an input that no node has would vary nothing. */
import type { Diagnostic } from "../../../core/diagnostic.ts";
import { keySpanOf } from "../../../core/shape/mod.ts";
import { suggestion } from "../../../core/suggest.ts";
import type { Layer } from "../format/data.ts";
import { ProblemList } from "../format/problems.ts";
import type { Project } from "../project/project.ts";
import { checkSource, type SourceContext } from "./source.ts";

const checked = new WeakMap<Layer, Diagnostic[]>();

export function checkLayer({ graph, domain }: Project, layer: Layer): Diagnostic[] {
  const known = checked.get(layer);
  if (known) return known;
  const found = new ProblemList();
  const inputs = Object.values(graph.nodes).flatMap((node) => node.inputs.map((input) => ({ node, input, domain })));
  const keysOf = ({ node, input }: SourceContext): string[] => [input.name, `${node.name}.${input.name}`];
  for (const [key, source] of Object.entries(layer.inputs ?? {})) {
    const matching = inputs.filter((one) => keysOf(one).includes(key));
    for (const context of matching) checkSource(source, context, found);
    if (matching.length > 0) continue;
    const message = `layer "${layer.name}": "${key}" matches no node input${suggestion(key, inputs.flatMap(keysOf))}`;
    found.error("unknown-input", message, keySpanOf(layer.inputs, key));
  }
  checked.set(layer, found.all);
  return found.all;
}
