/** OpenAPI's `style` and `explode`: how a value is written into a path, query, header or cookie. */
import type { Style as DeclaredStyle } from "../contract/openapi/parts.ts";
import { isObject, type Json } from "../core/json.ts";
import { asText, percentEncode } from "../core/text.ts";

export interface Style extends DeclaredStyle {
  allowReserved?: boolean;
}

/** The default in a query and a cookie. */
export const EXPLODED_FORM: Style = { style: "form", explode: true };
/** The default in a path and a header. */
export const SIMPLE: Style = { style: "simple", explode: false };

export type Encode = (text: string) => string;

/** For `allowReserved`. `&`, `#` and `+` are still encoded, since they would end or change the value. */
export const keepReserved: Encode = (text) =>
  percentEncode(text).replace(/%(?:2[14789ACF]|3[ABDF]|40|5[BD])/g, decodeURIComponent)
    .replace(/%25(?=[\dA-Fa-f]{2})/g, "%");

/** Encodes only what a cookie cannot carry, so that a token which a server set goes back as it came. */
export const cookieEncode: Encode = (text) =>
  text.replace(/[^\x21\x23-\x2b\x2d-\x3a\x3c-\x5b\x5d-\x7e]+/g, percentEncode);

/** A value's encoded parts. An exploded object gives `key=value`, and an unexploded one keys and values in turn. */
function partsOf(value: Json, explode: boolean, encode: Encode): string[] {
  if (!isObject(value)) return (Array.isArray(value) ? value : [value]).map((item) => encode(asText(item)));
  const pairs = Object.entries(value).map(([key, item]) => [encode(key), encode(asText(item))]);
  return explode ? pairs.map((pair) => pair.join("=")) : pairs.flat();
}

/** The `simple`, `label` and `matrix` styles, for paths and headers. */
export function inlineText(name: string, value: Json, { style, explode }: Style, encode: Encode): string {
  if (style === "matrix") {
    return pairsOf(name, value, { style, explode }, encode).map((pair) => `;${pair.replace(/=$/, "")}`).join("");
  }
  const parts = partsOf(value, explode, encode);
  return style === "label" ? `.${parts.join(explode ? "." : ",")}` : parts.join(",");
}

const DELIMITERS: Record<string, string> = { spaceDelimited: "%20", pipeDelimited: "%7C", tabDelimited: "%09" };

function deepPairs(key: string, value: Json, encode: Encode): string[] {
  if (!isObject(value) && !Array.isArray(value)) return [`${key}=${encode(asText(value))}`];
  return Object.entries(value).flatMap(([name, item]) => deepPairs(`${key}%5B${percentEncode(name)}%5D`, item, encode));
}

/** The `name=value` pairs of the `form`, delimited and `deepObject` styles, for queries, cookies and form bodies. */
export function pairsOf(name: string, value: Json, { style, explode }: Style, encode: Encode): string[] {
  const key = percentEncode(name);
  if (style === "deepObject") return deepPairs(key, value, encode);
  const parts = partsOf(value, explode, encode);
  if (!explode) return [`${key}=${parts.join(Object.hasOwn(DELIMITERS, style) ? DELIMITERS[style] : ",")}`];
  return isObject(value) ? parts : parts.map((part) => `${key}=${part}`);
}
