// An API whose description is wrong or silent in the ways that real ones are.
import { reply, serve } from "../support/mod.ts";

const TEXT = { type: "string" };
const body = (properties, required) => ({
  content: { "application/json": { schema: { type: "object", properties, required } } },
});
const ALBUM = body({ id: { type: "integer" }, name: TEXT, genre: TEXT, tags: { type: "array", items: TEXT } });
const operation = (operationId, status, response = {}, requestBody) => ({
  operationId,
  requestBody,
  responses: { [status]: { description: "done", ...response }, 404: { description: "none" } },
});
const inPath = (name, type) => [{ name, in: "path", required: true, schema: { type } }];

export const STUDIO = JSON.stringify({
  openapi: "3.0.3",
  info: { title: "Studio" },
  paths: {
    "/albums": {
      get: operation("listAlbums", 200),
      post: operation("createAlbum", 201, ALBUM, body({ name: TEXT, genre: TEXT, due: TEXT }, ["name"])),
    },
    "/albums/{id}": {
      parameters: inPath("id", "integer"),
      get: operation("getAlbum", 200, ALBUM),
      delete: operation("deleteAlbum", 204),
    },
    "/albums/{id}/take/start": { parameters: inPath("id", "integer"), post: operation("startTake", 204) },
    "/albums/{id}/take/stop": { parameters: inPath("id", "integer"), post: operation("stopTake", 204) },
    "/albums/{id}/cover": { parameters: inPath("id", "integer"), get: operation("getCover", 200) },
    "/tracks": { post: operation("createTrack", 201, {}, body({ title: TEXT, album_id: { type: "integer" } })) },
    "/tracks/{id}": { parameters: inPath("id", "integer"), delete: operation("deleteTrack", 204) },
    "/rooms": { get: operation("listRooms", 200) },
    "/rooms/{id}": {
      parameters: inPath("id", "integer"),
      get: operation("getRoom", 200),
      delete: operation("deleteRoom", 204),
    },
    "/settings": {
      get: operation("getSettings", 200, body({ description: TEXT })),
      patch: operation("editSettings", 200, {}, body({ description: TEXT })),
    },
    "/token/revoke": { post: operation("revokeToken", 204) },
  },
});

/** `onRequest` may answer in the server's place. The album 1 and the room 1 are there before any test. */
export function serveStudio(onRequest = () => undefined) {
  const data = {
    albums: new Map([[1, { id: 1, name: "precious", tags: null }]]),
    tracks: new Map(),
    settings: { description: "ours" },
  };
  const recording = new Set();
  let lastId = 1;
  const refuse = (status, message) => reply(status, { message });
  const add = (table, record) => {
    table.set(++lastId, { id: lastId, ...record });
    return reply(201, table.get(lastId));
  };
  function createAlbum({ name, genre, due, label }) {
    if (!["jazz", "folk"].includes(genre)) return refuse(400, "genre must be one of: jazz, folk");
    if (!/^\d{4}-\d\d-\d\d$/.test(due)) return reply(422, { errors: [{ field: "due", message: "use YYYY-MM-DD" }] });
    return label ? add(data.albums, { name, genre, tags: null }) : refuse(400, '"label" is required');
  }
  function answer({ method, path, json }) {
    const [, kind, id, ...rest] = path.split("/");
    const action = rest.join("/");
    if (kind === "settings") return Object.assign(data.settings, json);
    if (kind === "rooms") return id ? { id: 1 } : [{ id: 1 }];
    if (kind === "token") return reply(204);
    if (method === "POST" && path === "/albums") return createAlbum(json);
    if (method === "POST" && path === "/tracks") {
      return data.albums.has(json.album_id) ? add(data.tracks, json) : refuse(400, "no such album_id");
    }
    if (!id) return [...data[kind].values()];
    if (!data[kind].has(Number(id))) return refuse(404, "not found");
    if (action === "cover") return refuse(500, "nil pointer");
    if (action === "take/start") return reply(recording.add(id) && 204);
    if (action === "take/stop") return recording.delete(id) ? reply(204) : refuse(409, "not recording");
    return method === "DELETE" ? reply(data[kind].delete(Number(id)) && 204) : data[kind].get(Number(id));
  }
  const server = serve((request) => onRequest(request, data) ?? answer(request));
  return Object.assign(server, { data });
}
