/** Works out where a create leaves the value that a later path parameter needs. */
import { factsOf, type Operation, type SchemaFacts, type SpecNode } from "../openapi/mod.ts";
import { pointerKeys } from "../../query/pointer.ts";
import { acceptedBy, isScalar, nounOf, returnedBy } from "./entity.ts";
import { folded, wordsOf } from "./words.ts";

export type Origin =
  /** In the response body. */
  | { from: "body"; path: string[] }
  | { from: "header"; name: string }
  /** The last segment of the address in the `Location` header. */
  | { from: "location" }
  /** The client chose it, and sent it as this path parameter or body property. */
  | { from: "request"; in: "path" | "body"; name: string };

export interface Link {
  target: Operation;
  parameters: Map<string, Origin>;
}

function originOf(expression: unknown): Origin | undefined {
  const [, source, rest] = /^\{?\$(response\.body#|response\.header\.|request\.path\.|request\.body#\/)(.*?)\}?$/
    .exec(String(expression)) ?? [];
  if (source === "response.body#") return { from: "body", path: pointerKeys(rest) };
  if (source === "response.header.") return { from: "header", name: rest };
  return source ? { from: "request", in: source === "request.path." ? "path" : "body", name: rest } : undefined;
}

/** The `links` of an operation's successful response. */
export function linksOf(operation: Operation, all: readonly Operation[]): Link[] {
  return (operation.success?.node.get("links").fields() ?? []).flatMap(([, written]) => {
    const link = written.follow();
    const id = link.text("operationId");
    const ref = link.text("operationRef")?.replace(/%7B/gi, "{").replace(/%7D/gi, "}");
    const target = all.find((other) => id ? other.id === id : ref === `#${other.written.pointer}`);
    const parameters = link.get("parameters").entries().flatMap(([name, { value }]) => {
      const origin = originOf(value);
      return origin ? [[name.replace(/^path\./, ""), origin] as const] : [];
    });
    return target ? [{ target, parameters: new Map(parameters) }] : [];
  });
}

const HANDLES = ["slug", "login", "username", "name", "key", "code"];
const SYNONYMS = new Map([["index", ["number", "iid"]], ["number", ["index", "iid"]], ["id", ["uuid", "uid"]]]);

/** The property names that could hold a parameter's value, the likeliest first. */
export function keyNames(parameter: string, noun: string, description = ""): string[] {
  const name = folded(parameter);
  const last = wordsOf(parameter).at(-1) ?? "";
  const bare = name.startsWith(noun) ? name.slice(noun.length) : last;
  const isNoun = name === noun || noun.startsWith(name);
  const hinted = wordsOf(description).filter((word) => word === "id" || HANDLES.includes(word));
  return [name, noun + name, bare, ...SYNONYMS.get(bare) ?? [], ...isNoun ? [...hinted, "id", ...HANDLES] : []].filter(
    Boolean,
  );
}

function findProperty(properties: Map<string, SpecNode>, names: string[], wanted: SchemaFacts): string | undefined {
  const scalars = [...properties].filter(([, schema]) => isScalar(factsOf(schema)));
  const named = names.flatMap((name) => scalars.filter(([key]) => folded(key) === name));
  return (named.find(([, schema]) => factsOf(schema).type === wanted.type) ?? named[0])?.[0];
}

/** The way to the parameter's value in what a create returns, by the parameter's exact name. */
function returnedUnder(name: string, returned: Map<string, SpecNode>, wanted: SchemaFacts): string[] | undefined {
  const direct = findProperty(returned, [name], wanted);
  if (direct !== undefined) return [direct];
  // `{owner}` may stand for `owner.login`.
  const holder = [...returned].find(([key]) => folded(key) === name);
  if (!holder) return undefined;
  const inner = findProperty(factsOf(holder[1]).properties, ["id", ...HANDLES], wanted);
  return inner === undefined ? undefined : [holder[0], inner];
}

/** `{name}` may be the only `rule_name`. An `owner_id`, though, is some other thing's id. */
function onlyOneEndingIn(name: string, returned: Map<string, SpecNode>): string | undefined {
  const isDeprecated = ({ deprecated, description = "" }: SchemaFacts) => deprecated || /deprecated/i.test(description);
  const found = [...returned].filter(([key, schema]) => wordsOf(key).at(-1) === name && !isDeprecated(factsOf(schema)));
  return found.length === 1 && name !== "id" ? found[0][0] : undefined;
}

/**
 * Where `create` leaves the value of `parameter`, a parameter in the path of `user`.
 * `isInLocation` says that the `Location` header ends in it.
 */
export function inferOrigin(
  create: Operation,
  user: Operation,
  parameter: string,
  isInLocation = false,
): Origin | undefined {
  const declared = user.parameters.find((one) => one.in === "path" && one.name === parameter);
  const wanted = factsOf(declared?.schema ?? user.node.get("schema"));
  const entity = returnedBy(create);
  const returned = entity?.facts.properties ?? new Map<string, SpecNode>();
  const { properties, required } = acceptedBy(create);
  // A server may ignore an optional id and choose its own, so there the header is the surer source.
  const sent = new Map([...properties].filter(([key]) => !isInLocation || required.has(key)));
  const inResponse = (path: string | string[] | undefined): Origin | undefined =>
    entity && path !== undefined ? { from: "body", path: entity.path.concat(path) } : undefined;
  const inRequest = (name?: string): Origin | undefined => name ? { from: "request", in: "body", name } : undefined;
  const names = keyNames(parameter, folded(nounOf(user.path)), declared?.description);
  const [exact] = names;
  return inResponse(returnedUnder(exact, returned, wanted)) ??
    inRequest(findProperty(sent, [exact], wanted)) ??
    inResponse(findProperty(returned, names, wanted)) ??
    inRequest(findProperty(sent, names, wanted)) ??
    inResponse(onlyOneEndingIn(exact, returned)) ??
    (isInLocation ? { from: "location" } : undefined);
}

/** The property of a listed item that holds the value of `parameter`, a parameter in the path of `user`. */
export function keyAmong(properties: Map<string, SpecNode>, user: Operation, parameter: string): string | undefined {
  const declared = user.parameters.find((one) => one.in === "path" && one.name === parameter);
  const names = keyNames(parameter, folded(nounOf(user.path)), declared?.description);
  return findProperty(properties, names, factsOf(declared?.schema ?? user.node.get("schema")));
}

/** Whether a create says that it answers with the address of what it made. */
export function givesLocation(create: Operation): boolean {
  return create.success?.headers.some(({ name }) => name.toLowerCase() === "location") ?? false;
}
