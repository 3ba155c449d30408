import assert from "node:assert/strict";
import { projectOffer } from "../../lib/serve/mcp/graph/personas.ts";
import { aat, Folder, reply, serve } from "../support/mod.ts";

function notesApi(notes) {
  return serve(({ method, path, json, headers }, count) => {
    const id = path.split("/")[2];
    if (headers.get("authorization") !== "Bearer a-notes-token") return reply(401);
    if (method === "POST") {
      if (json.stars > 5) return reply(422);
      notes.set(`n${count}`, { ...json, id: `n${count}` });
      return reply(201, { id: `n${count}` });
    }
    if (!id) return { items: [...notes.values()] };
    if (!notes.has(id)) return reply(404);
    if (method !== "DELETE") return { ...notes.get(id), state: "ready" };
    notes.delete(id);
    return reply(204);
  });
}

Deno.test("the primer's examples are a project that validates and passes, and its commands and tools exist", async () => {
  const { stdout: primer } = await aat("docs primer");
  const blocks = [...primer.matchAll(/^```yaml\n(?:# (\S+)\n)?(.*?)^```/gms)];
  using project = new Folder(Object.fromEntries(blocks.map(([, name, text]) => [name ?? assert.fail(text), text])));
  const notes = new Map();
  await using api = notesApi(notes);
  const env = { NOTES_TOKEN: "a-notes-token" };
  const [checked, ran] = await Promise.all([
    project.aat("validate --strict"),
    project.aat(`run batch --json --var url=${api.url}`, { env }),
  ]);
  assert.equal(checked.code, 0, checked.output);
  assert.equal(ran.json.summary.passed_plans, 4, ran.output);
  assert.equal(ran.code, 0, ran.output);
  assert.equal(notes.size, 0, ran.output);
  const shown = await project.aat(`run show ${ran.json.batch_id}/best-note --step read --response --shape`);
  assert.match(shown.stdout, /title +string/);

  const { tools } = projectOffer({ manifest: project.at("aat-project.yaml") }, "all");
  for (const [, name] of primer.matchAll(/`([a-z]+_[a-z_]+)`(?=[, ] *[|`])/g)) assert.ok(tools[name], name);
  assert.match(primer, /### step\n\n- `id`: Unique in the plan/);
});
