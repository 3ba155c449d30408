/** The places where a step reads another: finding them, and pointing them elsewhere. */
import type { Span } from "../../../core/diagnostic.ts";
import { type Json, mapStrings } from "../../../core/json.ts";
import { type Dictionary, dictionary, spanOf } from "../../../core/shape/mod.ts";
import type { StepFile } from "../format/step.ts";
import { type Select, splitReference, type ValueSource } from "../format/value.ts";
import { expressionsIn, renameSteps } from "../language/expression.ts";
import { literalsIn, parsePredicate } from "../language/predicate.ts";

export interface Reference {
  step: string;
  name: string;
  /** `list` is an output to select from, and `expression` one read as `{{step.output}}`. */
  kind: "output" | "list" | "input" | "expression";
  /** The input of the reading step that takes it whole. */
  into?: string;
  holder: object;
  key: string;
}

export function referenceSpan({ holder, key }: Reference): Span | undefined {
  return spanOf(holder, key);
}

function addDirect<K extends string>(
  found: Reference[],
  kind: Reference["kind"],
  holder: Partial<Record<K, string>>,
  key: K,
  into?: string,
): void {
  const text = holder[key];
  if (text === undefined) return;
  const [step, name] = splitReference(text);
  found.push({ step, name, kind, into, holder, key });
}

function addExpressions(found: Reference[], value: Json, holder: object, key: string): void {
  for (const one of expressionsIn(value)) {
    if (one.kind === "output") found.push({ step: one.step, name: one.name, kind: "expression", holder, key });
  }
}

function addPredicate<K extends string>(found: Reference[], holder: Partial<Record<K, string>>, key: K): void {
  if (holder[key]?.includes("{{")) addExpressions(found, literalsIn(parsePredicate(holder[key])), holder, key);
}

export function referencesOf(
  { selections, values, assertions, repeat }: Pick<StepFile, "values" | "selections" | "assertions" | "repeat">,
): Reference[] {
  const found: Reference[] = [];
  for (const name in selections) {
    addDirect(found, "list", selections[name], "from");
    addPredicate(found, selections[name], "filter");
  }
  for (const input in values) {
    const source = values[input];
    addDirect(found, source.select ? "list" : "output", source, "from", input);
    addDirect(found, "input", source, "fromInput", input);
    if (source.select) addPredicate(found, source.select, "filter");
    if (source.value && !source.raw) addExpressions(found, source.value, source, "value");
    if (source.pool) addExpressions(found, source.pool, source, "pool");
  }
  assertions?.mechanical?.forEach((assertion) => {
    if (assertion.value) addExpressions(found, assertion.value, assertion, "value");
    addPredicate(found, assertion, "expr");
  });
  if (repeat) addPredicate(found, repeat, "until");
  return found;
}

export function mapValues<T>(source: Dictionary<T>, change: (value: T, key: string) => T): Dictionary<T> {
  const copy = dictionary(source);
  for (const key in copy) copy[key] = change(copy[key], key);
  return copy;
}

/** A copy of a step in which its own id and every step that it names have been through `rename`. */
export function renamed<T extends Partial<StepFile>>(step: T, rename: (id: string) => string): T {
  const reference = (text: string): string => text.replace(/^[^.]*/, rename);
  const text = (source: string): string => renameSteps(source, rename);
  const json = (value: Json): Json => mapStrings(value, text);
  /** Copies an object, changing the given keys where it has them. */
  const edit = <O extends object>(
    object: O,
    changes: { [K in keyof O]?: (value: Exclude<O[K], undefined>) => O[K] },
  ): O => {
    const copy = { ...object };
    for (const key in changes) if (copy[key] !== undefined) copy[key] = changes[key]!(copy[key] as never);
    return copy;
  };
  const sources = (values: Dictionary<ValueSource>): Dictionary<ValueSource> =>
    mapValues(values, (source) =>
      source.raw ? source : edit(source, {
        from: reference,
        fromInput: reference,
        value: json,
        pool: (pool) => pool.map(json),
        select: (select: Select) => edit(select, { filter: text }),
      }));
  return edit<Partial<StepFile>>(step, {
    id: rename,
    dependsOn: (ids) => ids.map(rename),
    values: sources,
    selections: (all) => mapValues(all, (selection) => edit(selection, { from: reference, filter: text })),
    assertions: ({ mechanical }) => ({ mechanical: mechanical?.map((one) => edit(one, { value: json, expr: text })) }),
    repeat: (repeat) => edit(repeat, { until: text }),
    mutations: (mutations) => mutations.map((mutation) => edit(mutation, { set: sources })),
  }) as T;
}
