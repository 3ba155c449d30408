/** The values of a move: the graph's own, good ones that fit the description, and the fuzzer's. */
import { exampleOf, factsOf, type SpecNode } from "../../../contract/openapi/mod.ts";
import { freshValue, isNaming, isProse, isReference, withoutRealHosts } from "../../../contract/resources/mod.ts";
import { isObject, type Json, mapStrings, toDouble } from "../../../core/json.ts";
import type { Random } from "../../../core/random.ts";
import { isSensitiveName } from "../../../core/sensitive/names.ts";
import type { BoundSource } from "../../../suites/graph/engine.ts";
import type { FuzzMode } from "../../../suites/graph/project/mod.ts";
import type { Field } from "../../fuzz/case.ts";
import { valuesFor } from "../../fuzz/catalogue.ts";
import { factsFrom } from "../../fuzz/spec.ts";
import type { Endpoint, EndpointInput } from "../map/endpoint.ts";
import { isFresh } from "../map/harm.ts";
import { lastKey } from "../model/fields.ts";

const FRESH_TEXT = "aat{{random 8}}";
/** An id that nothing is likely to have. */
const NOBODYS_ID = 2_147_480_000;
/** The same in every run, so that a seed repeats. */
const SOME_TIME = "2030-01-15T10:00:00Z";
const POINTS_ELSEWHERE = /owner|assignee|parent|milestone|^user$|^new.?name$|^(?:sha|etag|version|revision)$/i;

/** Whether an input names something else, or proves who is calling, so that a made-up value would be wrong. */
export function isOffLimits(input: EndpointInput): boolean {
  const name = lastKey(input);
  const isFile = input.schema !== undefined && factsOf(input.schema).format === "binary";
  return isFile || isReference(name) || POINTS_ELSEWHERE.test(name) || isSensitiveName(name);
}

function goodNumber({ min, max }: Pick<Field, "min" | "max">, random: Random): number {
  const least = min === undefined ? Math.min(1, toDouble(max ?? 1)) : Math.ceil(toDouble(min));
  const most = Math.min(least + 8, Math.floor(toDouble(max ?? Infinity)));
  return most < least ? toDouble(min ?? least) : least + random.below(most - least + 1);
}

function fromSchema(name: string, schema: SpecNode, random: Random, depth: number): Json {
  const facts = factsOf(schema);
  const field = factsFrom(schema);
  if (field.members?.length) return field.members[random.below(field.members.length)];
  if (field.kind === "boolean") return random.below(2) === 0;
  if (field.kind === "integer" && isReference(name)) return NOBODYS_ID;
  if ((field.kind === "integer" || field.kind === "decimal") && !facts.multipleOf) return goodNumber(field, random);
  if (field.kind === "list" && facts.items && depth < 2 && (facts.minItems ?? 0) <= 1) {
    return [fromSchema(name, facts.items, random, depth + 1)];
  }
  if (field.kind === "object" && depth < 2 && facts.properties.size > 0) {
    const sent = [...facts.properties].filter(([key, inner]) =>
      !factsOf(inner).readOnly && (facts.required.has(key) || isProse(key) || isNaming(key) && !isReference(key))
    );
    return Object.fromEntries(sent.map(([key, inner]) => [key, fromSchema(key, inner, random, depth + 1)]));
  }
  const isWorded = field.kind === "string" && (facts.example === undefined || isProse(name) || isNaming(name));
  const fresh = isWorded ? freshValue(name, schema, undefined, !isReference(name)) : undefined;
  if (fresh?.kind === "unique") return `${fresh.prefix}{{random ${fresh.length}}}${fresh.suffix}`;
  return withoutRealHosts(exampleOf(schema, "minimal", name));
}

/** A value that the operation should take. */
export function goodValue(input: EndpointInput, random: Random): Json {
  const { schema, field, default: usual } = input;
  if (isFresh(input) && usual?.value !== undefined) return usual.value;
  if (schema) return fromSchema(lastKey(input), schema, random, 0);
  if (field?.members?.length) return field.members[random.below(field.members.length)];
  if (field?.kind === "boolean") return random.below(2) === 0;
  if (field?.kind === "integer" || field?.kind === "decimal") {
    return isReference(input.name) ? NOBODYS_ID : goodNumber(field, random);
  }
  const byKind: Record<string, Json> = { list: [], object: {}, date: SOME_TIME.slice(0, 10), datetime: SOME_TIME };
  return usual?.value ?? byKind[field?.kind ?? ""] ?? FRESH_TEXT;
}

/** Whether a value holds made-up text. */
export function hasFreshText(value: Json | undefined): boolean {
  return (typeof value === "string" || isObject(value)) && JSON.stringify(value).includes("{{random");
}

/** The graph's default. `serial` keeps apart the ids that are made from the time. */
export function usualValue({ default: usual }: EndpointInput, random: Random, serial: number): BoundSource | undefined {
  if (usual?.pool && !usual.constraint) return { value: usual.pool[random.below(usual.pool.length)] };
  if (usual?.value === undefined) return usual && { ...usual, inherited: true };
  const spread = (text: string): string =>
    text.replace("{{unixtime}}", `{{unixtime + ${serial % 99_991 * 1000} seconds}}`);
  const value = mapStrings(usual.value, spread);
  return JSON.stringify(value) === JSON.stringify(usual.value) ? { ...usual, inherited: true } : { value };
}

export interface OddValue {
  input: EndpointInput;
  strategy: string;
  mode: FuzzMode;
  source: BoundSource;
}

/** The fuzzer's values for an endpoint, a refusable one first and then every other one. */
export function oddValues({ inputs }: Endpoint, random: Random): OddValue[] {
  const open = inputs.filter((one) =>
    !one.link && (one.place === "body" || one.place === "query") && !isOffLimits(one)
  );
  const all = open.flatMap((input) => {
    const { field } = input;
    const samples = field ? valuesFor(field, SOME_TIME) : [];
    if (field?.nulled) samples.push(["null", field.nulled, null]);
    return samples.flatMap(([strategy, mode, value = null]): OddValue | [] => {
      if (strategy.startsWith("pool")) return [];
      // A name stays one that cannot exist already.
      const isName = isFresh(input) && typeof value === "string" && value.trim() !== "" && !value.includes("{{");
      const isKeptFresh = isName && (mode === "edge" || String(value).length > 20) && !String(value).includes("@");
      const rest = String(value).slice(mode === "edge" ? 0 : 11);
      const source = isKeptFresh ? { value: FRESH_TEXT + rest } : { value: withoutRealHosts(value), raw: true };
      return { input, strategy, mode, source };
    });
  });
  const { negative = [], other = [] } = Object.groupBy(random.shuffled(all), ({ mode }) => {
    return mode === "negative" ? "negative" : "other";
  });
  const longest = Math.max(negative.length, other.length);
  return Array.from({ length: longest }, (_, index) => [negative.at(index) ?? [], other.at(index) ?? []].flat()).flat();
}
