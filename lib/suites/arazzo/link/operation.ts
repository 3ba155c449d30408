/** Finds the operation that a step names. */
import type { Operation } from "../../../contract/openapi/operation.ts";
import { parseSpec, type Spec } from "../../../contract/openapi/spec.ts";
import { type Diagnostic, problem, warning } from "../../../core/diagnostic.ts";
import { suggestion } from "../../../core/suggest.ts";
import type { Description, OperationReference } from "../document/model.ts";
import { standardOperationPath } from "../document/target.ts";
import type { WrittenSource } from "../format/shapes.ts";
import type { Sources } from "./sources.ts";

export interface FoundOperation {
  operation: Operation;
  spec: Spec;
  /** Absent for an `x-operation`. */
  source?: WrittenSource;
}

export interface Search {
  owner: Description;
  sources: Sources;
  /** Gets a warning for each loose spelling. */
  problems: Diagnostic[];
}

type By<T> = Extract<OperationReference, { by: T }>;

function isOpenApi({ type = "openapi" }: WrittenSource): boolean {
  return type === "openapi";
}

/** An `x-operation` is given a description of its own, which declares nothing but its address. */
function undescribed({ method, url }: By<"url">): FoundOperation {
  const origin = /^\w+:\/\/[^/?#]*/.exec(url)?.[0] ?? "";
  const path = url.slice(origin.length).replace(/^\/?/, "/");
  const document = { openapi: "3.2.0", servers: [{ url: origin }], paths: { [path]: { [method.toLowerCase()]: {} } } };
  const spec = parseSpec({ path: "<x-operation>", text: JSON.stringify(document) });
  return { operation: spec.operations[0], spec };
}

function byRoute({ path, method, source, span }: By<"route">, spec: Spec, problems: Diagnostic[]): Operation {
  const atPath = spec.operations.filter((operation) => operation.path === path);
  const found = method === undefined
    ? atPath
    : atPath.filter((operation) => operation.method.toUpperCase() === method.toUpperCase());
  if (found.length > 1) {
    const methods = found.map((operation) => operation.method.toLowerCase()).join(", ");
    throw problem("unsupported-operation-path", `the pointer must end in one of the path's methods: ${methods}`, {
      span,
    });
  }
  if (found.length === 0) {
    const wanted = method === undefined ? path : `${method.toUpperCase()} ${path}`;
    const known = spec.operations.map((operation) => method === undefined ? operation.path : operation.route);
    const hint = suggestion(wanted, new Set(known), "operations");
    throw problem("operation-id-not-found", `the source "${source}" has no operation "${wanted}"${hint}`, { span });
  }
  if (method === undefined) {
    const standard = standardOperationPath(source, path, found[0].method);
    const message = `a pointer with no method is not standard Arazzo; write ${standard}`;
    problems.push(warning("unsupported-operation-path", message, span));
  }
  return found[0];
}

async function inSource(source: WrittenSource, reference: By<"id" | "route">, search: Search): Promise<FoundOperation> {
  const { span } = reference;
  if (source.type === "arazzo") {
    const message = `the source "${source.name}" is an Arazzo document, which has workflows and no operations`;
    throw problem("unsupported-source-description-type", message, { span });
  }
  const spec = await search.sources.spec(source, search.owner);
  if (reference.by === "route") return { operation: byRoute(reference, spec, search.problems), spec, source };
  const operation = spec.operation(reference.id);
  if (operation) return { operation, spec, source };
  const hint = suggestion(reference.id, spec.operations.flatMap(({ id }) => id ?? []), "operations");
  const message = `the source "${source.name}" has no operation "${reference.id}"${hint}`;
  throw problem("operation-id-not-found", message, { span });
}

/** An id with no `$sourceDescriptions` before it may be `SOURCE.ID`, or belong to only one of several sources. */
async function byBareId(reference: By<"id">, apis: WrittenSource[], search: Search): Promise<FoundOperation> {
  const { id, span } = reference;
  const { owner, sources, problems } = search;
  const has = async (api: WrittenSource, wanted: string) => (await sources.spec(api, owner)).operation(wanted);
  const foundLoosely = (api: WrittenSource, plainId: string): Promise<FoundOperation> => {
    const message = `${id} is not standard Arazzo here; write $sourceDescriptions.${api.name}.${plainId}`;
    problems.push(warning("invalid-reference", message, span));
    return inSource(api, { ...reference, id: plainId }, search);
  };

  const prefixed = apis.find(({ name }) => id.startsWith(`${name}.`));
  if (prefixed && !await has(prefixed, id)) return await foundLoosely(prefixed, id.slice(prefixed.name.length + 1));
  if (apis.length === 1) return await inSource(apis[0], reference, search);
  const holders: WrittenSource[] = [];
  for (const api of apis) if (await has(api, id)) holders.push(api);
  if (holders.length === 1) return await foundLoosely(holders[0], id);
  const names = (holders.length > 0 ? holders : apis).map(({ name }) => name).join(", ");
  if (holders.length === 0) {
    throw problem("operation-id-not-found", `none of the sources ${names} has an operation "${id}"`, { span });
  }
  const message = `several sources have this operation, so name one: $sourceDescriptions.NAME.${id}`;
  throw problem("operation-id-ambiguous", message, { span, advice: `the sources are ${names}` });
}

/** Gives nothing for an AsyncAPI operation, or a source that the document's own check has reported as unknown. */
export async function findOperation(
  reference: OperationReference,
  search: Search,
): Promise<FoundOperation | undefined> {
  if (reference.by === "url") return undescribed(reference);
  const all = [...search.owner.sources.values()];
  const apis = all.filter(isOpenApi);
  if (reference.by === "id" && reference.source === undefined && apis.length > 0) {
    return await byBareId(reference, apis, search);
  }
  const source = reference.source === undefined ? all.at(0) : search.owner.sources.get(reference.source);
  return source && source.type !== "asyncapi" ? await inSource(source, reference, search) : undefined;
}
