/** The fields of what was sent and of what came back, and when two values count as the same. */
import { wordsOf } from "../../../contract/resources/mod.ts";
import { jsonEquals } from "../../../core/decimal.ts";
import { isNumber, isObject, type Json, type JsonObject, own } from "../../../core/json.ts";
import { isSensitiveName } from "../../../core/sensitive/names.ts";
import { valueText } from "../../../expr/values.ts";
import { bodyInputs, type Endpoint, type Resource } from "../map/endpoint.ts";

/** A value that is not a mapping, and the keys that lead to it. */
export interface Leaf {
  keys: string[];
  value: Json;
}

export interface SentLeaf extends Leaf {
  /** The input that holds it, and then the keys inside that input. */
  inputKeys: string[];
}

/** The part of a body that describes one resource, and the keys that lead to it. */
export interface Entity {
  keys: string[];
  value: JsonObject;
}

const DEEPEST = 3;
const MADE_UP = /aat[0-9a-z]{4,}/;

/** Whether a value is text that the run made up, which no server would arrive at by itself. */
export function isMadeUp(value: Json | undefined): value is string {
  return typeof value === "string" && MADE_UP.test(value);
}

export function leavesOf(value: Json, keys: string[] = []): Leaf[] {
  if (!isObject(value)) return [{ keys, value }];
  return keys.length < DEEPEST ? Object.entries(value).flatMap(([key, child]) => leavesOf(child, [...keys, key])) : [];
}

export function valueAt(value: Json | undefined, keys: readonly string[]): Json | undefined {
  return keys.reduce((holder, key) => (isObject(holder) ? own(holder, key) : undefined), value);
}

export function lastKey({ keys }: Pick<Leaf, "keys">): string {
  return keys.at(-1) ?? "";
}

/** The body fields of a request. Secrets are left out, since a server is right not to give them back. */
export function sentLeaves(endpoint: Endpoint, inputs: JsonObject): SentLeaf[] {
  return bodyInputs(endpoint).flatMap(({ name, keys }) => {
    const value = own(inputs, name);
    const leaves = value === undefined ? [] : leavesOf(value);
    return leaves.map((leaf) => ({
      value: leaf.value,
      keys: [...keys, ...leaf.keys],
      inputKeys: [name, ...leaf.keys],
    }));
  }).filter((leaf) => !isSensitiveName(lastKey(leaf)));
}

/** Where an entity has a field that was sent at `keys`. The request may have had an envelope that it lacks. */
export function placeIn(entity: Json, keys: string[]): string[] {
  const inner = keys.slice(1);
  return inner.length > 0 && valueAt(entity, [keys[0]]) === undefined && valueAt(entity, inner) !== undefined
    ? inner
    : keys;
}

/** As `placeIn`, for a verdict. An optional part of a request that needs other parts, such as an `author`, is no envelope. */
export function surePlaceIn(entity: Json, keys: string[], writer: Endpoint): string[] {
  const needed = bodyInputs(writer).filter(({ optional }) => !optional);
  const isSidePart = needed.length > 0 && needed.every((input) => input.keys[0] !== keys[0]);
  return isSidePart ? keys : placeIn(entity, keys);
}

/** Of the body and the mappings in it, the one with the most fields that a create or an update takes. */
export function entityOf(body: Json | undefined, { create, updates }: Resource): Entity | undefined {
  if (!isObject(body)) return undefined;
  const names = new Set(["id", ...[create, ...updates].flatMap(bodyInputs).map(({ keys }) => keys[0])]);
  const score = ({ value }: Entity): number => Object.keys(value).filter((key) => names.has(key)).length;
  const inner = Object.entries(body).flatMap(([key, value]) => (isObject(value) ? { keys: [key], value } : []));
  const whole: Entity = { keys: [], value: body };
  return "id" in body ? whole : inner.reduce((best, one) => (score(one) > score(best) ? one : best), whole);
}

export function isBlank(value: Json | undefined): boolean {
  return value === undefined || value === null || value === "" || (Array.isArray(value) && value.length === 0);
}

function folded(value: Json): string {
  return valueText(value).normalize("NFKC").toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}

/** Whether `found` is `sent` as a server may tidy it: in another case, type, order or notation, or with more around it. */
export function isTidied(sent: Json, found: Json | undefined): boolean {
  if (found === undefined || isBlank(found)) return isBlank(sent) || sent === 0 || sent === false;
  if (jsonEquals(sent, found)) return true;
  if (Array.isArray(sent)) {
    return sent.length > 0 && sent.every((item) => folded(found).includes(folded(item)));
  }
  if (typeof sent === "boolean") return Number(sent) === found || String(sent) === found;
  if (typeof sent !== "string") return Number(valueText(sent)) === Number(valueText(found));
  if (/^\d{4}-\d\d-\d\d/.test(sent)) return Math.abs(Date.parse(sent) - Date.parse(valueText(found))) <= 86_400_000;
  return isMadeUp(sent) ? folded(found).includes(folded(sent)) : folded(found) === folded(sent);
}

/** A field that a server may change on any request: a time, a counter of visits, or a value of the one response. */
export function isBookkeeping({ keys, value }: Leaf): boolean {
  const words = keys.flatMap(wordsOf);
  const isTime = typeof value === "string" && /^\d{4}-\d\d-\d\d[T ]\d\d:/.test(value);
  const pattern = /^(?:at|time|timestamp|updated|modified|last|views?|hits|attempts?|ttl|expires?|age|request|trace)$/;
  return isTime || words.some((word) => pattern.test(word));
}

/** Whether a number is only an amount. One that is a state, a time or an id may rightly keep an item out of a list. */
export function isAmount(leaf: Leaf): boolean {
  const pattern = /^(?:id|status|state|type|kind|mode|level|visibility|flags?|date|on|start|end|from|until)$/;
  return isNumber(leaf.value) && !isBookkeeping(leaf) && !leaf.keys.flatMap(wordsOf).some((word) => pattern.test(word));
}
