/** Checks a value source against the input that it fills, wherever it is written. */
import { spanOf } from "../../../core/shape/mod.ts";
import type { Domain } from "../format/data.ts";
import type { Input } from "../format/node.ts";
import type { Select, ValueSource } from "../format/value.ts";
import { expressionsIn } from "../language/expression.ts";
import { misfit } from "../language/values.ts";
import { poolValues } from "../project/files.ts";
import { type GraphNode, namesOf } from "../project/graph.ts";
import type { Findings } from "./findings.ts";

export function checkSelect(select: Select, found: Findings): void {
  const { strategy, filter, onTie, sortField, field } = select;
  const compares = strategy === "min" || strategy === "max";
  const complain = (key: string, message: string): void =>
    found.error("invalid-selection", message, spanOf(select, key));
  if (strategy === "match" && !filter) complain("strategy", "the strategy match needs a filter");
  if (compares && !sortField && !field) complain("strategy", `the strategy ${strategy} needs a sortField`);
  if (onTie && !compares) complain("onTie", "onTie applies to the strategies min and max only");
}

export interface SourceContext {
  node: GraphNode;
  input: Input;
  domain?: Domain;
  /** The step is meant to be refused, so its values need not fit. */
  mayMisfit?: boolean;
}

export function checkSource(
  source: ValueSource,
  { node, input, domain, mayMisfit }: SourceContext,
  found: Findings,
): void {
  const about = `input "${input.name}" of ${node.name}`;
  if (!mayMisfit && !source.raw) {
    const reason = source.value === undefined ? undefined : misfit(source.value, input.type);
    if (reason) found.error("wrong-shape", `${about}: ${reason}`, spanOf(source, "value"));
    const index = source.pool?.findIndex((entry) => misfit(entry, input.type)) ?? -1;
    if (index >= 0) {
      const advice = "in a default or a layer a bare list is a pool; write one list as {value: [...]}";
      found.error(
        "wrong-shape",
        `${about}: ${misfit(source.pool![index], input.type)}`,
        spanOf(source.pool, index),
        advice,
      );
    }
  }
  const pooled = source.poolRef === undefined ? [] : poolValues(domain, source.poolRef);
  if (typeof pooled === "string") found.error("unknown-pool", pooled, spanOf(source, "poolRef"));
  if (source.select) checkSelect(source.select, found);
  const expressions = source.raw ? [] : expressionsIn(source.value).concat(expressionsIn(source.pool));
  if (expressions.length === 0 && source.fromResolved === undefined) return;
  const read = [source.fromResolved, ...expressions.map((one) => (one.kind === "input" ? one.name : undefined))];
  for (const name of read) {
    if (name === undefined) continue;
    const earlier = namesOf(node.inputs.slice(0, node.inputs.indexOf(input)));
    if (earlier.includes(name)) continue;
    const message = `${about} reads "${name}", which is not an input declared before it`;
    found.unknown(
      "earlier input",
      message,
      name,
      earlier,
      spanOf(source, source.fromResolved ? "fromResolved" : "value"),
    );
  }
}
