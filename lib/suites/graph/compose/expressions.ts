/** The places in a step that hold expressions. One walk serves both to find them and to rewrite them. */
import type { Span } from "../../../core/diagnostic.ts";
import { type Json, mapStrings } from "../../../core/json.ts";
import { type Dictionary, mapValues, originOf, spanOf, withOrigin } from "../../../core/shape/mod.ts";
import { entryOf, type YamlNode } from "../../../core/yaml/node.ts";
import { parseExpression, parsePredicate, parseText } from "../../../expr/parse.ts";
import type { Expression } from "../../../expr/tree.ts";
import type { Assertion } from "../format/assertion.ts";
import { scalarsIn } from "../format/checked.ts";
import { isOutputName } from "../format/controls.ts";
import type { Identity } from "../format/identity.ts";
import type { StepFile } from "../format/step.ts";
import { type ValueSource, writtenNode } from "../format/value.ts";

/** An expression of a step, and where it stands. */
export interface Site {
  text: string;
  /** `text` is a string with placeholders. In a `predicate` the bare names are fields of some data. */
  syntax: "text" | "predicate" | "expression";
  /** When it is evaluated: before the request, or with the response at hand. */
  time: "before" | "after";
  /** For `repeat`, a bare name may also be one of the step's outputs. */
  readsOutputsByName?: boolean;
  /** It is evaluated once a `receive` step has read, so it has the names of a stream's messages. */
  hasMessages?: boolean;
  span(): Span | undefined;
}

/** The parts of a step that can hold expressions or name other steps. */
export type Reading = Partial<Omit<StepFile, "node">>;

/** Gives the text to put in the place of a site's own. */
export type Rewrite = (site: Site) => string;

export function treeOf({ text, syntax }: Site): Expression {
  if (syntax === "text") return parseText(text);
  return syntax === "predicate" ? parsePredicate(text) : parseExpression(text);
}

/** A copy of an object with some of its keys changed, where it has them. */
export function edited<T extends object>(
  object: T,
  changes: { [K in keyof T]?: (value: Exclude<T[K], undefined>) => T[K] },
): T {
  const copy = { ...object };
  for (const key in changes) {
    const change = changes[key];
    if (change && copy[key] !== undefined) copy[key] = change(copy[key] as never);
  }
  return copy;
}

/** The span of one string in a YAML value, else of the whole value. */
function spanOfText(node: YamlNode | undefined, text: string): Span | undefined {
  return scalarsIn(node).find((scalar) => scalar.text.includes(text)) ?? node;
}

/** Rewrites each string of a value that holds placeholders. */
export function mapTexts(value: Json, node: () => YamlNode | undefined, time: Site["time"], rewrite: Rewrite): Json {
  return mapStrings(value, (text) => {
    return text.includes("{{") ? rewrite({ text, syntax: "text", time, span: () => spanOfText(node(), text) }) : text;
  });
}

/** A copy of a step with each of its expressions rewritten. */
export function mapExpressions<T extends Reading>(step: T, rewrite: Rewrite): T {
  const under = (holder: object, key: string) => (): YamlNode | undefined => entryOf(originOf(holder), key)?.value;
  const at = (holder: object, key: string | number, syntax: Site["syntax"], time: Site["time"]) => (text: string) =>
    rewrite({
      text,
      syntax,
      time,
      hasMessages: time === "after" && step.receive !== undefined,
      span: () => spanOf(holder, key),
    });
  const filtering = <S extends { filter?: string }>(select: S): S =>
    select.filter === undefined
      ? select
      : { ...select, filter: at(select, "filter", "predicate", "before")(select.filter) };
  const sources = (time: Site["time"]) => (values: Dictionary<ValueSource>) =>
    mapValues(values, (source) =>
      source.raw ? source : edited(source, {
        value: (value) => mapTexts(value, () => writtenNode(source, "value"), time, rewrite),
        pool: (pool) => pool.map((entry) => mapTexts(entry, () => writtenNode(source, "pool"), time, rewrite)),
        select: filtering,
      }));
  const identity = (time: Site["time"]) => (as: Identity): Identity => {
    if (typeof as === "string") return as;
    return { ...as, headers: mapValues(as.headers, (text, name) => at(as.headers, name, "text", time)(text)) };
  };
  const assertion = (one: Assertion): Assertion =>
    edited(one, {
      value: (value) => mapTexts(value, under(one, "value"), "after", rewrite),
      expr: at(one, "expr", "predicate", "after"),
    });
  const inRepeat = (holder: object, key: string, syntax: Site["syntax"]) => (text: string) =>
    rewrite({ text, syntax, time: "after", readsOutputsByName: true, span: () => spanOf(holder, key) });
  return edited<Reading>(step, {
    when: at(step, "when", "expression", "before"),
    each: (each) => {
      if (typeof each === "string") return at(step, "each", "expression", "before")(each);
      return each.map((item) => mapTexts(item, under(step, "each"), "before", rewrite));
    },
    as: identity("before"),
    values: sources("before"),
    selections: (all) => mapValues(all, filtering),
    mutations: (all) => all.map((mutation) => edited(mutation, { set: sources("before") })),
    check: (all) => withOrigin(all.map((text, index) => at(all, index, "expression", "after")(text)), originOf(all)),
    save: (all) => mapValues(all, (saved) => edited(saved, { value: at(saved, "value", "expression", "after") })),
    assertions: ({ mechanical }) => ({ mechanical: mechanical?.map(assertion) }),
    repeat: (repeat) =>
      edited(repeat, {
        until: inRepeat(repeat, "until", "predicate"),
        // An output may have a name that is no expression, such as `next-page`.
        next: (next) =>
          mapValues(next, (text, input) => isOutputName(text) ? text : inRepeat(next, input, "expression")(text)),
      }),
    send: (message) => mapTexts(message, under(step, "send"), "before", rewrite),
    receive: (receive) => edited(receive, { until: at(receive, "until", "expression", "after") }),
    cleanup: (cleanup) => edited(cleanup, { values: sources("after"), as: identity("after") }),
  }) as T;
}

export function sitesOf(step: Reading): Site[] {
  const sites: Site[] = [];
  mapExpressions(step, (site) => {
    sites.push(site);
    return site.text;
  });
  return sites;
}
