/** The three query languages behind one interface. Loaded only for a document that uses one. */
import { problem } from "../../../core/diagnostic.ts";
import { type Json, tryParseJson, typeOf } from "../../../core/json.ts";
import { asText } from "../../../core/text.ts";
import { compileJsonPath, keysOf } from "../../../query/jsonpath/mod.ts";
import { parsePointer, valueAt, withValueAt } from "../../../query/pointer.ts";
import { escapeXml, withContent } from "../../../query/xml/write.ts";
import { asBoolean, compileXPath, parseXml, stringValue, type XmlNode } from "../../../query/xpath/mod.ts";
import type { QueryLanguage } from "../format/shapes.ts";

export interface Query {
  select(context: Json): Json[];
  /** Whether a criterion passes, where that is not simply "something was selected". */
  test?(context: Json): boolean;
  /** Puts `value` at the place selected, if there is exactly one. */
  replace(payload: Json, value: Json): { payload: Json; places: number };
}

function placed(payload: Json, places: string[][], value: Json): ReturnType<Query["replace"]> {
  if (places.length !== 1) return { payload, places: places.length };
  const result = withValueAt(payload, places[0], value);
  return result === undefined ? { payload, places: 0 } : { payload: result, places: 1 };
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
function json(context: Json): Json {
  return typeof context === "string" && /^\s*[[{]/.test(context) ? tryParseJson(context) ?? context : context;
}

export const LANGUAGES: Record<QueryLanguage, (text: string) => Query> = {
  jsonpointer(text) {
    const keys = parsePointer(text);
    return {
      select: (context) => [valueAt(json(context), keys)].filter((value) => value !== undefined),
      replace: (payload, value) => placed(payload, [keys], value),
    };
  },
  jsonpath(text) {
    const select = compileJsonPath(text);
    return {
      select: (context) => select(json(context)).map((node) => node.value),
      replace: (payload, value) => placed(payload, select(payload).map(keysOf), value),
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
        if (!Array.isArray(nodes) || nodes.length !== 1) {
          return { payload, places: Array.isArray(nodes) ? nodes.length : 0 };
        }
        return { payload: withContent(asText(payload), nodes[0], escapeXml(asText(value))), places: 1 };
      },
    };
  },
};
