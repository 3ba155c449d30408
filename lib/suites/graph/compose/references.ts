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

export function referencesOf(step: Pick<StepFile, "values" | "selections" | "assertions" | "repeat">): Reference[] {
  const found: Reference[] = [];
  const direct = (
    text: string | undefined,
    kind: Reference["kind"],
    holder: object,
    key: string,
    into?: string,
  ): void => {
    const [step, name] = splitReference(text ?? "");
    if (text !== undefined) found.push({ step, name, kind, into, holder, key });
  };
  const inValue = (value: Json | undefined, holder: object, key: string): void => {
    for (const one of expressionsIn(value)) {
      if (one.kind === "output") found.push({ step: one.step, name: one.name, kind: "expression", holder, key });
    }
  };
  const inPredicate = <K extends string>(holder: Partial<Record<K, string>> | undefined, key: K): void => {
    if (holder?.[key]?.includes("{{")) inValue(literalsIn(parsePredicate(holder[key])), holder, key);
  };
  for (const selection of Object.values(step.selections ?? {})) {
    direct(selection.from, "list", selection, "from");
    inPredicate(selection, "filter");
  }
  for (const [input, source] of Object.entries(step.values ?? {})) {
    direct(source.from, source.select ? "list" : "output", source, "from", input);
    direct(source.fromInput, "input", source, "fromInput", input);
    inPredicate(source.select, "filter");
    if (!source.raw) inValue(source.value, source, "value");
    inValue(source.pool, source, "pool");
  }
  for (const assertion of step.assertions?.mechanical ?? []) {
    inValue(assertion.value, assertion, "value");
    inPredicate(assertion, "expr");
  }
  inPredicate(step.repeat, "until");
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
