/** JSONPath (RFC 9535). */
import type { Json } from "../../core/json.ts";
import { overLimit } from "../../core/limits.ts";
import { budget } from "../budget.ts";
import { Cursor } from "../cursor.ts";
import { segments } from "./parse.ts";
import { applySegments, type JsonNode } from "./select.ts";

export type { JsonNode };

/** Parses a query once. The function that it gives selects nodes, in the query's order. */
export function compileJsonPath(query: string): (document: Json) => JsonNode[] {
  const cursor = new Cursor(query, "JSONPath", "bad-jsonpath");
  cursor.expect("$");
  const parsed = segments(cursor).segments;
  if (!cursor.done) throw cursor.expected('".", "[" or the end');
  return (value) => {
    const root = { value };
    try {
      return applySegments(parsed, root, { root, spend: budget(`the JSONPath query ${query}`) });
    } catch (thrown) {
      // Comparing two containers is the one thing here that recurses into the document.
      throw thrown instanceof RangeError ? overLimit("NESTING", "the JSON document") : thrown;
    }
  };
}

/** The values that a query selects. */
export function jsonPath(document: Json, query: string): Json[] {
  return compileJsonPath(query)(document).map((node) => node.value);
}

/** The keys that lead from the root to a node. */
export function keysOf(node: JsonNode): string[] {
  const keys: string[] = [];
  for (; node.parent; node = node.parent) keys.push(String(node.key));
  return keys.reverse();
}
