/** Finds the resources of an API: which operation creates each, what identifies it, and which read, change and delete it. */
import { type Operation, pathNames } from "../openapi/mod.ts";
import { literals, nounOf, pathShape, returnedBy } from "./entity.ts";
import { givesLocation, inferOrigin, type Link, linksOf, type Origin } from "./origin.ts";
import { camelCase, claim, folded, singular, wordsOf } from "./words.ts";

/** One value that identifies a resource. */
export interface Key {
  /** Unique in the API, such as `orderId`. */
  name: string;
  resource: Resource;
  origin: Origin;
}

export interface Resource {
  /** Unique in the API, such as `order` or `repoLabel`. */
  name: string;
  create: Operation;
  read?: Operation;
  update?: Operation;
  remove?: Operation;
  /** They fill the last parameters of each of `paths`, in order. */
  keys: Key[];
  /** The paths at which one such resource lives, as `pathShape` gives them. */
  paths: string[];
}

/** Something that looks like a resource and could not be worked out. */
export interface Gap {
  subject: string;
  reason: string;
}

/** A path that ends in a parameter and can be read or deleted, such as `/pets/{id}`. */
interface Item {
  path: string;
  /** Its GET, else its DELETE. */
  user: Operation;
  at(method: string): Operation | undefined;
}

function itemsOf(operations: readonly Operation[]): Item[] {
  return [...Map.groupBy(operations, (operation) => pathShape(operation.path)).values()].flatMap((group) => {
    const [{ path }] = group;
    const at = (method: string) => group.find((one) => one.method === method);
    const user = at("GET") ?? at("DELETE");
    return user && /\}[^/]*\/?$/.test(path) ? [{ path, user, at }] : [];
  });
}

function sharedSegments(a: string, b: string): number {
  const ours = pathShape(a).split("/");
  const theirs = pathShape(b).split("/");
  const index = ours.findIndex((segment, at) => segment !== theirs[at]);
  return index < 0 ? ours.length : index;
}

/** Of the operations that return the same schema as `known`, the one most like it. */
function sameEntity(known: Operation | undefined, among: readonly Operation[]): Operation | undefined {
  const identity = known && returnedBy(known)?.identity;
  if (!identity) return undefined;
  const rank = (one: Operation) =>
    sharedSegments(one.path, known.path) - pathNames(one.path).length - (one.deprecated ? 9 : 0);
  const alike = (one: Operation) => nounOf(one.path) === nounOf(known.path) || /\/(new|create)$/.test(one.path);
  return among.filter((one) => alike(one) && returnedBy(one)?.identity === identity).sort((a, b) =>
    rank(b) - rank(a)
  )[0];
}

/** The operations that may create an item under a name that the client chooses, if it can be deleted again. */
function writesAt(item: Item): Operation[] {
  return item.at("DELETE") ? [item.at("POST"), item.at("PUT")].filter((one) => one !== undefined) : [];
}

/** Whether the last parameter is the item's own name, unlike `{username}` in `/following/{username}`. */
function isNamedFreely({ path }: Item): boolean {
  const name = folded(pathNames(path).at(-1) ?? "");
  const noun = folded(nounOf(path));
  return /^(id|name|key|slug|path)?$/.test(name.startsWith(noun) ? name.slice(noun.length) : name);
}

type Finder = (item: Item, posts: readonly Operation[], links: Map<Operation, Link[]>) => Operation | undefined;

/** Ways to find an item's create, the surest first. Each is tried on every item before the next. */
const FINDERS: Finder[] = [
  (item, posts) => posts.find((post) => pathShape(post.path) === pathShape(item.path).replace(/\/[^/]*$/, "")),
  (item, posts, links) =>
    posts.find((post) =>
      !pathShape(post.path).startsWith(pathShape(item.path)) &&
      links.get(post)?.some(({ target }) => pathShape(target.path) === pathShape(item.path))
    ),
  (item) => writesAt(item).find((one) => one.body && (one.method === "PUT" || one.responseFor(201)?.status === "201")),
  (item, posts) => sameEntity(item.at("GET"), posts),
  // With no other way to make one, a write to its own path is taken to create it, whatever that answers.
  (item) => item.at("GET") && isNamedFreely(item) ? writesAt(item).at(0) : undefined,
];

/** The parameters at the end of a path that its last fixed segment does not separate: `{owner}/{repo}`. */
function trailingNames(path: string): string[] {
  return pathNames(/(\/[^/]*\}[^/]*)+\/?$/.exec(path)?.[0] ?? "");
}

