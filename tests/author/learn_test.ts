import assert from "node:assert/strict";
import { updatedYaml } from "../../lib/core/yaml/update.ts";
import { OUTPUTS } from "../../lib/serve/schemas/outputs.ts";
import { fits } from "../support/schema.ts";
import { spawnAat } from "../support/command.ts";
import { Folder, reply, serve } from "../support/mod.ts";
import { QUEUES, serveQueues } from "./queue_api.ts";
import { serveStudio, STUDIO } from "./studio_api.ts";

async function exits(code, folder, args, options) {
  const result = await folder.aat(args, options);
  assert.equal(result.code, code, result.output);
  return result;
}

Deno.test("learn repairs requests from the answers, harms nothing, and leaves a suite that passes", async (t) => {
  await using server = serveStudio();
  const before = structuredClone(server.data);
  using folder = new Folder({ "api.json": STUDIO });
  await exits(0, folder, `generate --oas api.json --project . --server ${server.url}`);
  folder.write({ "graph.yaml": folder.read("graph.yaml").replace("  createAlbum:\n", "  createAlbum: # ours\n") });

  const dry = await exits(0, folder, "learn --dry-run");
  assert.match(dry.stdout, /revokeToken \(POST \/token\/revoke\): it could revoke/);
  const elsewhere = await exits(2, folder, "learn --base-url http://studio.invalid --max-requests 1");
  assert.match(elsewhere.stderr, /not this machine[^]*--yes/);
  assert.deepEqual(server.calls, []);

  const { json } = await exits(0, folder, "learn --json");
  fits(OUTPUTS.learn, json, "learn");
  const missed = json.operations.filter(({ state }) => state !== "covered" && state !== "learnt");
  assert.deepEqual(missed.map(({ node }) => node), ["getCover", "deleteRoom", "revokeToken"]);
  assert.deepEqual(json.findings.map(({ plan }) => plan), ["findings/getCover.yaml"]);
  assert.match(folder.read("graph.yaml"), /createAlbum: # ours\n[^]*default: jazz/);
  assert.match(folder.read("templates/createAlbum.yaml"), /label: "\{\{label\}\}"/);
  await exits(0, folder, "validate");
  await exits(0, folder, "run batch");
  assert.equal((await exits(0, folder, "coverage --json")).json.summary.operations.covered, json.summary.covered);
  assert.match((await exits(1, folder, "run plan findings/getCover.yaml")).output, /500/);
  assert.match(
    (await exits(0, folder, "coverage")).stdout,
    /Tried, with no success:\n.*\n +GET \/albums\/\{id\}\/cover/,
  );
  assert.deepEqual(server.data, before);
  assert.deepEqual(server.calls.filter((call) => /revoke|^(?!GET).*\/1(\/|$)/.test(call)), []);
  assert.deepEqual(server.requests.filter(({ json }) => json?.album_id === 1), []);

  await t.step("a pinned departure passes, and a new one fails", async () => {
    assert.match(folder.read("graph.yaml"), /at: \/tags\n +rule: type\n +found: "null"/);
    await using changed = serveStudio(({ method, path }, { albums }) => {
      const album = method === "GET" && albums.get(Number(path.split("/")[2]));
      return album ? { ...album, tags: "none" } : undefined;
    });
    const { output } = await exits(1, folder, `run plan album --base-url ${changed.url}`);
    assert.match(output, /\/tags: "none" is not of type array/);
  });

  await t.step("a second run changes nothing, and a person's failing plan stays where it is", async () => {
    const graph = folder.read("graph.yaml");
    folder.write({ "plans/mine.yaml": { steps: [{ request: "GET /rooms", check: "size(body) == 9" }] } });
    const again = await exits(1, folder, "learn --json");
    assert.deepEqual(again.json.failing.map(({ plan }) => plan), ["plans/mine.yaml"]);
    assert.deepEqual(again.json.written, []);
    assert.equal(folder.read("graph.yaml"), graph);
  });
});

Deno.test("learn removes what a write leaves by the way, and keeps that write out of the batch", async () => {
  await using server = serveQueues({ keepsNotes: true });
  const before = structuredClone(server.data);
  using folder = new Folder({ "api.json": QUEUES });
  await exits(0, folder, `generate --oas api.json --project . --server ${server.url}`);
  const { json } = await exits(0, folder, "learn --json");
  assert.deepEqual(server.data, before);
  const stateOf = (name) => json.operations.find(({ node }) => node === name);
  assert.equal(stateOf("create_queue").reason, 'create_queue left the pool "default" behind, which is now removed');
  assert.match(stateOf("create_note").reason, /left the note "aat\w+" behind, which is now removed$/);
  assert.equal(stateOf("create_pool").state, "covered");
  assert.equal(stateOf("create_site").state, "learnt");
  await exits(0, folder, "run batch");
  assert.deepEqual(server.data, before);
});

Deno.test("what learn has made when it is killed is removed by recover", async () => {
  const reached = Promise.withResolvers();
  const released = Promise.withResolvers();
  await using server = serveStudio(({ path }) => {
    if (!path.endsWith("/take/start")) return undefined;
    reached.resolve();
    return released.promise;
  });
  using folder = new Folder({ "api.json": STUDIO });
  await exits(0, folder, `generate --oas api.json --project . --server ${server.url}`);
  const learning = spawnAat("learn", { cwd: folder.path });
  await reached.promise;
  learning.kill("SIGKILL");
  await learning.output();
  released.resolve(reply(204));
  assert.equal(server.data.albums.size, 2);
  await exits(0, folder, "recover");
  assert.deepEqual([...server.data.albums.keys()], [1]);
});

Deno.test("a model is one more source of guesses, and --max-requests bounds the search", async () => {
  await using server = serveStudio(({ path, json }) =>
    path === "/tracks" && !json.title?.startsWith("op.") ? reply(400, "no") : undefined
  );
  await using model = serve(() => ({ choices: [{ message: { content: '{"title": "op. aat{{random 8}}"}' } }] }));
  using folder = new Folder({ "api.json": STUDIO });
  await exits(0, folder, `generate --oas api.json --project . --server ${server.url}`);
  await exits(0, folder, "learn --max-requests 12");
  assert.ok(server.calls.length <= 14, server.calls.join());
  await exits(0, folder, "learn", { env: { AAT_LLM_ENDPOINT: model.url, AAT_LLM_MODEL: "any" } });
  assert.match(model.requests[0].body, /POST \/tracks/);
  assert.ok(server.requests.some(({ json }) => /^op\. aat\w{8}$/.test(json?.title)));
});

Deno.test("updating YAML keeps comments and layout", () => {
  const text = "a: # first\n  list:\n  - name: x # item\n\n  flow: {k: 1}\n# last\nb: 'two'\n";
  const updated = updatedYaml({ path: "x.yaml", text }, ({ a }) => {
    a.list[0].default = 1;
    a.list.push({ name: "z" });
    a.flow.more = 2;
  });
  assert.equal(
    updated,
    "a: # first\n  list:\n  - name: x # item\n    default: 1\n  - name: z\n\n  flow:\n    k: 1\n    more: 2\n# last\nb: 'two'\n",
  );
});
