/** Checks a value source against the input that it fills, wherever it is written. */
import { spanOf } from "../../../core/shape/mod.ts";
import { parseText, textsWithPlaceholders } from "../../../expr/parse.ts";
import { readsOf } from "../../../expr/reads.ts";
import { isBuiltInName } from "../compose/names.ts";
import type { Domain } from "../format/data.ts";
import type { Input } from "../format/node.ts";
import type { ProblemList } from "../format/problems.ts";
import { misfit } from "../format/types.ts";
import type { Select, ValueSource } from "../format/value.ts";
import { poolValues } from "../project/files.ts";
import { type GraphNode, inputOf, namesOf } from "../project/graph.ts";

export function checkSelect(select: Select, found: ProblemList): void {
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
  found: ProblemList,
): void {
  const about = `input "${input.name}" of ${node.name}`;
  if (!mayMisfit && !source.raw) {
    const reason = source.value === undefined ? undefined : misfit(source.value, input.type);
    if (reason) found.error("wrong-shape", `${about}: ${reason}`, spanOf(source, "value"));
    const reasons = source.pool?.map((entry) => misfit(entry, input.type)) ?? [];
    const index = reasons.findIndex(Boolean);
    if (index >= 0) {
      const advice = "in a default or a layer a bare list is a pool; write one list as {value: [...]}";
      found.error("wrong-shape", `${about}: ${reasons[index]}`, spanOf(source.pool, index), advice);
    }
  }
  const pooled = source.poolRef === undefined ? [] : poolValues(domain, source.poolRef);
  if (typeof pooled === "string") found.error("unknown-pool", pooled, spanOf(source, "poolRef"));
  if (source.select) checkSelect(source.select, found);
  const texts = source.raw ? [] : [...textsWithPlaceholders(source.value), ...textsWithPlaceholders(source.pool)];
  const bareNames = texts.flatMap((text) => readsOf(parseText(text))).filter(({ form }) => form === "input");
  const earlier = namesOf(node.inputs.slice(0, node.inputs.indexOf(input)));
  const isUnread = (name: string): boolean =>
    !earlier.includes(name) && (!isBuiltInName(name) || inputOf(node, name) !== undefined);
  const unread = namesOf(bareNames).filter(isUnread);
  if (source.fromResolved !== undefined && !earlier.includes(source.fromResolved)) unread.push(source.fromResolved);
  for (const name of unread) {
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
