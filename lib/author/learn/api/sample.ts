/** What a call that succeeded sent and got, as a list of the values that another call might need. */
import { folded, nounOf } from "../../../contract/resources/mod.ts";
import { isNumber, isObject, type Json, type JsonObject } from "../../../core/json.ts";
import { isSensitiveName } from "../../../core/sensitive/names.ts";
import { percentDecode } from "../../../core/text.ts";
import { valueAt } from "../../../query/pointer.ts";
import type { Endpoint } from "./endpoint.ts";
import { homeOf } from "./layout.ts";
import type { Spot } from "./recipe.ts";

export interface Exchanged {
  inputs: JsonObject;
  outputs: JsonObject;
  body?: Json;
  location?: string;
}

export interface Seen {
  spot: Spot;
  value: Json;
  /** Its property's name, folded. Empty for an item of a list of plain values. */
  name: string;
  /** For a property of something that the returned thing holds, such as its `owner`: the name of that, folded. */
  holder?: string;
}

/** Finds the texts that a `FRESH_TEXT` became. */
export const FRESH_TOKEN = /aat[\da-z]{8}/gi;

export function tokensIn(value: Json | undefined): string[] {
  return (JSON.stringify(value)?.match(FRESH_TOKEN) ?? []).map((token) => token.toLowerCase());
}

const ENVELOPE = /^(data|results?|items|records|entries|values?|content|keys|list|response)$/;
const DEEPEST = 4;
const LONGEST_ID = 200;

export function valueIn({ inputs, outputs, body, location }: Exchanged, { in: place, keys }: Spot): Json | undefined {
  if (place === "location") return location && percentDecode(/([^/]+)\/?$/.exec(location.split("?")[0])?.[1] ?? "");
  const root = place === "body" ? body : place === "input" ? inputs : outputs;
  return root === undefined ? undefined : valueAt(root, keys.map(String)) ?? undefined;
}

/** The plain values in a value. Of a list, only the first item is looked at. */
function* plainValues(value: Json, keys: Spot["keys"] = []): Generator<[Spot["keys"], Json]> {
  if (isNumber(value) || (typeof value === "string" && value !== "" && value.length <= LONGEST_ID)) yield [keys, value];
  if (keys.length >= DEEPEST) return;
  if (Array.isArray(value) && value.length > 0) yield* plainValues(value[0], [...keys, 0]);
  for (const [key, inner] of isObject(value) ? Object.entries(value) : []) yield* plainValues(inner, [...keys, key]);
}

export function seenIn(endpoint: Endpoint, exchanged: Exchanged): Seen[] {
  const { body = null, inputs } = exchanged;
  const noun = folded(nounOf(homeOf(endpoint)));
  const isEnvelope = (key: string) =>
    ENVELOPE.test(key) || folded(key).replace(/e?s$/, "") === noun.replace(/e$/, "") || folded(key) === noun;
  const returned = [...plainValues(body)].map(([keys, value]): Seen => {
    const names = keys.filter((key) => typeof key === "string");
    const isWrapped = keys.length > 1 && typeof keys[0] === "string" && isEnvelope(keys[0]);
    const [name = "", holder] = names.slice(isWrapped ? 1 : 0).map(folded).reverse();
    return { spot: { in: "body", keys }, value, name, holder };
  });
  const sent = endpoint.fields.filter((field) => field.in === "body" && !endpoint.onlyAsks).flatMap((field) =>
    [...plainValues(inputs[field.input] ?? null, [field.input])].map(([keys, value]): Seen => {
      const name = keys.slice(1).findLast((key) => typeof key === "string") ?? field.name;
      return { spot: { in: "input", keys }, value, name: folded(name) };
    })
  );
  const spot: Spot = { in: "location", keys: [] };
  const last = valueIn(exchanged, spot);
  const located = last ? [{ spot, value: last, name: "" }] : [];
  const isCredential = ({ spot: { keys } }: Seen) => isSensitiveName(String(keys.at(-1) ?? ""));
  return [...returned, ...sent, ...located].filter((one) => !isCredential(one));
}
