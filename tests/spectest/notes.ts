// A small API, its description, and a folder to generate its suite in.
import assert from "node:assert/strict";
import { Folder, reply, serve } from "../support/mod.ts";

const json = (schema) => ({ content: { "application/json": { schema } } });

/** `extra` is a second required field of a new note. */
export function description(extra?: string) {
  const fields = extra ? ["title", extra] : ["title"];
  const properties = Object.fromEntries(fields.map((name) => [name, { type: "string" }]));
  const note = json({ type: "object", properties: { id: { type: "integer" }, title: { type: "string" } } });
  return {
    openapi: "3.0.3",
    info: { title: "Notes", version: "1" },
    paths: {
      "/health": { get: { responses: { 200: { description: "up" } } } },
      "/notes": {
        post: {
          requestBody: { required: true, ...json({ type: "object", required: fields, properties }) },
          responses: { 201: { description: "made", ...note } },
        },
      },
      "/notes/{id}": {
        parameters: [{ name: "id", in: "path", required: true, schema: { type: "integer" } }],
        get: { responses: { 200: { description: "found", ...note }, 404: { description: "gone" } } },
        delete: { responses: { 204: { description: "deleted" } } },
      },
    },
  };
}

export function notesServer() {
  const notes = new Set();
  return serve(({ method, path }, count) => {
    if (method === "POST") {
      notes.add(`/notes/${count}`);
      return reply(201, { id: count });
    }
    if (method === "DELETE") return reply(notes.delete(path) ? 204 : 404);
    return path.startsWith("/notes") && !notes.has(path) ? reply(404) : {};
  });
}

export const INIT = "spectest generate -a notes=api.yaml";
export const UPDATE = `${INIT} --mode update`;
export const SUITE = "tests/spectest.yaml";

export async function generated() {
  const folder = new Folder({ "api.yaml": description() });
  const { code, stderr } = await folder.aat(INIT);
  assert.equal(code, 0, stderr);
  return folder;
}
