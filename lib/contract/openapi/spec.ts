/** Loads a Swagger 2.0 or OpenAPI 3 description. Nothing in it is resolved or compiled until it is used. */
import { type Diagnostic, problem, type Source } from "../../core/diagnostic.ts";
import { readSource } from "../../core/files.ts";
import { isObject, type Json } from "../../core/json.ts";
import { displayPath } from "../../core/path.ts";
import { parseDocument, type RemoteSources, rootOf } from "./files.ts";
import type { Dialect, SpecNode } from "./node.ts";
import { Operation } from "./operation.ts";
import { brokenRefs } from "./refs.ts";
import { namedSchemas } from "./schema.ts";
import { type SecurityScheme, securitySchemesAt, type Server, serversAt } from "./servers.ts";

const METHODS = new Set(["get", "put", "post", "delete", "options", "head", "patch", "trace", "query"]);

function operationsAt(path: string, item: SpecNode, root: SpecNode): Operation[] {
  const fixed = item.fields().filter(([key]) => METHODS.has(key))
    .map(([key, node]) => [key.toUpperCase(), node] as const);
  return [...fixed, ...item.field("additionalOperations").fields()]
    .filter(([, node]) => isObject(node.value))
    .map(([method, node]) => new Operation(method, path, node, item, root));
}

export class Spec {
  #operations?: Operation[];
  #byId?: Map<string | undefined, Operation>;
  #byRoute?: Map<string, Operation>;

  constructor(readonly root: SpecNode) {}

  get path(): string {
    return this.root.file.source.path;
  }

  get dialect(): Dialect {
    return this.root.file.dialect;
  }

  get title(): string | undefined {
    return this.root.get("info").follow().text("title");
  }

  get servers(): Server[] {
    return serversAt(this.root);
  }

  get securitySchemes(): SecurityScheme[] {
    return securitySchemesAt(this.root);
  }

  /** The named schemas. */
  get schemas(): Map<string, SpecNode> {
    return new Map(namedSchemas(this.root).fields());
  }

  /** In the order written. Webhooks and callbacks are left out, since the API calls those. */
  get operations(): Operation[] {
    return this.#operations ??= this.root.get("paths").fields()
      .filter(([path]) => !path.startsWith("x-"))
      .flatMap(([path, item]) => operationsAt(path, item, this.root));
  }

  /** The first operation with this `operationId`. */
  operation(id: string): Operation | undefined {
    this.#byId ??= new Map(this.operations.toReversed().map((operation) => [operation.id, operation]));
    return this.#byId.get(id);
  }

  /** The operation at a path as the description writes it, such as `/pets/{id}`. */
  operationAt(method: string, path: string): Operation | undefined {
    this.#byRoute ??= new Map(this.operations.map((operation) => [operation.route, operation]));
    return this.#byRoute.get(`${method} ${path}`) ?? this.#byRoute.get(`${method.toUpperCase()} ${path}`);
  }

  /** An error for every `$ref` in the description that leads nowhere. */
  brokenRefs(): Diagnostic[] {
    return brokenRefs([this.root]);
  }
}

function dialectOf(document: Json, source: Source): Dialect {
  const top = rootOf(source, document, "3.1");
  const version = top.text("openapi") ?? top.text("swagger");
  if (version === undefined) {
    const message = `${displayPath(source.path)} is not an OpenAPI description: it has no "openapi" or "swagger" key`;
    throw problem("not-openapi", message, { span: { source, start: 0, end: 0 } });
  }
  if (/^2(\.0)?$/.test(version)) return "2.0";
  if (/^3(\.0|$)/.test(version)) return "3.0";
  if (/^3\.[12](\.|$)/.test(version)) return "3.1";
  throw top.get(top.get("openapi").exists ? "openapi" : "swagger")
    .refusal("openapi-version", `OpenAPI version ${version} is not supported`, "aat reads 2.0, and 3.0 to 3.2");
}

/** Parses a description's text. Other files are found relative to `source.path`. */
export function parseSpec(source: Source, remote?: RemoteSources): Spec {
  const document = parseDocument(source);
  const root = rootOf(source, document, dialectOf(document, source), remote);
  const paths = root.get("paths");
  if ((paths.value ?? null) !== null && !isObject(paths.value)) {
    throw paths.refusal("not-openapi", `"paths" must be a mapping from paths to operations`);
  }
  return new Spec(root);
}

export function loadSpec(path: string): Spec {
  return parseSpec(readSource(path));
}

/** A document of plain JSON Schema, or one that holds some: reach a schema inside it with `get`. */
export function jsonSchema(document: Json, source: Source = { path: "<schema>", text: "" }): SpecNode {
  return rootOf(source, document, "3.1");
}
