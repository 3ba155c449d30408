// An API whose writes leave more behind than their cleanup removes, and whose names must be host names.
import { reply, serve } from "../support/mod.ts";

const TEXT = { type: "string" };
const named = (description) => ({
  content: {
    "application/json": {
      schema: { type: "object", required: ["name"], properties: { name: { ...TEXT, description } } },
    },
  },
});
const THING = { content: { "application/json": { schema: { type: "object", properties: { id: TEXT, name: TEXT } } } } };
const ID = [{ name: "id", in: "path", required: true, schema: TEXT }];

function pathsOf(kind, description) {
  const operation = (verb, status, more, requestBody) => ({
    operationId: `${verb}_${kind}`,
    requestBody,
    responses: { [status]: { description: "done", ...more }, 400: { description: "no" }, 404: { description: "none" } },
  });
  return {
    [`/${kind}s`]: { get: operation("list", 200), post: operation("create", 201, THING, named(description)) },
    [`/${kind}s/{id}`]: { parameters: ID, get: operation("get", 200, THING), delete: operation("delete", 204) },
  };
}

export const QUEUES = JSON.stringify({
  openapi: "3.0.3",
  info: { title: "Queues" },
  paths: {
    ...pathsOf("pool"),
    ...pathsOf("queue"),
    ...pathsOf("note"),
    ...pathsOf("site", "Its name (e.g. “example.com.”)"),
    "/watching/{poolId}": {
      parameters: [{ ...ID[0], name: "poolId" }],
      put: { operationId: "watch", responses: { 204: { description: "done" }, 404: { description: "none" } } },
      delete: { operationId: "unwatch", responses: { 204: { description: "done" }, 404: { description: "none" } } },
    },
  },
});

/** A queue goes into a pool named "default", which is made if need be. With `keepsNotes`, a note's first delete only hides it. */
export function serveQueues({ keepsNotes = false } = {}) {
  const data = {
    pools: new Map([["p0", { id: "p0", name: "precious" }]]),
    queues: new Map(),
    notes: new Map(),
    sites: new Map(),
    watching: new Set(),
  };
  let lastId = 0;
  const add = (kind, record) => {
    const id = `x${++lastId}`;
    data[kind].set(id, { id, ...record });
    return data[kind].get(id);
  };
  const defaultPool = () =>
    data.pools.values().find(({ name }) => name === "default") ?? add("pools", { name: "default" });
  function create(kind, { name } = {}) {
    if (typeof name !== "string") return reply(400, { message: "'name' is required" });
    if (kind === "sites" && !name.endsWith(".")) return reply(400, { message: `name '${name}' is refused` });
    return reply(201, add(kind, kind === "queues" ? { name, pool_id: defaultPool().id } : { name }));
  }
  const server = serve(({ method, path, json }) => {
    const [, kind, id] = path.split("/");
    if (kind === "watching") {
      if (!data.pools.has(id)) return reply(404, { message: "not found" });
      data.watching[method === "PUT" ? "add" : "delete"](id);
      return reply(204);
    }
    if (!id) return method === "POST" ? create(kind, json ?? {}) : [...data[kind].values()];
    const thing = data[kind].get(id);
    if (!thing || (thing.isHidden && method === "GET")) return reply(404, { message: "not found" });
    if (method === "GET") return thing;
    if (kind === "notes" && keepsNotes && !thing.isHidden) thing.isHidden = true;
    else data[kind].delete(id);
    return reply(204);
  });
  return Object.assign(server, { data });
}
