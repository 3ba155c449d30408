/** A small API of shelves and their books: its description, and a server that keeps to it. */
import { reply, serve } from "../support/mod.ts";

const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
const json = (schema) => ({ content: { "application/json": { schema } } });
const path = (name, type) => ({ name, in: "path", required: true, schema: { type } });

function operations(name, collection, item, parameters) {
  const body = { required: true, ...json(ref(name)) };
  const one = json(ref(name));
  const missing = { description: "gone" };
  return {
    [collection]: {
      parameters: parameters.slice(0, -1),
      post: { operationId: `create${name}`, requestBody: body, responses: { 201: one, "4XX": missing } },
    },
    [item]: {
      parameters,
      get: { operationId: `get${name}`, responses: { 200: one, 404: missing } },
      put: { operationId: `replace${name}`, requestBody: body, responses: { 200: one } },
      delete: { operationId: `delete${name}`, responses: { 204: missing } },
    },
  };
}

const id = { type: "integer", format: "int64", readOnly: true };

export const LIBRARY = {
  openapi: "3.0.3",
  info: { title: "Library" },
  servers: [{ url: "/v1" }],
  security: [{ token: [] }],
  paths: {
    ...operations("Shelf", "/shelves", "/shelves/{shelfId}", [path("shelfId", "integer")]),
    ...operations("Book", "/shelves/{shelf}/books", "/shelves/{shelf}/books/{id}", [
      path("shelf", "integer"),
      path("id", "integer"),
    ]),
    "/loans/{id}": { delete: { operationId: "endLoan", parameters: [path("id", "string")], responses: { 204: {} } } },
  },
  components: {
    securitySchemes: { token: { type: "http", scheme: "bearer" } },
    schemas: {
      Shelf: { type: "object", required: ["id", "name"], properties: { id, name: { type: "string" } } },
      Book: {
        type: "object",
        required: ["id", "title", "isbn", "binding"],
        properties: {
          id,
          title: { type: "string", maxLength: 40 },
          isbn: { type: "string", pattern: "^\\d{13}$" },
          binding: { type: "string", enum: ["cloth", "paper"] },
          description: { type: "string", nullable: true },
        },
      },
    },
  },
};

/** `alter` changes what a read returns. `stored` holds what exists, by path. */
export function serveLibrary(alter = (record) => record) {
  const stored = new Map();
  const server = serve(({ method, path, json, headers }, id) => {
    if (headers.get("authorization") !== "Bearer open-sesame") return reply(401);
    const home = method === "POST" ? path.replace(/\/\w+$/, "") : path;
    if (home !== "/v1" && !stored.has(home)) return reply(404);
    if (method === "POST") return reply(201, stored.set(`${path}/${id}`, { ...json, id }).get(`${path}/${id}`));
    if (method === "PUT") return stored.set(path, { ...json, id: stored.get(path).id }).get(path);
    return method === "GET" ? alter(stored.get(path)) : (stored.delete(path), reply(204));
  });
  return Object.assign(server, { stored });
}

export const LIBRARY_ENV = { env: { LIBRARY_TOKEN: "open-sesame" } };
