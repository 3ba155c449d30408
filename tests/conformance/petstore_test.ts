// A project by AAT's own authors runs unchanged, against a local server.
import assert from "node:assert/strict";
import { Folder, reply, serve, SHARED } from "../support/mod.ts";

Deno.test("aat-petstore validates with one warning, and both its recipes pass", async () => {
  const pets = new Map([["1", '{"id": 1, "name": "Rex", "status": "available", "photoUrls": []}']]);
  const json = (text) => reply(200, text, { "Content-Type": "application/json" });
  await using server = serve(({ method, url: { pathname }, body }) => {
    const id = method === "POST" ? "9223372036854775807" : pathname.split("/").at(-1);
    if (method === "POST") pets.set(id, body.replace("{", `{"id": ${id},`));
    if (method === "DELETE") return reply(pets.delete(id) ? 200 : 404);
    return id === "findByStatus" ? json(`[${[...pets.values()]}]`) : pets.has(id) ? json(pets.get(id)) : reply(404);
  });
  using project = new Folder().copy(`${SHARED}/corpora/aat-petstore`);
  const { code, json: report } = await project.aat("validate --json");
  assert.equal(code, 0);
  assert.deepEqual(report.sections.flatMap(({ diagnostics }) => diagnostics.map((one) => one.code)), [
    "retired-key",
  ]);
  const { stdout } = await project.aat(`run batch --quiet --oas-validate strict --override *=${server.url}`);
  assert.match(stdout, /^create-and-verify: PASSED\nfind-and-verify: PASSED\nBatch: 2\/2 PASSED/);
  assert.deepEqual([...pets.keys()], ["1"]);
});
