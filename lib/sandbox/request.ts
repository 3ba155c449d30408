/** Reads an HTTP request's parameters and body, and checks them against its route. */
import { isObject, own } from "../core/json.ts";
import type { Input } from "./operation.ts";
import { invalid, type Violation } from "./refusal.ts";
import type { Route } from "./routes.ts";
import { fromText, type Schema, violationsOf } from "./schema.ts";

export interface Received {
  method: string;
  path: string;
  query: URLSearchParams;
  header(name: string): string | undefined;
  text: string;
}

function decodeSegment(name: string, text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw invalid({ field: name, description: "has a broken percent escape" });
  }
}

/** A repeated field becomes a list, which no scalar's schema accepts. */
function fromTexts(schema: Schema | undefined, texts: string[]): unknown {
  return texts.length === 1 ? fromText(schema, texts[0]) : texts;
}

function readBody({ content }: NonNullable<Route["requestBody"]>, request: Received): [unknown, Schema] {
  const type = (request.header("content-type") ?? "").split(";")[0].trim().toLowerCase();
  const schema = own(content, type)?.schema;
  if (!schema) throw invalid({ field: "", description: `must be sent as ${Object.keys(content).join(" or ")}` });
  if (type !== "application/json") {
    const fields = [...Map.groupBy(new URLSearchParams(request.text), ([name]) => name)].map((
      [name, pairs],
    ) => [name, fromTexts(own(schema.properties, name), pairs.map(([, text]) => text))]);
    return [Object.fromEntries(fields), schema];
  }
  try {
    return [JSON.parse(request.text), schema];
  } catch {
    throw invalid({ field: "", description: "is not valid JSON" });
  }
}

/** Throws when the body cannot be read at all. `path` is the part below `/{region}/v1`. */
export function readInput(route: Route, path: string, request: Received): { input: Input; violations: Violation[] } {
  let input: Input = {};
  let violations: Violation[] = [];
  if (route.requestBody && (route.requestBody.required || request.text !== "")) {
    const [body, schema] = readBody(route.requestBody, request);
    violations = violationsOf(schema, body);
    if (!isObject(body)) throw invalid(...violations);
    input = body;
  }
  const segments = new Map(Object.entries(route.pattern.exec(path)?.groups ?? {}));
  const sources = {
    path: (name: string) => [segments.get(name) ?? []].flat().map((text) => decodeSegment(name, text)),
    query: (name: string) => request.query.getAll(name),
    header: (name: string) => [request.header(name) ?? []].flat(),
  };
  for (const { name, in: place, schema } of route.parameters) {
    const texts = sources[place](name);
    if (texts.length === 0) continue;
    input[name] = fromTexts(schema, texts);
    violations.push(...violationsOf(schema, input[name], name));
  }
  return { input, violations };
}
