/** Decides which nodes may be called: only those that change nothing but what the run made, and leave nothing behind. */
import { factsOf } from "../../../contract/openapi/mod.ts";
import { pathShape, readObstacle, riskOf, writeObstacle } from "../../../contract/resources/mod.ts";
import { isRead, outputOf } from "../../../suites/graph/project/mod.ts";
import { type Endpoint, type EndpointInput, pathInputs, type Resource } from "./endpoint.ts";
import { returnedKinds } from "./resources.ts";

/** Whether a default is made up anew each time. */
export function isFresh({ default: usual }: EndpointInput): boolean {
  return /\{\{\s*(?:random|uuid|unixtime)/.test(JSON.stringify(usual?.value ?? ""));
}

function isOwnKey({ link }: EndpointInput): boolean {
  return link !== undefined && !link.resource.isFound;
}

/** Whether the first thing that the path names is one that the run made. */
function isBeneathOwn(endpoint: Endpoint): boolean {
  const first = pathInputs(endpoint).find(({ field }) => field?.kind !== "enum");
  return first !== undefined && isOwnKey(first);
}

/** A made-up name beneath the run's own resource names nothing of anyone else's. A number might. */
function unfedParameter(endpoint: Endpoint): EndpointInput | undefined {
  return pathInputs(endpoint).find((input) => {
    if (input.link || isFresh(input) || input.field?.kind === "enum") return false;
    if (isRead(endpoint.method) && input.default) return false;
    return !isBeneathOwn(endpoint) || input.field?.kind !== "string" || /id$/i.test(input.name);
  });
}

/** The input with a fixed value by which the cleanup of a create would find its resource. */
function fixedKey({ node, inputs }: Endpoint): EndpointInput | undefined {
  const keys = (node.pairing?.node.inputs ?? []).filter(({ optional }) => !optional).flatMap(({ name }) => {
    const output = outputOf(node, name);
    return inputs.find((input) => input.name === (output ? output.fromInput : name)) ?? [];
  });
  return keys.some(isFresh) ? undefined : keys.find(({ link }) => !link);
}

function harmOfCreate(endpoint: Endpoint): string | undefined {
  if (isBeneathOwn(endpoint)) return undefined;
  const isOverwrite = endpoint.method !== "POST" && !pathInputs(endpoint).some((one) => isFresh(one) || isOwnKey(one));
  if (isOverwrite || endpoint.node.pairing?.node.name === endpoint.name) {
    return "it changes something that the run did not create";
  }
  const fixed = fixedKey(endpoint);
  return fixed && `its ${fixed.name} is fixed, so it might overwrite and delete something that exists`;
}

/** Why calling it could harm the server or data that is not the run's, if it could. */
export function harmOf(endpoint: Endpoint): string | undefined {
  const { method, path, name, role, subject, operation } = endpoint;
  const obstacleIn = isRead(method) ? readObstacle : writeObstacle;
  const isPlain = role === "create" || role === "update" || role === "delete";
  const risk = operation && !isPlain ? obstacleIn(operation) : riskOf({ method, path, id: name });
  if (risk) return risk.replace(/^it is left out, since /, "");
  if (isRead(method)) return endpoint.node.pairing ? "it is a read with a cleanup, which would write" : undefined;
  if (role === "query") return undefined;
  if (role === "create") return harmOfCreate(endpoint);
  const isOnOwn = role === "action" ? isBeneathOwn(endpoint) : subject !== undefined;
  return isOnOwn ? undefined : "it changes something that the run did not create";
}

/** Why calling it could leave data behind, if it could. What lies beneath a resource goes with that resource. */
export function leakOf(endpoint: Endpoint, resources: readonly Resource[]): string | undefined {
  const { role, subject, path, node, method, operation, needs } = endpoint;
  if (role === "create" && !node.pairing) {
    const isNested = subject?.itemShape?.startsWith(pathShape(path)) || /s$/.test(pathShape(path));
    return isBeneathOwn(endpoint) && isNested ? undefined : "nothing deletes what it creates";
  }
  if (role !== "action" || method === "DELETE") return undefined;
  const returned = returnedKinds(endpoint, "one");
  const isCreated = operation?.success?.status === "201";
  const madeElsewhere = resources.find((one) =>
    !one.isFound && !one.create.needs.some((parent) => needs.includes(parent)) &&
    (isCreated || !needs.includes(one)) && returnedKinds(one.create, "one").some((kind) => returned.includes(kind))
  );
  return madeElsewhere && `it creates what ${madeElsewhere.create.name} does, but has no cleanup`;
}

/** Why no request can be made for it, if none can. */
export function obstacleOf(endpoint: Endpoint): string | undefined {
  const { node: { template }, inputs, needs } = endpoint;
  if (template.protocol === "grpc") return "it is not an HTTP operation";
  if (needs.some(({ create }) => create.needs.some((parent) => parent.create === create))) return "it needs itself";
  const isFile = ({ schema }: EndpointInput): boolean => schema !== undefined && factsOf(schema).format === "binary";
  const unfed = unfedParameter(endpoint) ?? inputs.find((one) => !one.optional && !one.default && isFile(one));
  return unfed && `nothing supplies its ${unfed.name}`;
}
