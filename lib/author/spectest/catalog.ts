/** The operations of a suite's servers, and how they differ from those that its log knows. */
import { factsOf } from "../../contract/openapi/schema.ts";
import type { SpecNode } from "../../contract/openapi/node.ts";
import type { Operation } from "../../contract/openapi/operation.ts";
import { matchPath, pathNames } from "../../contract/openapi/paths.ts";
import { brokenRefs } from "../../contract/openapi/refs.ts";
import { loadSpec, type Spec } from "../../contract/openapi/spec.ts";
import { acceptedBy } from "../../contract/resources/entity.ts";
import { problem, throwErrors } from "../../core/diagnostic.ts";
import { shortDigest } from "../../core/digest.ts";
import { isObject, type Json, type JsonObject, sortedJson } from "../../core/json.ts";
import { compareText } from "../../core/text.ts";
import { splitCall } from "../../suites/spectest/call.ts";
import type { Catalog } from "../../suites/spectest/log.ts";
import { PLACEHOLDER } from "../../suites/spectest/placeholders.ts";

export interface Api {
  alias: string;
  spec: Spec;
}

/** An operation of one of the servers. */
export interface Entry extends Api {
  operation: Operation;
}

export type Difference = Record<"added" | "changed" | "removed" | "restored", string[]>;

/** `sources` are `alias=path`. */
export function loadApis(sources: readonly string[]): Api[] {
  if (sources.length === 0) {
    throw problem("bad-api", "name an OpenAPI file for each server: --api alias=path", { kind: "usage" });
  }
  const apis: Api[] = [];
  for (const source of sources) {
    const [, alias, path] = /^([a-z][a-z0-9_-]*)=(.+)$/s.exec(source) ?? [];
    if (!alias || apis.some((api) => api.alias === alias)) {
      throw problem("bad-api", `"${source}" must be alias=path, with an alias of its own in lower case`, {
        kind: "usage",
      });
    }
    const spec = loadSpec(path);
    // An operation that cannot be read must not count as changed or removed.
    throwErrors(spec.operations.flatMap((operation) => brokenRefs(operation.parts)));
    apis.push({ alias, spec });
  }
  return apis;
}

export function keyOf(alias: string, { method, path }: Operation): string {
  return `${method} {${alias}}${path}`;
}

export function entriesOf(apis: readonly Api[]): Map<string, Entry> {
  return new Map(
    apis.flatMap((api) => api.spec.operations.map((operation) => [keyOf(api.alias, operation), { ...api, operation }])),
  );
}

/** These explain an operation, and change nothing that a test sends or gets. */
const PROSE = /^(?:description|summary|title|examples?|externalDocs|x-go-\w+)$/;

/** The parts of an operation with all that they refer to, each once. */
function essenceOf(operation: Operation): string {
  const nodes = new Map<unknown, SpecNode>(operation.parts.map((part) => [part.value, part]));
  function stripped(node: SpecNode, isNames: boolean): Json {
    if (Array.isArray(node.value)) return node.items().map((item) => stripped(item, false));
    if (!isObject(node.value)) return node.value ?? null;
    const target = isNames ? undefined : node.refTarget();
    if (target && !nodes.has(target.value)) nodes.set(target.value, target);
    const kept = node.entries().filter(([key]) => isNames || !PROSE.test(key));
    return Object.fromEntries(kept.map(([key, inner]) => [key, stripped(inner, !isNames && key === "properties")]));
  }
  const texts: string[] = [];
  for (const node of nodes.values()) texts.push(sortedJson(stripped(node, false)));
  return JSON.stringify([texts.sort(), operation.responses.map(({ status }) => status).sort(), operation.security]);
}

export function signatureOf(operation: Operation): JsonObject {
  const { properties, required } = acceptedBy(operation);
  const typeText = (schema: SpecNode, isRequired: boolean): string =>
    `${factsOf(schema).type ?? "any"}${isRequired ? " required" : ""}`;
  const request = Object.fromEntries([
    ...operation.parameters.map((one) => [`${one.in}.${one.name}`, typeText(one.schema, one.required)]),
    ...[...properties].map(([name, schema]) => [`body.${name}`, typeText(schema, required.has(name))]),
  ]);
  const responses = operation.responses.map(({ status }) => Number(status)).filter(Boolean);
  return { request, responses, auth: operation.security.flat() };
}

export function catalogFor(entries: ReadonlyMap<string, Entry>): Catalog {
  const sorted = [...entries].sort(([a], [b]) => compareText(a, b));
  return Object.fromEntries(
    sorted.map((
      [key, { operation }],
    ) => [key, { hash: shortDigest(essenceOf(operation)), status: "active", sig: signatureOf(operation) }]),
  );
}

/** A server that is not among `aliases` was not named this time, so its operations are not removed. */
export function differenceOf(before: Catalog, now: Catalog, aliases: readonly string[]): Difference {
  const present = Object.keys(now);
  const wasActive = (key: string): boolean => key in before && before[key].status !== "removed";
  return {
    added: present.filter((key) => !(key in before)),
    changed: present.filter((key) => wasActive(key) && before[key].hash !== now[key].hash),
    removed: Object.keys(before).filter((key) =>
      wasActive(key) && !(key in now) && aliases.includes(splitCall(key).alias ?? "")
    ),
    restored: present.filter((key) => key in before && !wasActive(key)),
  };
}

/** The key of the operation that a call is to. A fixed segment wins over a parameter. */
export function keyOfCall(call: string, keys: Iterable<string>, defaultAlias: string): string | undefined {
  const { method, alias = defaultAlias, path } = splitCall(call);
  const prefix = `${method} {${alias}}`;
  const route = path.split("?")[0].replace(PLACEHOLDER, "0");
  const templates = [...keys].filter((key) => key.startsWith(prefix)).map((key) => key.slice(prefix.length));
  const fitting = templates.filter((template) =>
    template.split("/").length === route.split("/").length && matchPath(template, route)
  );
  const [best] = fitting.sort((a, b) => pathNames(a).length - pathNames(b).length || b.length - a.length);
  return best === undefined ? undefined : prefix + best;
}
