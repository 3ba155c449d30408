/** Works out where a create leaves the value that a later path parameter needs. */
import { factsOf, type Operation, type SchemaFacts, type SpecNode } from "../openapi/mod.ts";
import { pointerKeys } from "../../query/pointer.ts";
import { acceptedBy, isScalar, nounOf, returnedBy } from "./entity.ts";
import { folded, wordsOf } from "./words.ts";

export type Origin =
  /** In the response body. */
  | { from: "body"; path: string[] }
  | { from: "header"; name: string }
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
function candidates(parameter: string, noun: string, description = ""): string[] {
  const name = folded(parameter);
  const last = wordsOf(parameter).at(-1) ?? "";
  const bare = name.startsWith(noun) ? name.slice(noun.length) : last;
  const isNoun = name === noun || noun.startsWith(name);
  const hinted = wordsOf(description).filter((word) => word === "id" || HANDLES.includes(word));
  return [name, noun + name, bare, ...SYNONYMS.get(bare) ?? [], ...isNoun ? [...hinted, "id", ...HANDLES] : []].filter(
    Boolean,
  );
}

function find(properties: Map<string, SpecNode>, names: string[], wanted: SchemaFacts): string | undefined {
  const scalars = [...properties].filter(([, schema]) => isScalar(factsOf(schema)));
  const named = names.flatMap((name) => scalars.filter(([key]) => folded(key) === name));
  return (named.find(([, schema]) => factsOf(schema).type === wanted.type) ?? named[0])?.[0];
}

/** Where `create` leaves the value of `parameter`, a parameter in the path of `user`. */
export function inferOrigin(create: Operation, user: Operation, parameter: string): Origin | undefined {
  const declared = user.parameters.find((one) => one.in === "path" && one.name === parameter);
  const wanted = factsOf(declared?.schema ?? user.node.get("schema"));
  const entity = returnedBy(create);
  const returned = entity?.facts.properties ?? new Map<string, SpecNode>();
  const sent = acceptedBy(create).properties;
  const inBody = (...path: (string | undefined)[]): Origin | undefined =>
    path.includes(undefined) ? undefined : { from: "body", path: [...entity!.path, ...path as string[]] };
  const inRequest = (name?: string): Origin | undefined => name ? { from: "request", in: "body", name } : undefined;
  const names = candidates(parameter, folded(nounOf(user.path)), declared?.description);
  const [holder, inner] = [...returned].find(([key]) => folded(key) === names[0]) ?? [];
  const current = [...returned].filter(([, it]) =>
    !factsOf(it).deprecated && !/deprecated/i.test(factsOf(it).description ?? "")
  );
  const suffixed = current.map(([key]) => key).filter((key) => wordsOf(key).at(-1) === names[0]);
  return inBody(find(returned, names.slice(0, 1), wanted)) ??
    inBody(holder, inner && find(factsOf(inner).properties, ["id", ...HANDLES], wanted)) ??
    inRequest(find(sent, names.slice(0, 1), wanted)) ??
    inBody(find(returned, names, wanted)) ??
    inRequest(find(sent, names, wanted)) ??
    // `{name}` may be the only `rule_name`; an `owner_id`, though, is some other thing's id.
    inBody(suffixed.length === 1 && names[0] !== "id" ? suffixed[0] : undefined);
}
