/** How an API's endpoints belong together: what removes what a write makes, and which ones share a plan. */
import { pathNames } from "../../../contract/openapi/mod.ts";
import { collectionOf, nounOf, pathShape, returnedBy } from "../../../contract/resources/mod.ts";
import type { Endpoint } from "./endpoint.ts";

/** A last segment that says what is done to a collection, as in `POST /pets/new`. */
const COLLECTION_VERB = /\/(new|create|add|list|all|search|filter|paginate)$/;

export function endsInParameter({ path }: Endpoint): boolean {
  return pathShape(path).endsWith("{}");
}

/** An action that is written after the item's key, as in `POST /books/{id}:publish`. It makes no new item. */
function isCustomMethod({ path }: Endpoint): boolean {
  return /\{\}:\w+$/.test(pathShape(path));
}

/** The collection that a path picks from. That of `/pets/name/{name}` and `/pets/by-name/{name}` is `/pets` too. */
export function collectionAt(path: string): string {
  const [, segment = "", parameter] = /.\/(?:by[-_]?)?([^/{}]+)\/\{([^{}]+)\}\/?$/.exec(path) ?? [];
  const namesItsKey = segment === parameter && /^(id|uid|uuid|name|slug|tag|key)$/.test(segment);
  return namesItsKey ? collectionOf(path).replace(/\/[^/]*$/, "") : collectionOf(path);
}

/** The shape of the collection that an endpoint lists or adds to, or that its item lies in. */
export function homeOf({ path }: Endpoint): string {
  return collectionAt(path).replace(COLLECTION_VERB, "");
}

/** The endpoints that one plan tests, in the order to try them. */
export interface Family {
  /** The start of their paths. */
  shape: string;
  members: Endpoint[];
}

/** Make, then change, then look, then remove, the innermost first. */
function turnOf(endpoint: Endpoint, isCreate: boolean): number {
  const depth = pathShape(endpoint.path).split("/").length;
  if (endpoint.method === "DELETE") return 400 - depth;
  if (isCreate) return depth;
  if (endpoint.onlyAsks) return (endsInParameter(endpoint) ? 300 : 200) + depth;
  return (endsInParameter(endpoint) ? 250 : 100) + depth;
}

export class Layout {
  /** The shapes of the paths that have items beneath them. */
  readonly collections: Set<string>;
  readonly removers: Endpoint[];
  #removerOf = new Map<Endpoint, Endpoint | undefined>();

  constructor(readonly endpoints: readonly Endpoint[]) {
    this.collections = new Set(endpoints.filter(endsInParameter).map(({ path }) => collectionAt(path)));
    const pairings = new Set(endpoints.map(({ node }) => node.pairing?.node.name));
    this.removers = endpoints.filter(({ method, name }) => method === "DELETE" || pairings.has(name));
    for (const endpoint of endpoints) this.#removerOf.set(endpoint, this.#findRemover(endpoint));
  }

  named(name: string): Endpoint | undefined {
    return this.endpoints.find((endpoint) => endpoint.name === name);
  }

  /** The endpoint that deletes what this one makes. */
  removerOf(endpoint: Endpoint): Endpoint | undefined {
    return this.#removerOf.get(endpoint);
  }

  /** For a write that returns a kind of thing which lives at an unrelated path: the GET of that path. */
  readerElsewhere(endpoint: Endpoint): Endpoint | undefined {
    const identity = endpoint.method === "POST" ? returnedBy(endpoint.operation)?.identity : undefined;
    const readers = this.endpoints.filter((other) =>
      identity && other.method === "GET" && endsInParameter(other) && returnedBy(other.operation)?.identity === identity
    );
    const shape = pathShape(endpoint.path);
    const [root] = shape.split("{}");
    const isRelated = ({ path }: Endpoint) =>
      shape.startsWith(pathShape(path)) || (root !== shape && pathShape(path).startsWith(root));
    return readers.some(isRelated) ? undefined : readers.at(0);
  }

  families(endpoints: readonly Endpoint[]): Family[] {
    const byShape = Map.groupBy(endpoints, (endpoint) => this.#familyShape(endpoint));
    // Reads with nothing to prepare share a plan, so that what they lie beneath is made once.
    const merged = Map.groupBy(byShape, ([shape, members]) => {
      const isPlain = members.every((one) => one.onlyAsks && !endsInParameter(one)) && shape.includes("{}");
      return isPlain ? `${shape.slice(0, shape.lastIndexOf("{}") + 2)}/reads` : shape;
    });
    const turn = (one: Endpoint) => turnOf(one, this.removerOf(one) !== undefined || this.#addsToCollection(one));
    const families = [...merged].map(([shape, groups]) => (
      { shape, members: groups.flatMap(([, members]) => members).sort((a, b) => turn(a) - turn(b)) }
    ));
    const depth = ({ members: [first] }: Family) => pathNames(first.path).length * 2 + Number(first.onlyAsks);
    return families.sort((a, b) => depth(a) - depth(b));
  }

  #addsToCollection(endpoint: Endpoint): boolean {
    return endpoint.method === "POST" && !endpoint.onlyAsks && !endsInParameter(endpoint) &&
      !isCustomMethod(endpoint) && this.collections.has(homeOf(endpoint));
  }

  #familyShape(endpoint: Endpoint): string {
    const home = homeOf(endpoint);
    const remover = this.removerOf(endpoint);
    if (remover && homeOf(remover).startsWith(home) && endsInParameter(remover)) return homeOf(remover);
    if (this.collections.has(home)) return home;
    return /^(.*\{\}[^/]*)?\/[^/]*/.exec(home.includes("{}") ? home : "")?.[0] ?? home;
  }

  #findRemover(endpoint: Endpoint): Endpoint | undefined {
    const { method, node, operation, path } = endpoint;
    if (node.pairing) return this.named(node.pairing.node.name);
    if (endpoint.onlyAsks || isCustomMethod(endpoint) || !["POST", "PUT"].includes(method)) return undefined;
    const samePath = this.removers.find((other) => pathShape(other.path) === pathShape(path));
    if (endsInParameter(endpoint)) return samePath;
    const itemRemovers = this.removers.filter(endsInParameter);
    const beneath = itemRemovers.filter((other) => homeOf(other) === homeOf(endpoint))
      .sort((a, b) => a.path.length - b.path.length);
    if (beneath.length > 0 && method === "POST") return beneath[0];
    // A DELETE of the whole path can remove just what was added only if its body says what that is.
    if (samePath?.operation.body && operation.body && !path.includes("{")) return samePath;
    const identity = returnedBy(operation)?.identity;
    const returnsSame = (other: Endpoint) => identity && returnedBy(other.operation)?.identity === identity;
    return method !== "POST"
      ? undefined
      : itemRemovers.find((remover) =>
        nounOf(remover.path) === nounOf(homeOf(endpoint)) &&
        !pathShape(path).startsWith(pathShape(remover.path)) &&
        this.endpoints.some((other) => pathShape(other.path) === pathShape(remover.path) && returnsSame(other))
      );
  }
}
