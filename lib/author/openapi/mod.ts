/** A draft from an OpenAPI description: a node for each operation and, for a project, wiring and plans too. */
import { brokenRefs, type Operation, type Spec } from "../../contract/openapi/mod.ts";
import { camelCase, claim, inferLifecycles, pathKeys } from "../../contract/resources/mod.ts";
import { problem, throwErrors } from "../../core/diagnostic.ts";
import { displayPath } from "../../core/path.ts";
import { suggestion } from "../../core/suggest.ts";
import { firstParagraph, type NodeDraft, type ProjectDraft, safeName } from "../draft/model.ts";
import { environmentFor } from "./environment.ts";
import { addResponseOutputs } from "./outputs.ts";
import { RequestDraft } from "./request.ts";
import { suiteOf } from "./suite.ts";
import { type DraftedOperation, Wiring } from "./wiring.ts";

export interface OpenApiChoice {
  /** Operation ids. With `paths`, an operation that either one picks is kept. */
  operations?: readonly string[];
  /** Path prefixes, matched by whole segments. */
  paths?: readonly string[];
  /** Only the operations with these routes, such as `GET /pets`. */
  routes?: ReadonlySet<string>;
  /** Where the API is served, in place of the description's host. */
  server?: string;
  /** Infer resources, and write plans. */
  project?: boolean;
}

function chosen(spec: Spec, { operations = [], paths = [] }: OpenApiChoice): Operation[] {
  const refuse = (message: string) =>
    problem("unknown-operation", `${displayPath(spec.path)} ${message}`, { kind: "usage" });
  const isUnder = (prefix: string, { path }: Operation) =>
    `${path}/`.startsWith(prefix.replace(/^\/?/, "/").replace(/\/?$/, "/"));
  const unknownId = operations.find((id) => !spec.operation(id));
  if (unknownId !== undefined) {
    throw refuse(
      `has no operation "${unknownId}"${suggestion(unknownId, spec.operations.flatMap((one) => one.id ?? []))}`,
    );
  }
  const unknownPath = paths.find((prefix) => !spec.operations.some((one) => isUnder(prefix, one)));
  if (unknownPath !== undefined) throw refuse(`has no path under ${unknownPath}`);
  const isChosen = (one: Operation) =>
    operations.some((id) => id === one.id) || paths.some((prefix) => isUnder(prefix, one));
  return operations.length + paths.length > 0 ? spec.operations.filter(isChosen) : spec.operations;
}

function draftOperation(
  spec: Spec,
  operation: Operation,
  name: string,
  keys: DraftedOperation["keys"],
): DraftedOperation {
  const { id, route, tags, summary } = operation;
  const request = new RequestDraft(operation, keys);
  const node: NodeDraft = {
    name,
    description: firstParagraph(summary),
    tags: tags.length > 0 ? tags : undefined,
    oas: { operationId: id && spec.operation(id) === operation ? id : route },
    inputs: request.inputs,
    outputs: [],
    request: request.template,
    extract: new Map(),
  };
  addResponseOutputs(node, operation);
  return { node, request, keys };
}

export function draftFromOpenApi(spec: Spec, choice: OpenApiChoice): ProjectDraft {
  const picked = chosen(spec, choice).filter(({ route }) => choice.routes?.has(route) ?? true);
  if (picked.length === 0) {
    const message = `${displayPath(spec.path)} has no operations under paths, so there is nothing to generate`;
    throw problem("no-operations", message);
  }
  const namesByRoute = choice.project || picked.every(({ id }) => !id);
  const operations = picked.filter(({ id }) => id || namesByRoute);
  const warnings = picked.filter(({ id }) => !id && !namesByRoute)
    .map(({ route }) => `${route}: skipped, since it has no operationId (--project takes it)`);
  throwErrors(brokenRefs(operations.flatMap((operation) => operation.parts)));

  const planned = choice.project ? operations : [];
  const { lifecycles, gaps } = inferLifecycles(planned, { readsLocation: true });
  const resources = lifecycles.map(({ resource }) => resource);
  const nodeNames = new Set<string>();
  const drafts = new Map<Operation, DraftedOperation>();
  for (const operation of operations) {
    const name = claim(nodeNames, safeName(operation.id ?? camelCase(operation.route), "operation"));
    const drafted = draftOperation(spec, operation, name, pathKeys(operation, resources));
    drafts.set(operation, drafted);
    warnings.push(...drafted.request.warnings.map((text) => `${name}: ${text}`));
  }

  const wiring = new Wiring(drafts);
  const unpaired = lifecycles.flatMap((lifecycle) => wiring.prepare(lifecycle));
  wiring.feedPaths();
  const { plans, gaps: unplanned } = suiteOf(planned, lifecycles, wiring);

  const byName = new Map([...drafts].map(([operation, { node }]) => [node.name, operation]));
  const environment = environmentFor(spec, byName, choice.server);
  return {
    ...environment,
    title: spec.title,
    contract: { key: "oas", path: spec.path },
    nodes: [...drafts.values()].map(({ node }) => node),
    plans,
    warnings: [...environment.warnings, ...warnings],
    gaps: [...[...gaps, ...unplanned].map(({ subject, reason }) => `${subject}: ${reason}`), ...unpaired],
  };
}
