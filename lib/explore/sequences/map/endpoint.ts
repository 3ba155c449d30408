/** What exploring knows of one node and of one kind of resource, before anything is sent. */
import { factsOf, type Operation, preferredMedia, type SpecNode } from "../../../contract/openapi/mod.ts";
import { dictionary } from "../../../core/shape/mod.ts";
import type { PlannedStep, RequestContext } from "../../../suites/graph/engine.ts";
import { type BoundNode, elementType, type Input, methodOf } from "../../../suites/graph/project/mod.ts";
import type { Field } from "../../fuzz/case.ts";
import { subjectOf } from "../../fuzz/fields.ts";
import { schemaAt } from "../../fuzz/spec.ts";
import { entriesOf, markedRequest, markOf, splitPath, spotsOf } from "../../fuzz/survey.ts";

/** The output of another node that an input takes. */
export interface Link {
  resource: Resource;
  output: string;
}

export interface EndpointInput extends Input {
  /** Absent for an input that is only a part of some text. */
  place?: "path" | "query" | "header" | "body";
  /** The parameter's name, or the keys that lead to it in the body. */
  keys: string[];
  schema?: SpecNode;
  /** Its kind and bounds, as the fuzzer sees them. */
  field?: Field;
  link?: Link;
}

/**
 * `read`, `update` and `delete` work on one item at its own path, and `list` on its collection. `query` is any other
 * read, and `action` any other write.
 */
export type Role = "create" | "read" | "update" | "delete" | "list" | "query" | "action";

export interface Endpoint {
  name: string;
  node: BoundNode;
  operation?: Operation;
  method: string;
  /** Such as `/pets/{petId}`, with the names of the inputs. */
  path: string;
  inputs: EndpointInput[];
  role: Role;
  /** What it creates, lists or acts on. */
  subject?: Resource;
  /** For a read that gives other nodes their keys: what it looks up. */
  finds?: Resource;
  /** For an action whose effect may outlive its subject, such as a follow: the DELETE that takes it back. */
  undo?: Endpoint;
  /** What must exist first, parents before their children. */
  needs: Resource[];
}

/** A kind of thing that one node creates, or finds. */
export interface Resource {
  create: Endpoint;
  /** Its node only looks up what is there already, which must not be changed. */
  isFound: boolean;
  /** The path of one item, as `pathShape` gives it. */
  itemShape?: string;
  read?: Endpoint;
  remove?: Endpoint;
  updates: Endpoint[];
  lists: Endpoint[];
}

/** The inputs in the path, from left to right. */
export function pathInputs({ inputs, path }: Endpoint): EndpointInput[] {
  const position = ({ name }: EndpointInput): number => path.indexOf(`{${name}}`);
  return inputs.filter(({ place }) => place === "path").sort((a, b) => position(a) - position(b));
}

/** The resources whose keys are in the path. */
export function pathResources(endpoint: Endpoint): Resource[] {
  return [...new Set(pathInputs(endpoint).flatMap(({ link }) => link?.resource ?? []))];
}

export function bodyInputs({ inputs }: Endpoint): EndpointInput[] {
  return inputs.filter(({ place, link }) => place === "body" && !link);
}

/** In a JSON merge patch a null removes the field. Elsewhere it may as well mean "no change". */
export function isMergePatch({ operation }: Endpoint): boolean {
  return preferredMedia(operation?.body?.content ?? [])?.type.includes("merge-patch") ?? false;
}

/** The schema of a successful response, or of what it holds at `keys`. */
export function responseSchema({ operation }: Endpoint, keys: readonly string[] = []): SpecNode | undefined {
  let schema = preferredMedia(operation?.success?.content ?? [])?.schema;
  for (const key of keys) schema = schema && factsOf(schema).properties.get(key);
  return schema?.exists ? schema : undefined;
}

/** A step on a node, with nothing else said. */
export function stepOn(node: BoundNode, id: string = node.name): PlannedStep {
  return { id, node, action: { kind: "call" }, dependsOn: [], values: dictionary() };
}

/** Its role and its links are settled once all the endpoints are known. */
export function describeEndpoint(context: RequestContext, node: BoundNode, operation: Operation | undefined): Endpoint {
  const written = node.template.request.path?.text ?? "";
  const path = written.split(/\{\{[?#]|\?/)[0].replace(/\{\{\s*([^{}]*?)\s*\}\}/g, "{$1}");
  const marked = markedRequest(context, node, node.inputs);
  const entries = marked ? entriesOf(marked) : [];
  const { fields } = subjectOf(context, stepOn(node), { inputs: node.inputs.map(({ name }) => name) }, operation);
  const inputs = node.inputs.map((input): EndpointInput => {
    const { name, type } = input;
    const field = fields.find((one) => one.name === name);
    if (path.includes(`{${name}}`)) return { ...input, place: "path", keys: [name], field };
    const spot = spotsOf(entries, markOf(node, name), elementType(type) !== undefined).at(0);
    if (!spot) return { ...input, keys: [name], field };
    const schema = operation && schemaAt(operation, spot);
    const keys = spot.where === "body" ? splitPath(spot.path) : [spot.path];
    return { ...input, place: spot.where, keys, field, schema: schema?.exists ? schema : undefined };
  });
  return { name: node.name, node, operation, method: methodOf(node), path, inputs, role: "query", needs: [] };
}
