/** Finds the resources of a graph, and what each node does to them, from its links, its cleanup and its paths. */
import { factsOf } from "../../../contract/openapi/mod.ts";
import { isQuery, pathShape } from "../../../contract/resources/mod.ts";
import { isRead, isReadOnly, outputOf, splitReference } from "../../../suites/graph/project/mod.ts";
import { type Endpoint, type EndpointInput, pathInputs, pathResources, type Resource } from "./endpoint.ts";
import { bodyInputs, responseSchema } from "./endpoint.ts";

/**
 * Whether an output of a create says only where its resource lies, as the `user` of `/users/{user}/tokens/{id}` does.
 * At any other path it would name something that the run did not make.
 */
function onlyLocates(create: Endpoint, output: string, user: Endpoint, all: readonly Endpoint[]): boolean {
  const cleanup = all.find(({ name }) => name === create.node.pairing?.node.name);
  if (!cleanup || pathShape(user.path).startsWith(pathShape(cleanup.path))) return false;
  return pathInputs(cleanup).slice(0, -1).some(({ name }) => name === output);
}

/** The node and the output that feed an input: its `from` default, else the one create that has an output of its name. */
function sourceOf(endpoint: Endpoint, input: EndpointInput, all: readonly Endpoint[]): [string, string] | undefined {
  if (input.default?.from !== undefined) return splitReference(input.default.from);
  if (input.optional || input.default) return undefined;
  const creates = all.filter((other) => other !== endpoint && other.node.pairing && outputOf(other.node, input.name));
  const undone = creates.filter(({ node }) => node.pairing?.node.name === endpoint.name);
  const isKey = input.place === "path" || /[a-z_]Id$|_id$/.test(input.name);
  const naming = creates.filter((create) => !onlyLocates(create, input.name, endpoint, all));
  const fitting = undone.length > 0 || !isKey ? undone : naming;
  return fitting.length === 1 ? [fitting[0].name, input.name] : undefined;
}

function linkInputs(endpoints: readonly Endpoint[]): Resource[] {
  const byName = new Map(endpoints.map((one) => [one.name, one]));
  const resources = new Map<Endpoint, Resource>();
  const resourceOf = (create: Endpoint): Resource => {
    const resource = resources.get(create) ?? { create, isFound: isReadOnly(create.node), updates: [], lists: [] };
    resources.set(create, resource);
    return resource;
  };
  for (const endpoint of endpoints) {
    if (endpoint.node.pairing && !isRead(endpoint.method)) resourceOf(endpoint);
    for (const input of endpoint.inputs) {
      const [node = "", output = ""] = sourceOf(endpoint, input, endpoints) ?? [];
      const create = byName.get(node);
      if (create && create !== endpoint) input.link = { resource: resourceOf(create), output };
    }
  }
  return [...resources.values()];
}

/** Parents first. A resource that needs itself is listed once, and so can never be made. */
function needsOf(endpoint: Endpoint, found = new Set<Resource>(), open = new Set<Resource>()): Set<Resource> {
  for (const { link } of endpoint.inputs) {
    if (!link || open.has(link.resource)) continue;
    open.add(link.resource);
    needsOf(link.resource.create, found, open);
    found.add(link.resource);
  }
  return found;
}

/** The path of its delete, else the shortest one that ends in its key. */
function itemShapeOf(resource: Resource, endpoints: readonly Endpoint[]): string | undefined {
  const cleanup = endpoints.find(({ name }) => name === resource.create.node.pairing?.node.name);
  if (cleanup?.method === "DELETE") return pathShape(cleanup.path);
  const endsInKey = (endpoint: Endpoint): boolean =>
    pathShape(endpoint.path).endsWith("{}") && pathInputs(endpoint).at(-1)?.link?.resource === resource;
  return endpoints.filter(endsInKey).map(({ path }) => pathShape(path)).sort((a, b) => a.length - b.length).at(0);
}

/** Equal for two operations that return the same named schema: whole, in an envelope, or as the items of a list. */
export function returnedKinds(endpoint: Endpoint, form: "one" | "many"): unknown[] {
  const whole = responseSchema(endpoint);
  if (!whole) return [];
  const { properties } = factsOf(whole);
  const isEnvelope = properties.size <= 6 && !properties.has("id");
  const holders = [whole, ...isEnvelope ? properties.values() : []];
  const schemas = form === "one" ? holders : holders.flatMap((one) => factsOf(one).items ?? []);
  return schemas.filter((one) => factsOf(one).properties.size > 0).map((one) => one.follow().value);
}

