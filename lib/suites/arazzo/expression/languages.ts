/** The three selector languages behind one face. Loaded only for a document that uses one. */
import { problem } from "../../../core/diagnostic.ts";
import { type Json, tryParseJson, typeOf } from "../../../core/json.ts";
import { compileJsonPath, keysOf } from "../../../query/jsonpath/mod.ts";
import { parsePointer, valueAt, withValueAt } from "../../../query/pointer.ts";
import { escapeXml, withContent } from "../../../query/xml/write.ts";
import { asBoolean, compileXPath, parseXml, stringValue, type XmlNode } from "../../../query/xpath/mod.ts";
import { asText } from "./embed.ts";

export interface Query {
  select(context: Json): Json[];
  /** Whether a criterion passes, where that is not simply "something was selected". */
  test?(context: Json): boolean;
  /** The payload with `value` at the one place selected. */
  replace(payload: Json, value: Json): Json;
}

function only<T>(places: T[], target: string): T {
  if (places.length === 1) return places[0];
  throw problem("replacement", `the replacement target ${target} selects ${places.length} places, and must select one`);
}

function placed(payload: Json, keys: string[], value: Json, target: string): Json {
  const result = withValueAt(payload, keys, value);
  return only(result === undefined ? [] : [result], target);
}

/** A step's criteria and outputs read the same body one after another. */
let latest: { text: string; document: WeakRef<XmlNode> } | undefined;

function xml(context: Json): XmlNode {
  if (typeof context !== "string") throw problem("bad-xml", `XPath needs XML text, and got a JSON ${typeOf(context)}`);
  const document = (latest?.text === context ? latest.document.deref() : undefined) ?? parseXml(context);
  latest = { text: context, document: new WeakRef(document) };
  return document;
}

/** JSON that arrived as text, in a header or a string field, is read as JSON. */
const json = (context: Json) =>
  typeof context === "string" && /^\s*[[{]/.test(context) ? tryParseJson(context) ?? context : context;

export const LANGUAGES: Record<string, (text: string) => Query> = {
  jsonpointer(text) {
    const keys = parsePointer(text);
    return {
      select: (context) => [valueAt(json(context), keys)].filter((value) => value !== undefined),
      replace: (payload, value) => placed(payload, keys, value, text),
    };
  },
  jsonpath(text) {
    const select = compileJsonPath(text);
    return {
      select: (context) => select(json(context)).map((node) => node.value),
      replace: (payload, value) => placed(payload, keysOf(only(select(payload), text)), value, text),
    };
  },
  xpath(text) {
    const evaluate = compileXPath(text);
    return {
      select(context) {
        const value = evaluate(xml(context));
        if (Array.isArray(value)) return value.map(stringValue);
        return typeof value === "number" && !Number.isFinite(value) ? [] : [value];
      },
      test: (context) => asBoolean(evaluate(xml(context))),
      replace(payload, value) {
        const nodes = evaluate(xml(payload));
        return withContent(payload as string, only(Array.isArray(nodes) ? nodes : [], text), escapeXml(asText(value)));
      },
    };
  },
};
