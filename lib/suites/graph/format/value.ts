/** Where an input's value comes from, in the forms that steps, graph defaults, layers and slots write. */
import type { Json } from "../../../core/json.ts";
import { anything, boolean, either, type Infer, integerFrom, listOf, oneOf } from "../../../core/shape/mod.ts";
import { optional, originOf, record, refine, required, type Shape, text, withOrigin } from "../../../core/shape/mod.ts";
import { withRules } from "../../../core/shape/mod.ts";
import { entryOf, type YamlNode } from "../../../core/yaml/node.ts";
import { checkPlaceholderSyntax, plainPredicate, predicate } from "./checked.ts";

export const STRATEGY_NAMES = ["first", "last", "index", "random", "min", "max", "match"] as const;

const PICK_FIELDS = {
  strategy: optional(oneOf(STRATEGY_NAMES), "How to pick. Default: `match` with a filter, else `first`."),
  filter: optional(predicate, "Keeps the elements for which this holds."),
  index: optional(integerFrom(0), "For `index`: the position, from 0, after the filter."),
  sortField: optional(text, "For `min` and `max`: the element field to compare."),
  onTie: optional(oneOf(["first", "fail"]), "For `min` and `max`: take the first of equals quietly, or fail."),
};
const RETIRED = { retired: { prompt: "no model is asked during a run; delete it" } };

export const selectionOverride = record("selection override", PICK_FIELDS, RETIRED);

const select = record("select", {
  ...PICK_FIELDS,
  field: optional(text, "The element field to take. Default: the whole element."),
}, RETIRED);
export type Select = Infer<typeof select>;

export const namedSelection = record("selection", {
  from: required(text, "A list output, as `step.output`."),
  ...PICK_FIELDS,
}, RETIRED);
export type NamedSelection = Infer<typeof namedSelection>;

const DEFAULT_FIELDS = {
  value: optional(anything, "The value itself. Strings in it may hold expressions."),
  pool: optional(listOf(anything), "Values to pick one from."),
  poolRef: optional(text, "A pool of the domain file, as `pool` or `pool.group`."),
  poolStrategy: optional(oneOf(["random", "sequential"]), "The order in which pool entries are tried."),
  constraint: optional(plainPredicate, "What a candidate (`value`) must satisfy; it may read earlier inputs."),
  from: optional(text, "An earlier output, as `step.output` (in a default, `node.output`)."),
  select: optional(select, "Picks one element of a `from` list."),
  fromResolved: optional(text, "An input declared earlier on the same node."),
};

const stepValueRecord = record("step value", {
  ...DEFAULT_FIELDS,
  default: optional(anything, "The same as `value`."),
  fromSelection: optional(text, "One of the step's selections, as `name` or `name.field`."),
  fromInput: optional(text, "What an earlier step sent, as `step.input`."),
  locked: optional(boolean, "Keeps a slot's `inject` off this input."),
  raw: optional(boolean, "Sends `value` with no expressions and no conversion."),
}, { advice: "to send a mapping as the value, wrap it: {value: {…}}" });

/** All the written forms decode to this. */
export type ValueSource = Omit<Infer<typeof stepValueRecord>, "default">;

export const SOURCE_KEYS = ["value", "pool", "poolRef", "from", "fromResolved", "fromSelection", "fromInput"] as const;

/** `{}`: nothing fills the input. */
export function isEmpty(source: ValueSource): boolean {
  return source.constraint === undefined && SOURCE_KEYS.every((key) => source[key] === undefined);
}

/** The YAML that a source's `value` or `pool` was read from. */
export function writtenNode(source: ValueSource, key: "value" | "pool"): YamlNode | undefined {
  const node = originOf(source);
  if (node?.kind !== "map") return node;
  return (entryOf(node, key) ?? (key === "value" ? entryOf(node, "default") : undefined))?.value;
}

function mapping(shape: Shape<Infer<typeof stepValueRecord>>): Shape<ValueSource> {
  return withRules(shape, (source, complain, problems) => {
    if (source.default !== undefined) {
      if (source.value !== undefined) complain("default", "value and default mean the same; keep one");
      source.value = source.default;
      delete source.default;
    }
    const given = SOURCE_KEYS.filter((key) => source[key] !== undefined);
    const loner = given.find((key) => key === "fromResolved" || key === "fromInput");
    const other = given.find((key) => key !== loner);
    if (loner && other) complain(other, `${loner} cannot be combined with ${other}`);
    if (source.raw && given.some((key) => key !== "value")) complain("raw", "raw takes a value and no other source");
    if (source.fromSelection && (source.from || source.select)) {
      complain("fromSelection", "fromSelection cannot be combined with from or select");
    }
    if (source.pool && source.poolRef) complain("poolRef", "give pool or poolRef, not both");
    if (source.raw) return;
    checkPlaceholderSyntax(writtenNode(source, "value"), problems);
    checkPlaceholderSyntax(writtenNode(source, "pool"), problems);
  });
}

/** A bare value, read as `build` says. Null is the same as `{}`. */
function bare(build: (value: Json) => ValueSource): Shape<ValueSource> {
  return refine(anything, (value, node, problems) => {
    const source = withOrigin(value === null ? {} : build(value), node);
    if (source.pool) withOrigin(source.pool, node);
    checkPlaceholderSyntax(node, problems);
    return source;
  });
}

const literal = bare((value) => ({ value }));
const defaultMapping = mapping(record("default", DEFAULT_FIELDS));

/** In a step, a bare list is the list itself. */
export const stepValue: Shape<ValueSource> = either({ scalar: literal, list: literal, map: mapping(stepValueRecord) });

/** In a graph default or a layer, a bare list is a pool. */
export const defaultValue: Shape<ValueSource> = either({
  scalar: literal,
  list: bare((pool) => ({ pool: pool as Json[] })),
  map: defaultMapping,
});

export const injectedValue: Shape<ValueSource> = either({ scalar: literal, list: literal, map: defaultMapping });

/** In a mutation or a recipe override, anything is the value itself, null and mappings too. */
export const literalValue: Shape<ValueSource> = refine(
  literal,
  (source) => isEmpty(source) ? Object.assign(source, { value: null, raw: true }) : source,
);

/** Splits `step.output` at its first dot. */
export function splitReference(reference: string): [string, string] {
  const at = reference.indexOf(".");
  return at < 0 ? [reference, ""] : [reference.slice(0, at), reference.slice(at + 1)];
}
