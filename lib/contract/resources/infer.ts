/** Finds the resources of an API: which operation creates each, what identifies it, and which read, change and delete it. */
import { type Operation, pathNames } from "../openapi/mod.ts";
import { literals, nounOf, pathShape, returnedBy } from "./entity.ts";
import { inferOrigin, type Link, linksOf, type Origin } from "./origin.ts";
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
  /** Outlines of the paths at which one such resource lives. */
  paths: string[];
}

/** Something that looks like a resource and could not be worked out. */
export interface Gap {
  subject: string;
  reason: string;
}

interface Item {
  path: string;
  at(method: string): Operation | undefined;
}

/** The paths that end in a parameter and can be read or deleted. */
function itemsOf(operations: readonly Operation[]): Item[] {
  return [...Map.groupBy(operations, (operation) => pathShape(operation.path)).values()]
    .map((group) => ({ path: group[0].path, at: (method: string) => group.find((one) => one.method === method) }))
    .filter((item) => /\}[^/]*\/?$/.test(item.path) && (item.at("GET") || item.at("DELETE")));
}

function sharedSegments(a: string, b: string): number {
  const [x, y] = [a, b].map((path) => pathShape(path).split("/"));
  const index = x.findIndex((segment, at) => segment !== y[at]);
  return index < 0 ? x.length : index;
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

type Finder = (item: Item, posts: readonly Operation[], links: Map<Operation, Link[]>) => Operation | undefined;

/** Ways to find an item's create, the surest first. Each is tried on every item before the next. */
const FINDERS: Finder[] = [
  (item, posts) => posts.find((post) => pathShape(post.path) === pathShape(item.path).replace(/\/[^/]*$/, "")),
  (item, posts, links) =>
    posts.find((post) =>
      !pathShape(post.path).startsWith(pathShape(item.path)) &&
      links.get(post)!.some(({ target }) => pathShape(target.path) === pathShape(item.path))
    ),
  (item) =>
    [item.at("POST"), item.at("PUT")].find((one) =>
      one?.body && item.at("DELETE") && (one.method === "PUT" || one.responses.some(({ status }) => status === "201"))
    ),
  (item, posts) => sameEntity(item.at("GET"), posts),
];

/** The parameters at the end of a path that its last fixed segment does not separate: `{owner}/{repo}`. */
function trailingNames(path: string): string[] {
  return pathNames(/(\/[^/]*\}[^/]*)+\/?$/.exec(path)?.[0] ?? "");
}

function originsOf(item: Item, create: Operation, links: Link[]): [string, Origin | undefined][] {
  const user = (item.at("GET") ?? item.at("DELETE"))!;
  const isInPlace = pathShape(create.path) === pathShape(item.path);
  const fresh = pathShape(item.path).startsWith(`${pathShape(create.path)}/`)
    ? pathNames(user.path).slice(pathNames(create.path).length)
    : trailingNames(user.path).slice(isInPlace ? -1 : 0);
  return fresh.map((name) => {
    if (isInPlace) return [name, { from: "request", in: "path", name: pathNames(create.path).at(-1)! }];
    const linked = links.filter(({ target }) => pathShape(target.path) === pathShape(item.path));
    return [name, linked.map((link) => link.parameters.get(name)).find(Boolean) ?? inferOrigin(create, user, name)];
  });
}

/** As few of the path's last fixed segments as tell it from the others. */
function nameOf(path: string, others: readonly string[]): string {
  const tail = (of: string, count: number) => camelCase(...literals(of).slice(-count).map(singular)) || "item";
  const names = literals(path).map((_, index) => index + 1)
    .filter((count) => others.every((other) => other === path || tail(other, count) !== tail(path, count)));
  return tail(path, names[0] ?? Infinity);
}

function keyName(resource: string, parameter: string, origin: Origin): string {
  const noun = wordsOf(resource).at(-1)!;
  const field = origin.from !== "body" || origin.path.at(-2) === parameter
    ? parameter
    : origin.path.at(-1) ?? parameter;
  return camelCase(resource, folded(field).startsWith(noun) ? folded(field).slice(noun.length) || "id" : field);
}

export function inferResources(operations: readonly Operation[]): { resources: Resource[]; gaps: Gap[] } {
  const items = itemsOf(operations);
  const posts = operations.filter((operation) => operation.method === "POST");
  const links = new Map(posts.map((post) => [post, linksOf(post, operations)]));
  const found = new Map<Item, { create: Operation; origins: [string, Origin | undefined][] }>();
  const reasons = new Map<Item, string>();
  const shallowFirst = items.toSorted((a, b) => pathNames(a.path).length - pathNames(b.path).length);
  for (const finder of FINDERS) {
    for (const item of shallowFirst.filter((item) => !found.has(item))) {
      const create = finder(item, posts, links);
      if (!create || [...found.values()].some((one) => one.create === create)) continue;
      const origins = originsOf(item, create, links.get(create) ?? []);
      const [missing] = origins.find(([, origin]) => !origin) ?? [];
      if (missing) reasons.set(item, `nothing that ${create.route} takes or returns looks like {${missing}}`);
      else found.set(item, { create, origins });
    }
  }
  const names = new Set<string>();
  const keyNames = new Set<string>();
  const reads = items.filter((item) => !found.has(item)).flatMap((item) => item.at("GET") ?? []);
  const resources = items.filter((item) => found.has(item)).map((item, _, all) => {
    const { create, origins } = found.get(item)!;
    const name = claim(names, nameOf(item.path, all.map(({ path }) => path)));
    const alike = reads.filter((read) => trailingNames(read.path).join() === trailingNames(item.path).join());
    const read = item.at("GET") ?? sameEntity(create, alike);
    const paths = [...new Set([item.path, read?.path ?? item.path].map(pathShape))];
    const homes = [item, ...items.filter((other) => other !== item && paths.includes(pathShape(other.path)))];
    const best = (...methods: string[]) =>
      methods.flatMap((method) => homes.flatMap((home) => home.at(method) ?? []))
        .filter((one) => one.body || one.method === "DELETE").sort((a, b) =>
          Number(a.deprecated) - Number(b.deprecated)
        )[0];
    const resource: Resource = {
      name,
      create,
      read,
      update: best("PATCH", "PUT"),
      remove: best("DELETE"),
      keys: [],
      paths,
    };
    resource.keys = origins.map(([parameter, origin]) => (
      { name: claim(keyNames, keyName(name, parameter, origin!)), resource, origin: origin! }
    ));
    return resource;
  });
  const placed = new Set(resources.flatMap((resource) => resource.paths));
  const gaps = items.filter((item) => !placed.has(pathShape(item.path)) && (item.at("DELETE") || reasons.has(item)))
    .map((item) => ({ subject: item.path, reason: reasons.get(item) ?? "no operation was found that creates it" }));
  return { resources, gaps };
}