/** Whether a list is the one that its resource is created in, and so should hold every item. */
export function isCollection({ path }: Endpoint, { create, itemShape }: Resource): boolean {
  const shape = pathShape(path);
  return shape !== itemShape && (shape === pathShape(create.path) || `${shape}/{}` === itemShape);
}

function listedResource(endpoint: Endpoint, resources: readonly Resource[]): Resource | undefined {
  const fitting = resources.filter(({ create }) => endpoint.needs.every((one) => create.needs.includes(one)));
  const listed = returnedKinds(endpoint, "many");
  return fitting.find((one) => isCollection(endpoint, one)) ??
    fitting.find(({ create }) => returnedKinds(create, "one").some((kind) => listed.includes(kind)));
}

function assignItemRole(endpoint: Endpoint, resource: Resource): void {
  endpoint.subject = resource;
  endpoint.needs = [...new Set([...resource.create.needs, ...endpoint.needs, resource])];
  if (endpoint.method === "GET") {
    endpoint.role = "read";
    resource.read ??= endpoint;
  } else if (endpoint.method === "DELETE") {
    endpoint.role = "delete";
    resource.remove ??= endpoint;
  } else {
    endpoint.role = "update";
    resource.updates.push(endpoint);
  }
}

function assignRole(endpoint: Endpoint, made: readonly Resource[]): void {
  const { method, path, needs } = endpoint;
  const created = made.find(({ create }) => create === endpoint);
  const items = /^(?:GET|PUT|PATCH|POST|DELETE)$/.test(method)
    ? made.filter(({ itemShape }) => itemShape === pathShape(path))
    : [];
  const item = items.find((one) => needs.includes(one)) ?? items.at(0);
  const listed = method === "GET" && !item ? listedResource(endpoint, made) : undefined;
  if (created) {
    endpoint.role = "create";
    endpoint.subject = created;
  } else if (item) {
    assignItemRole(endpoint, item);
  } else if (listed) {
    endpoint.role = "list";
    endpoint.subject = listed;
    listed.lists.push(endpoint);
  } else {
    const onlyAsks = isRead(method) || (endpoint.operation !== undefined && isQuery(endpoint.operation));
    endpoint.role = onlyAsks ? "query" : "action";
    endpoint.subject = pathResources(endpoint).at(-1) ?? needs.at(-1);
  }
}

/** What is done beneath a resource's own path goes with that resource, and needs no undoing. */
function undoOf(action: Endpoint, endpoints: readonly Endpoint[], made: readonly Resource[]): Endpoint | undefined {
  const shape = pathShape(action.path);
  if (action.role !== "action" || action.method === "DELETE" || action.node.pairing) return undefined;
  if (made.some(({ itemShape }) => itemShape && shape.startsWith(`${itemShape}/`))) return undefined;
  return endpoints.find(({ method, path, inputs }) =>
    method === "DELETE" && pathShape(path) === shape &&
    inputs.every(({ optional, link }) => link ? action.needs.includes(link.resource) : optional)
  );
}

/** A create at the item's own path, such as `PUT /users/{name}`, is also its update. This gives it in that second role. */
export function upsertOf(resource: Resource): Endpoint | undefined {
  const { create, remove, read, updates, itemShape } = resource;
  const item = remove ?? read;
  const hasUpdate = updates.some(({ method }) => method === create.method);
  if (!item || hasUpdate || pathShape(create.path) !== itemShape || bodyInputs(create).length === 0) return undefined;
  const inputs = create.inputs.map((input): EndpointInput => {
    const position = pathInputs(create).indexOf(input);
    const link = position < 0 ? undefined : pathInputs(item).at(position)?.link;
    return link?.resource === resource ? { ...input, link, default: undefined } : input;
  });
  if (!inputs.some(({ link }) => link?.resource === resource)) return undefined;
  const update: Endpoint = { ...create, node: { ...create.node, pairing: undefined }, inputs };
  assignItemRole(update, resource);
  return update;
}

/** Gives each endpoint its links, needs and role. */
export function findResources(endpoints: readonly Endpoint[]): Resource[] {
  const resources = linkInputs(endpoints);
  for (const endpoint of endpoints) endpoint.needs = [...needsOf(endpoint)];
  for (const resource of resources) if (resource.isFound) resource.create.finds = resource;
  const made = resources.filter(({ isFound }) => !isFound);
  for (const resource of made) resource.itemShape = itemShapeOf(resource, endpoints);
  for (const endpoint of endpoints) assignRole(endpoint, made);
  for (const endpoint of endpoints) endpoint.undo = undoOf(endpoint, endpoints, made);
  return resources;
}