/** By the name of each parameter that identifies the item. Gives the name instead if one has no origin. */
function originsOf(item: Item, create: Operation, links: Link[], readsLocation: boolean): Map<string, Origin> | string {
  const { path, user } = item;
  if (pathShape(create.path) === pathShape(path)) {
    const [chosen] = pathNames(create.path).slice(-1);
    return new Map(
      trailingNames(user.path).slice(-1).map((name) => [name, { from: "request", in: "path", name: chosen }]),
    );
  }
  const names = pathShape(path).startsWith(`${pathShape(create.path)}/`)
    ? pathNames(user.path).slice(pathNames(create.path).length)
    : trailingNames(user.path);
  const linked = links.filter(({ target }) => pathShape(target.path) === pathShape(path));
  const origins = new Map<string, Origin>();
  for (const name of names) {
    const isInLocation = readsLocation && givesLocation(create) && user.path.replace(/\/$/, "").endsWith(`/{${name}}`);
    const origin = linked.map((link) => link.parameters.get(name)).find(Boolean) ??
      inferOrigin(create, user, name, isInLocation);
    if (!origin) return name;
    origins.set(name, origin);
  }
  return origins;
}

/** As few of the path's last fixed segments as tell it from the others. */
function nameOf(path: string, others: readonly string[]): string {
  const tail = (of: string, count: number) => camelCase(...literals(of).slice(-count).map(singular)) || "item";
  const names = literals(path).map((_, index) => index + 1)
    .filter((count) => others.every((other) => other === path || tail(other, count) !== tail(path, count)));
  return tail(path, names[0] ?? Infinity);
}

function keyName(resource: string, parameter: string, origin: Origin): string {
  const [noun] = wordsOf(resource).slice(-1);
  const isOwnField = origin.from === "body" && origin.path.at(-2) !== parameter;
  const field = isOwnField ? origin.path.at(-1) ?? parameter : parameter;
  return camelCase(resource, folded(field).startsWith(noun) ? folded(field).slice(noun.length) || "id" : field);
}

interface Creation {
  create: Operation;
  origins: Map<string, Origin>;
}

/** The create of each item that has one, and for the others the reason, if there is more to say than that. */
function findCreates(items: readonly Item[], operations: readonly Operation[], readsLocation: boolean) {
  const posts = operations.filter((operation) => operation.method === "POST");
  const links = new Map(posts.map((post) => [post, linksOf(post, operations)]));
  const creations = new Map<Item, Creation>();
  const reasons = new Map<Item, string>();
  const used = new Set<Operation>();
  const shallowFirst = items.toSorted((a, b) => pathNames(a.path).length - pathNames(b.path).length);
  for (const finder of FINDERS) {
    for (const item of shallowFirst.filter((item) => !creations.has(item))) {
      const create = finder(item, posts, links);
      if (!create || used.has(create)) continue;
      const origins = originsOf(item, create, links.get(create) ?? [], readsLocation);
      if (typeof origins === "string") {
        reasons.set(item, `nothing that ${create.route} takes or returns looks like {${origins}}`);
        continue;
      }
      creations.set(item, { create, origins });
      used.add(create);
    }
  }
  return { creations, reasons };
}

/** The first operation with one of these methods that has something to send, and is current if any is. */
function bestOf(homes: readonly Item[], methods: string[]): Operation | undefined {
  const usable = methods.flatMap((method) => homes.flatMap((home) => home.at(method) ?? []))
    .filter((one) => one.body || one.method === "DELETE");
  return usable.find(({ deprecated }) => !deprecated) ?? usable.at(0);
}

export interface InferenceOptions {
  /** The language that the tests are written in can cut an id out of a `Location` header. */
  readsLocation?: boolean;
}

export function inferResources(
  operations: readonly Operation[],
  { readsLocation = false }: InferenceOptions,
): { resources: Resource[]; gaps: Gap[] } {
  const items = itemsOf(operations);
  const { creations, reasons } = findCreates(items, operations, readsLocation);
  const createdPaths = [...creations.keys()].map(({ path }) => path);
  const spareReads = items.filter((item) => !creations.has(item)).flatMap((item) => item.at("GET") ?? []);
  const names = new Set<string>();
  const keyNames = new Set<string>();
  const resources = items.flatMap((item) => {
    const creation = creations.get(item);
    if (!creation) return [];
    const { create, origins } = creation;
    const name = claim(names, nameOf(item.path, createdPaths));
    const alike = spareReads.filter((read) => trailingNames(read.path).join() === trailingNames(item.path).join());
    const read = item.at("GET") ?? sameEntity(create, alike);
    const paths = [...new Set([item.path, read?.path ?? item.path].map(pathShape))];
    const homes = [item, ...items.filter((other) => other !== item && paths.includes(pathShape(other.path)))];
    const update = bestOf(homes, ["PATCH", "PUT"]);
    const resource: Resource = { name, create, read, update, remove: bestOf(homes, ["DELETE"]), keys: [], paths };
    for (const [parameter, origin] of origins) {
      resource.keys.push({ name: claim(keyNames, keyName(name, parameter, origin)), resource, origin });
    }
    return [resource];
  });
  const placed = new Set(resources.flatMap((resource) => resource.paths));
  const gaps = items.filter((item) => !placed.has(pathShape(item.path)) && (item.at("DELETE") || reasons.has(item)))
    .map((item) => ({ subject: item.path, reason: reasons.get(item) ?? "no operation was found that creates it" }));
  return { resources, gaps };
}
