import assert from "node:assert/strict";
import { get } from "node:http";
import { serveWeb } from "../../lib/serve/web/server.ts";
import { Shelf } from "../../lib/serve/web/shelf.ts";
import { billing, billingServer, env } from "./project.ts";

Deno.test("the server lists, saves, exports and imports, and guards its door", async () => {
  await using server = billingServer();
  using project = billing(server.url);
  await project.aat("run plan pay --output runs", { env });
  const [archive] = project.list("runs", /^archive/);
  project.write({ "runs/cut/archive.json": project.read(archive).slice(0, -40) });
  const site = {
    host: "127.0.0.1",
    port: 0,
    shelf: new Shelf(project.at("runs")),
    extras: () => ({ visualizers: [] }),
  };
  await using web = serveWeb(site);
  const ask = (path, init) => fetch(web.address(`/api${path}`), init);
  const status = async (path, init) => (await ask(path, init)).status;

  const listed = await (await ask("/runs")).json();
  assert.deepEqual(listed.map(({ outcome }) => outcome), ["damaged", "passed"]);
  assert.match(listed[0].error, /truncated/);
  const saved = await ask(`/runs/${listed[1].ref}/name`, { method: "PUT", body: '{"name": "run-good"}' });
  assert.equal((await saved.json()).ref, "!run-good");
  assert.match((await (await ask("/runs/!run-good/steps/open")).json()).curl, /^curl -X POST/);
  const body = new FormData();
  body.set("file", await (await ask("/runs/!run-good/export")).blob(), "my copy.aar");
  assert.equal(await status("/import", { method: "POST", body }), 200);
  assert.equal(await status("/import", { method: "POST", body }), 409);

  for (const path of ["/runs/..%2Fruns%2Fmy-copy", "/runs/my-copy/files/..%2F..%2Fenv.yaml"]) {
    assert.equal(await status(path), 404);
  }
  assert.equal(await status("/runs", { headers: { Origin: "http://other.test" } }), 403);
  const renamed = await new Promise((done) =>
    get(web.address("/health"), { headers: { Host: "other.test" }, agent: false }, done)
  );
  assert.equal(renamed.resume().statusCode, 403);
  await using locked = serveWeb({ ...site, token: "let-me-in" });
  const [bare] = locked.address("/api/runs").split("?");
  const answers = [await fetch(bare), await fetch(bare, { headers: { Authorization: "Bearer let-me-in" } })];
  assert.deepEqual(answers.map(({ status }) => status), [401, 200]);
});
