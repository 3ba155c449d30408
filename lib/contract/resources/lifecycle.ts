/** The test of one resource, in no language in particular: create, read back, update, read back, delete, confirm. */
import { factsOf, type Operation, pathNames } from "../openapi/mod.ts";
import { writeObstacle } from "./conduct.ts";
import { acceptedBy, isScalar, pathShape, returnedBy } from "./entity.ts";
import { type Gap, type InferenceOptions, inferResources, type Resource } from "./infer.ts";
import { createFields, type Field, freshValue, isFresh, isNaming, isProse, keyFieldsOf } from "./values.ts";
import { type OperationCall, parameterFields, updateFields } from "./values.ts";
import { folded, wordsOf } from "./words.ts";

/** A body property that was sent, and where a read returns it. */
export interface Echo {
  name: string;
  path: string[];
}

export interface Lifecycle {
  resource: Resource;
  /** What must exist first, in the order to create it. */
  parents: Lifecycle[];
  create: OperationCall;
  /** After the delete, the same call should find nothing. */
  read?: OperationCall & { echoes: Echo[] };
  update?: OperationCall & { echo: Echo };
  remove?: OperationCall;
  /** Why its test would leave something behind, if it would. Such a test must not run unless the user asks for it. */
  leak?: string;
}

export interface Inference {
  resources: Resource[];
  lifecycles: Lifecycle[];
  gaps: Gap[];
}

/** Free text that `operation` takes and a read returns, prose before names. */
function echoable(resource: Resource, operation: Operation): string[] {
  const returned = resource.read && returnedBy(resource.read)?.facts.properties;
  return [...acceptedBy(operation).properties]
    .filter(([name, schema]) =>
      returned?.has(name) && !factsOf(schema).writeOnly && freshValue(name, schema).kind === "unique"
    )
    .map(([name]) => name)
    .filter((name) => !/id$/i.test(name))
    .sort((a, b) => Number(isProse(b)) - Number(isProse(a)));
}

/** The key fields that are worth sending even when optional. An id is left to the server. */
function namingFieldsOf(resource: Resource): string[] {
  const sentKeys = resource.keys.flatMap(({ origin }) => origin.from === "request" ? [origin.name] : []);
  return keyFieldsOf(resource).filter((name) => sentKeys.includes(name) || !/id$/i.test(name));
}

/** The parameters in a create's own path that name the new resource, as in `PUT /users/{name}`. */
function namingParametersOf(resource: Resource): string[] {
  const { create, keys, paths } = resource;
  const chosen = keys.flatMap(({ origin }) => origin.from === "request" && origin.in === "path" ? [origin.name] : []);
  if (paths.some((path) => path.startsWith(`${pathShape(create.path)}/`))) return chosen;
  const keyFields = keyFieldsOf(resource).map(folded);
  const last = /\{([^{}]+)\}[^/]*\/?$/.exec(create.path)?.[1];
  return last && keyFields.includes(folded(last)) ? [...new Set([...chosen, last])] : chosen;
}

function createCall(resource: Resource, resources: readonly Resource[]): OperationCall {
  const { create, update } = resource;
  const accepted = acceptedBy(create).properties;
  const namingFields = namingFieldsOf(resource);
  const neededLater = [...accepted]
    .filter(([name, schema]) => update && acceptedBy(update).required.has(name) && factsOf(schema).type === "string")
    .map(([name]) => name);
  const sendsName = namingFields.some((name) => accepted.has(name));
  const toReadBack = echoable(resource, create).filter((name) => isProse(name) || !sendsName).slice(0, 1);
  const wanted = new Set([...namingFields, ...neededLater, ...toReadBack]);
  const parameters = new Map(parameterFields(create, resources).map((field) => [`${field.in} ${field.name}`, field]));
  for (const name of namingParametersOf(resource)) {
    const fed = parameters.get(`path ${name}`)?.value;
    if (fed?.kind === "key" && fed.key.resource !== resource) continue;
    const schema = create.parameters.find((one) => one.in === "path" && one.name === name)?.schema;
    const value = freshValue(name, schema ?? create.node.get("schema"), undefined, true);
    parameters.set(`path ${name}`, { in: "path", name, value });
  }
  return { operation: create, fields: [...parameters.values(), ...createFields(resource, resources, wanted)] };
}

/** The fields of a create that a read should give back as they were sent. */
function echoedFields(resource: Resource, read: Operation, create: OperationCall): Field[] {
  const properties = returnedBy(read)?.facts.properties;
  const returned = create.fields.filter(({ in: place, name }) => {
    const schema = place === "body" ? properties?.get(name) : undefined;
    return schema && isScalar(factsOf(schema)) && !factsOf(schema).writeOnly && !/password/i.test(name);
  });
  const namingFields = namingFieldsOf(resource);
  const ownTexts = returned.filter(({ name, value }) =>
    value.kind === "unique" && (isProse(name) || namingFields.includes(name) || wordsOf(name).length === 1)
  );
  // Servers tidy colours, dates and the like, so literals are compared only when there is no text of our own.
  return ownTexts.length > 0 ? ownTexts : returned.slice(0, 1);
}

