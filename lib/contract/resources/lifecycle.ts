/** The test of one resource, in no language in particular: create, read back, update, read back, delete, confirm. */
import { factsOf, type Operation, pathNames } from "../openapi/mod.ts";
import { acceptedBy, isScalar, returnedBy } from "./entity.ts";
import { type Gap, inferResources, type Resource } from "./infer.ts";
import { createFields, type Field, freshValue, isNaming, isProse, parameterFields, updateFields } from "./values.ts";
import { wordsOf } from "./words.ts";

export interface Call {
  operation: Operation;
  fields: Field[];
}

/** A body property that was sent, and where a read returns it. */
export interface Echo {
  name: string;
  path: string[];
}

export interface Lifecycle {
  resource: Resource;
  /** What must exist first, in the order to create it. */
  parents: Lifecycle[];
  create: Call;
  /** After the delete, the same call should find nothing. */
  read?: Call & { echoes: Echo[] };
  update?: Call & { echo: Echo };
  remove?: Call;
}

export interface Inference {
  resources: Resource[];
  lifecycles: Lifecycle[];
  gaps: Gap[];
}

/** Free text that `operation` takes and a read returns, prose before names. */
function echoable(resource: Resource, operation: Operation | undefined): string[] {
  const returned = resource.read && returnedBy(resource.read)?.facts.properties;
  return [...operation ? acceptedBy(operation).properties : []]
    .filter(([name, schema]) =>
      returned?.has(name) && !factsOf(schema).writeOnly && freshValue(name, schema).kind === "unique"
    )
    .map(([name]) => name).filter((name) => !/id$/i.test(name))
    .sort((a, b) => Number(isProse(b)) - Number(isProse(a)));
}

function createCall(resource: Resource, resources: readonly Resource[], keyFields: string[]): Call {
  const { create, update } = resource;
  const accepted = acceptedBy(create).properties;
  const neededLater = [...update ? acceptedBy(update).required : []]
    .filter((name) => accepted.has(name) && factsOf(accepted.get(name)!).type === "string");
  const probe = echoable(resource, create).filter((name) =>
    isProse(name) || !keyFields.some((key) => accepted.has(key))
  );
  const wanted = new Set([...keyFields, ...neededLater, ...probe.slice(0, 1)]);
  const parameters = parameterFields(create, resources).map((field): Field => {
    if (field.value.kind !== "key" || field.value.key.resource !== resource) return field;
    const declared = create.parameters.find(({ name }) => name === field.name);
    return { ...field, value: freshValue(field.name, declared?.schema ?? create.node.get("schema"), undefined, true) };
  });
  return { operation: create, fields: [...parameters, ...createFields(resource, resources, wanted)] };
}

function draft(resource: Resource, resources: readonly Resource[]): Lifecycle {
  const { read, update, remove } = resource;
  const keyFields = resource.keys.flatMap(({ origin }) =>
    origin.from === "request"
      ? [origin.name]
      : origin.from === "body"
      ? origin.path.slice(-1).filter((name) => !/id$/i.test(name))
      : []
  );
  const create = createCall(resource, resources, keyFields);
  const call = (operation: Operation) => ({ operation, fields: parameterFields(operation, resources) });
  const entity = read && returnedBy(read);
  const echo = (name: string) => ({ name, path: [...entity!.path, name] });
  const returned = create.fields.filter(({ in: place, name }) => {
    const facts = place === "body" && entity?.facts.properties.has(name) && factsOf(entity.facts.properties.get(name)!);
    return facts && isScalar(facts) && !facts.writeOnly && !/password/i.test(name);
  });
  // Servers tidy colours, dates and the like, so literals are compared only when there is no text of our own.
  const ours = returned.filter(({ name, value }) =>
    value.kind === "unique" && (isProse(name) || keyFields.includes(name) || wordsOf(name).length === 1)
  );
  const echoes = (ours.length > 0 ? ours : returned.slice(0, 1)).map(({ name }) => echo(name));
  const changed = echoable(resource, update).find((name) =>
    !keyFields.includes(name) && (isProse(name) || isNaming(name))
  );
  const change = update && changed && { ...call(update), echo: echo(changed) };
  if (change) change.fields.push(...updateFields(resource, create.fields, changed));
  const removal = remove && call(remove);
  if (removal && remove.body?.required) {
    removal.fields.push(...updateFields({ ...resource, update: remove }, create.fields, ""));
  }
  return {
    resource,
    parents: [],
    create,
    read: read && { ...call(read), echoes },
    update: change || undefined,
    remove: removal,
  };
}

function callsOf({ create, read, update, remove }: Lifecycle): Call[] {
  return [create, read, update, remove].filter((call) => call !== undefined);
}

/** Fills in `parents`, or says why the lifecycle cannot be run. */
function settle(lifecycle: Lifecycle, drafts: Map<Resource, Lifecycle>, above: Lifecycle[] = []): string | undefined {
  const parents = new Set<Lifecycle>();
  const chosen = lifecycle.resource.keys.flatMap(({ origin }) =>
    origin.from === "request" && origin.in === "path" ? origin.name : []
  );
  const fixed = lifecycle.create.fields.find(({ in: place, name, value }) =>
    place === "path" && chosen.includes(name) && value.kind === "literal" && !value.fresh
  );
  if (fixed) return `no fresh {${fixed.name}} can be made up, so a test might overwrite and delete one that exists`;
  for (const { operation, fields } of above.length > 0 ? [lifecycle.create] : callsOf(lifecycle)) {
    const unfed = pathNames(operation.path).find((name) =>
      !fields.some((one) => one.in === "path" && one.name === name)
    );
    if (unfed) return `nothing creates the {${unfed}} of ${operation.route}`;
    for (const { value } of fields) {
      if (value.kind !== "key" || value.key.resource === lifecycle.resource) continue;
      const parent = { ...drafts.get(value.key.resource)! };
      const trouble = above.some(({ resource }) => resource === parent.resource)
        ? `it and ${parent.resource.name} each need the other`
        : settle(parent, drafts, [...above, lifecycle]);
      if (trouble) return trouble;
      for (const one of [...parent.parents, parent]) parents.add(drafts.get(one.resource)!);
    }
  }
  lifecycle.parents = [...parents];
}

function weakness({ read, remove }: Lifecycle): string | undefined {
  if (!remove) return "no operation deletes it, so its test leaves it behind";
  if (!read) return "no operation reads one, so its test only creates and deletes";
  if (read.echoes.length === 0) return "a read returns no field that the create sends, so none is compared";
}

/** The lifecycle of every resource among `operations`, and what could not be inferred. */
export function inferLifecycles(operations: readonly Operation[]): Inference {
  const { resources, gaps } = inferResources(operations);
  const drafts = new Map(resources.map((resource) => [resource, draft(resource, resources)]));
  const lifecycles = [...drafts.values()].filter((lifecycle) => {
    const trouble = settle(lifecycle, drafts);
    const reason = trouble ?? weakness(lifecycle);
    if (reason) gaps.push({ subject: lifecycle.resource.name, reason });
    return !trouble;
  });
  return { resources, lifecycles, gaps };
}
