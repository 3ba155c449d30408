/** A Postman collection of version 2.0 or 2.1, read into one form. */
import { isObject, type Json, type JsonObject } from "../../core/json.ts";
import { limit, overLimit } from "../../core/limits.ts";
import { asText } from "../../core/text.ts";
import type { Pair } from "../inline/request.ts";

export interface Variable {
  name: string;
  value: Json;
  isSecret: boolean;
}

export interface Auth {
  type: string;
  settings: Record<string, string>;
}

/** A request, with all that it inherits from its folders and the collection. */
export interface Item {
  name: string;
  method: string;
  url: string;
  headers: Pair[];
  body?: JsonObject;
  auth?: Auth;
  /** Outermost first. */
  scripts: { prerequest: string[]; test: string[] };
  behaviour: JsonObject;
}

/** A folder at the top of the collection, or requests that stand there side by side. */
export interface Folder {
  name: string;
  items: Item[];
}

export interface Collection {
  name: string;
  auth?: Auth;
  variables: Variable[];
  folders: Folder[];
}

export function objectIn(value: Json | undefined): JsonObject {
  return isObject(value) ? value : {};
}

export function textIn(value: Json | undefined): string {
  return value === undefined || value === null ? "" : asText(value);
}

/** The entries of a list that are switched on. */
export function enabledIn(list: Json | undefined): JsonObject[] {
  return (Array.isArray(list) ? list : []).filter(isObject).filter((entry) =>
    !entry.disabled && entry.enabled !== false
  );
}

export function pairsIn(list: Json | undefined): Pair[] {
  return enabledIn(list).map(({ key, value }) => ({ name: textIn(key), value: textIn(value) }));
}

export function variablesIn(list: Json | undefined): Variable[] {
  return enabledIn(list).map(({ key, id, value = "", type }) => ({
    name: textIn(key ?? id),
    value,
    isSecret: type === "secret",
  }));
}

/** Version 2.0 keeps an auth's settings in an object, and 2.1 in a list. */
function authIn(written: Json | undefined): Auth | undefined {
  const { type, ...byType } = objectIn(written);
  if (typeof type !== "string" || type === "inherit") return undefined;
  const entries = Array.isArray(byType[type])
    ? enabledIn(byType[type]).map(({ key, value }) => [key, value])
    : Object.entries(objectIn(byType[type]));
  return { type, settings: Object.fromEntries(entries.map(([key, value]) => [key, textIn(value)])) };
}

function joined(value: Json | undefined, separator: string): string {
  return Array.isArray(value)
    ? value.map((part) => textIn(isObject(part) ? part.value : part)).join(separator)
    : textIn(value);
}

/** Postman sends what the parts say, and keeps `raw` only for show. */
function urlIn(written: Json | undefined): string {
  if (!isObject(written)) return textIn(written);
  const { raw, protocol, host, port, path, query, variable } = written;
  const pairs = enabledIn(query).map((
    { key, value },
  ) => (value === null || value === undefined ? textIn(key) : `${textIn(key)}=${textIn(value)}`));
  const start = `${protocol ? `${protocol}://` : ""}${joined(host, ".")}${port ? `:${port}` : ""}`;
  const route = path === undefined ? "" : `/${joined(path, "/").replace(/^\//, "")}`;
  const url = host === undefined ? textIn(raw) : start + route + (pairs.length > 0 ? `?${pairs.join("&")}` : "");
  const values = new Map(pairsIn(variable).map(({ name, value }) => [name, value]));
  return url.replace(/(?<=\/):([\w-]+)/g, (whole, name) => values.get(name) || whole);
}

function headersIn(written: Json | undefined): Pair[] {
  if (typeof written !== "string") return pairsIn(written).filter(({ name }) => name !== "");
  return [...written.matchAll(/^([^\s:/][^:\n]*): *(.*)$/gm)].map(([, name, value]) => ({ name, value }));
}

type Inherited = Pick<Item, "auth" | "scripts" | "behaviour">;

function inherit(outer: Inherited, holder: JsonObject, auth: Json | undefined): Inherited {
  const scriptsOf = (listen: string): string[] =>
    enabledIn(holder.event).filter((event) => event.listen === listen).map(({ script }) =>
      joined(isObject(script) ? script.exec : script, "\n")
    );
  return {
    auth: authIn(auth) ?? outer.auth,
    scripts: {
      prerequest: [...outer.scripts.prerequest, ...scriptsOf("prerequest")],
      test: [...outer.scripts.test, ...scriptsOf("test")],
    },
    behaviour: { ...outer.behaviour, ...objectIn(holder.protocolProfileBehavior) },
  };
}

function itemsIn(entry: JsonObject, outer: Inherited, depth: number): Item[] {
  if (depth > limit("NESTING")) throw overLimit("NESTING", "the collection's folders");
  if (Array.isArray(entry.item)) {
    const inherited = inherit(outer, entry, entry.auth);
    return entry.item.filter(isObject).flatMap((inner) => itemsIn(inner, inherited, depth + 1));
  }
  const request = isObject(entry.request) ? entry.request : { url: entry.request ?? "" };
  return [{
    name: textIn(entry.name),
    method: textIn(request.method).toUpperCase() || "GET",
    url: urlIn(request.url).trim(),
    headers: headersIn(request.header),
    body: isObject(request.body) && !request.body.disabled ? request.body : undefined,
    ...inherit(outer, entry, request.auth),
  }];
}

export function readCollection(root: JsonObject, fallbackName: string): Collection {
  const name = textIn(objectIn(root.info).name ?? root.name) || fallbackName;
  const inherited = inherit({ scripts: { prerequest: [], test: [] }, behaviour: {} }, root, root.auth);
  const folders: Folder[] = [];
  let loose: Folder | undefined;
  for (const entry of [root.item].flat().filter(isObject)) {
    const items = itemsIn(entry, inherited, 0);
    if (Array.isArray(entry.item)) {
      folders.push({ name: textIn(entry.name), items });
      loose = undefined;
    } else if (loose) loose.items.push(...items);
    else {
      loose = { name, items };
      folders.push(loose);
    }
  }
  return {
    name,
    auth: inherited.auth,
    variables: variablesIn(root.variable),
    folders: folders.filter(({ items }) => items.length > 0),
  };
}