function draftLifecycle(resource: Resource, resources: readonly Resource[]): Lifecycle {
  const { read, update, remove } = resource;
  const create = createCall(resource, resources);
  const lifecycle: Lifecycle = { resource, parents: [], create };
  const callOf = (operation: Operation, body: Field[] = []) => (
    { operation, fields: [...parameterFields(operation, resources), ...body] }
  );
  if (remove) lifecycle.remove = callOf(remove, remove.body?.required ? updateFields(remove, create) : []);
  if (!read) return lifecycle;
  const echoOf = (name: string): Echo => ({ name, path: [...returnedBy(read)?.path ?? [], name] });
  lifecycle.read = { ...callOf(read), echoes: echoedFields(resource, read, create).map(({ name }) => echoOf(name)) };
  if (!update) return lifecycle;
  const changed = echoable(resource, update).find((name) =>
    !namingFieldsOf(resource).includes(name) && (isProse(name) || isNaming(name))
  );
  if (changed) lifecycle.update = { ...callOf(update, updateFields(update, create, changed)), echo: echoOf(changed) };
  return lifecycle;
}

/** A field that names the new resource with a fixed value, which something that exists may have too. */
function fixedName({ resource, create }: Lifecycle): Field | undefined {
  const naming = { path: namingParametersOf(resource), body: keyFieldsOf(resource) };
  return create.fields.find(({ in: place, name, value }) =>
    (place === "path" || place === "body") && naming[place].includes(name) && !isFresh(value)
  );
}

/** What must be created first, in order, or why that cannot be done. `waiting` are those that need this one. */
function parentsOf(
  lifecycle: Lifecycle,
  drafts: ReadonlyMap<Resource, Lifecycle>,
  waiting: readonly Lifecycle[] = [],
): Lifecycle[] | string {
  const fixed = fixedName(lifecycle);
  if (fixed) return `no fresh {${fixed.name}} can be made up, so a test might overwrite and delete one that exists`;
  const { create, read, update, remove } = lifecycle;
  // A parent is only created. Its cleanup takes the same keys.
  const calls = waiting.length > 0 ? [create] : [create, read, update, remove].filter((call) => call !== undefined);
  const parents = new Set<Lifecycle>();
  for (const { operation, fields } of calls) {
    const obstacle = operation === create.operation || operation === remove?.operation ? writeObstacle(operation) : "";
    if (obstacle) return `for ${operation.route}, ${obstacle}`;
    const isFed = (name: string) => fields.some((one) => one.in === "path" && one.name === name);
    const unfed = pathNames(operation.path).find((name) => !isFed(name));
    if (unfed) return `nothing creates the {${unfed}} of ${operation.route}`;
    for (const { value } of fields) {
      const parent = value.kind === "key" ? drafts.get(value.key.resource) : undefined;
      if (!parent || parent === lifecycle) continue;
      if (waiting.includes(parent)) return `it and ${parent.resource.name} each need the other`;
      const ancestors = parentsOf(parent, drafts, [...waiting, lifecycle]);
      if (typeof ancestors === "string") return ancestors;
      for (const one of [...ancestors, parent]) parents.add(one);
    }
  }
  return [...parents];
}

function weakness({ read, remove }: Lifecycle): string | undefined {
  if (!remove) return "no operation deletes it, so it goes only with its parent";
  if (!read) return "no operation reads one, so its test only creates and deletes";
  if (read.echoes.length === 0) return "a read returns no field that the create sends, so none is compared";
}

/** Why a test of this resource could not clean up after itself. What lies beneath a deleted resource goes with it. */
function leak(lifecycle: Lifecycle): string | undefined {
  const created = [...lifecycle.parents, lifecycle];
  const isBeneathDeleted = ({ create }: Lifecycle) =>
    created.some(({ remove, resource }) =>
      remove && resource.paths.some((path) => pathShape(create.operation.path).startsWith(`${path}/`))
    );
  const lasting = created.find((one) => !one.remove && !isBeneathDeleted(one));
  if (!lasting) return undefined;
  const what = lasting === lifecycle ? "it" : `the ${lasting.resource.name} that it needs`;
  return `no operation deletes ${what}, so its test would leave data behind`;
}

/** The lifecycle of every resource among `operations`, and what could not be inferred. */
export function inferLifecycles(operations: readonly Operation[], options: InferenceOptions = {}): Inference {
  const { resources, gaps } = inferResources(operations, options);
  const drafts = new Map(resources.map((resource) => [resource, draftLifecycle(resource, resources)]));
  const lifecycles: Lifecycle[] = [];
  for (const lifecycle of drafts.values()) {
    const subject = lifecycle.resource.name;
    const parents = parentsOf(lifecycle, drafts);
    if (typeof parents === "string") {
      gaps.push({ subject, reason: parents });
      continue;
    }
    lifecycle.parents = parents;
    lifecycle.leak = leak(lifecycle);
    const reason = lifecycle.leak ?? weakness(lifecycle);
    if (reason) gaps.push({ subject, reason });
    lifecycles.push(lifecycle);
  }
  return { resources, lifecycles, gaps };
}
