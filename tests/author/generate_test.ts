import assert from "node:assert/strict";
import * as fc from "fast-check";
import { parseYaml, toJson } from "../../lib/core/yaml/mod.ts";
import { jsonTemplate } from "../../lib/author/draft/blocks.ts";
import { parseTemplate } from "../../lib/expr/template.ts";
import { Folder, reply, serve } from "../support/mod.ts";
import { Renderer } from "../../lib/suites/graph/execute/render.ts";
import { LIBRARY, LIBRARY_ENV, serveLibrary } from "../contract/library_api.ts";

const yaml = (folder, name) => toJson(parseYaml({ path: name, text: folder.read(name) }));
const described = (paths, rest = {}) => JSON.stringify({ openapi: "3.0.3", paths, ...rest });

async function succeeds(folder, args, options) {
  const result = await folder.aat(args, options);
  assert.equal(result.code, 0, result.output);
  return result;
}

Deno.test("a generated project passes, cleans up, and is covered", async (t) => {
  await using server = serveLibrary();
  using folder = new Folder({ "api.yaml": LIBRARY });
  const { stdout } = await succeeds(folder, `generate --oas api.yaml --project . --server ${server.url}`);
  assert.match(stdout, /Generated 9 nodes, 9 templates written to templates\//);
  assert.match(stdout, /Not inferred:\n {2}\/loans\/\{id\}: no operation was found that creates it/);
  await succeeds(folder, "validate --strict");
  await succeeds(folder, "run batch --oas-validate strict", LIBRARY_ENV);
  const book = "/v1/shelves/1/books/2";
  assert.deepEqual(server.calls.slice(0, 8), [
    "POST /v1/shelves",
    "POST /v1/shelves/1/books",
    `GET ${book}`,
    `PUT ${book}`,
    `GET ${book}`,
    `DELETE ${book}`,
    `GET ${book}`,
    "DELETE /v1/shelves/1",
  ]);
  assert.equal(server.stored.size, 0);

  await t.step("coverage counts the batch, and --min gates on operations", async () => {
    const { json } = await succeeds(folder, "coverage latest --json --min 88");
    assert.deepEqual(json.summary, {
      operations: { total: 9, covered: 8, percent: 88.8 },
      statuses: { total: 13, covered: 10, percent: 76.9 },
    });
    assert.deepEqual(json.operations[0].statuses, [{ status: "201", calls: 2 }, { status: "4XX", calls: 0 }]);
    await succeeds(folder, "export latest -o batch.aab");
    assert.deepEqual((await succeeds(folder, "coverage batch.aab --json")).json, json);
    const short = await folder.aat("coverage --min 89");
    assert.equal(short.code, 1);
    assert.match(short.stdout, /Never ran:\n {2}DELETE \/loans\/\{id\} +endLoan/);
  });

  await t.step("a plan fails when the API loses a field, and still cleans up", async () => {
    await using forgetful = serveLibrary((record) => ({ ...record, description: null }));
    const result = await folder.aat(`run plan book --var origin=${forgetful.url} --oas-validate off`, LIBRARY_ENV);
    assert.equal(result.code, 1, result.output);
    assert.equal(forgetful.stored.size, 0);
    const { json } = await succeeds(folder, "coverage --json --oas api.yaml");
    assert.deepEqual(json.operations.filter(({ calls }) => calls).map((row) => row.operation_id), [
      "createShelf",
      "deleteShelf",
      "createBook",
      "getBook",
      "deleteBook",
    ]);
  });
});

Deno.test("links, envelopes, client-chosen names and body references are wired", async () => {
  const json = (properties, required) => ({ content: { "application/json": { schema: { properties, required } } } });
  const text = { type: "string" };
  const link = { operationId: "getVault", parameters: { ref: "$response.header.X-Ref" } };
  using folder = new Folder({
    "api.json": described({
      "/open": { post: { operationId: "open", responses: { 201: { links: { link } } } } },
      "/vaults/{ref}": { get: { operationId: "getVault" }, delete: { operationId: "close" } },
      "/buckets/{name}": { put: { requestBody: json({ note: text }) }, delete: {} },
      "/coins": {
        post: {
          requestBody: json({ vault_ref: text }, ["vault_ref"]),
          responses: { 201: json({ data: { properties: { id: text } } }) },
        },
      },
      "/coins/{coinId}": { delete: {} },
      "/modes/{mode}": {
        parameters: [{ name: "mode", in: "path", schema: { enum: ["a"] } }],
        put: { requestBody: json({ note: text }) },
        delete: {},
      },
    }),
  });
  await using server = serve(() => Response.json({ data: { id: "c1" } }, { status: 201, headers: { "x-ref": "v1" } }));
  const { stdout } = await succeeds(folder, `generate --oas api.json --project . --server ${server.url}`);
  assert.match(stdout, /mode: no fresh \{mode\} can be made up/);
  assert.deepEqual(folder.list("plans"), ["plans/bucket.yaml", "plans/coin.yaml", "plans/vault.yaml"]);
  await folder.aat("run batch");
  const [, name] = /^PUT \/buckets\/(aat\w{8})$/.exec(server.calls[0]);
  assert.deepEqual(server.calls.slice(1, 6), [
    `DELETE /buckets/${name}`,
    "POST /open",
    "POST /coins",
    "DELETE /coins/c1",
    "DELETE /vaults/v1",
  ]);
  assert.deepEqual(server.requests[3].json, { vault_ref: "v1" });
});

Deno.test("enums, defaults, examples, styles, multipart, servers and security are kept", async () => {
  await using server = serve();
  const parameters = [
    { name: "sort", in: "query", schema: { type: "string", enum: ["new", "old"], default: "new" } },
    { name: "tags", in: "query", explode: false, schema: { type: "array", items: { type: "string" } } },
    {
      name: "filter",
      in: "query",
      style: "deepObject",
      schema: { properties: { "min.size": { type: "integer", minimum: 1 } } },
    },
    { name: "lang", in: "cookie", required: true, schema: { type: "string" }, example: "fi" },
  ];
  const schema = {
    required: ["photo"],
    properties: { photo: { type: "string", format: "binary" }, caption: { type: "string" } },
  };
  using folder = new Folder({
    "api.json": described({
      "/photos": {
        post: { operationId: "upload", parameters, requestBody: { content: { "multipart/form-data": { schema } } } },
        get: {},
      },
    }, {
      info: { title: "Album" },
      servers: [{
        url: "http://127.0.0.1:{port}/v2",
        description: "Local server",
        variables: { port: { default: new URL(server.url).port } },
      }],
      security: [{ key: [] }],
      components: { securitySchemes: { key: { type: "apiKey", in: "header", name: "X-Key" } } },
    }),
    "plan.yaml": {
      execution: { steps: [{ node: "upload", values: { photo: "pixels", tags: ["a b", "c"], filterMinSize: 2 } }] },
    },
  });
  const { stderr } = await succeeds(folder, "generate --oas api.json");
  assert.match(stderr, /GET \/photos: skipped, since it has no operationId/);
  const [sort, , size] = yaml(folder, "graph.yaml").nodes.upload.inputs;
  assert.equal(sort.type, "enum[new, old]");
  assert.equal(sort.default, "new");
  assert.deepEqual(size.constraints, { min: 1 });
  await succeeds(
    folder,
    "run plan plan.yaml --graph graph.yaml --templates templates --env-config env.yaml --env local",
    { env: { ALBUM_API_KEY: "k-123" } },
  );
  const [{ url, headers, body }] = server.requests;
  assert.equal(url.pathname, "/v2/photos");
  assert.deepEqual([...url.searchParams], [["tags", "a b,c"], ["sort", "new"], ["filter[min.size]", "2"]]);
  assert.equal(headers.get("cookie"), "lang=fi");
  assert.equal(headers.get("x-key"), "k-123");
  const form = await new Response(body, { headers }).formData();
  assert.deepEqual([...form.keys()], ["photo"]);
  assert.equal(await form.get("photo").text(), "pixels");
});

Deno.test("nothing is overwritten without --force, and no name leaves the folder", async () => {
  const ids = ["../../escape", "a/b", "C:\\x", "NUL", "list", "LIST", "__proto__", "日本語", "x".repeat(400)];
  const body = {
    content: {
      "application/json": {
        schema: { properties: { "{{a}}": { type: "string", default: "{{env.HOME}}" }, 'q"': {} } },
      },
    },
  };
  const paths = Object.fromEntries(
    ids.map((operationId, index) => [`/p${index}`, { post: { operationId, requestBody: body } }]),
  );
  using folder = new Folder({ "api.json": described(paths), "out/graph.yaml": "mine" });
  const refused = await folder.aat("generate --oas api.json --project out");
  assert.equal(refused.code, 2);
  assert.deepEqual(folder.list(), ["api.json", "out/graph.yaml"]);
  assert.equal(folder.read("out/graph.yaml"), "mine");
  await succeeds(folder, "generate --oas api.json --project out --force");
  assert.equal(folder.list("out/templates", /^[\w-]+\.yaml$/).length, ids.length);
  assert.equal(folder.list().length, ids.length + 4);
  assert.ok(Object.values(yaml(folder, "out/graph.yaml").nodes).every(({ inputs }) => inputs[0].default === undefined));
  await succeeds(folder, "validate --strict --manifest out");
});

Deno.test("a preview writes nothing, and a bad choice or $ref is refused", async () => {
  const broken = { ...LIBRARY, components: { schemas: { Shelf: LIBRARY.components.schemas.Shelf } } };
  using folder = new Folder({ "api.yaml": broken });
  const { stdout } = await succeeds(
    folder,
    "generate --oas api.yaml --path /loans --operation getShelf --output-graph -",
  );
  assert.deepEqual(Object.keys(toJson(parseYaml({ path: "-", text: stdout })).nodes), ["getShelf", "endLoan"]);
  assert.match((await folder.aat("generate --oas api.yaml --operation getShelv")).stderr, /did you mean "getShelf"/);
  assert.match((await folder.aat("generate --oas api.yaml")).stderr, /Book" points at nothing[^]*api\.yaml:\d+:\d+/);
  assert.deepEqual(folder.list(), ["api.yaml"]);
});

Deno.test("a JSON template is valid whichever optional inputs have values", () => {
  const member = fc.record({ optional: fc.boolean(), given: fc.boolean() });
  fc.assert(
    fc.property(fc.array(member, { maxLength: 12 }), (list) => {
      const members = list.map((one, index) => ({ ...one, key: `k${index}`, input: `k${index}`, quoted: false }));
      const inputs = Object.fromEntries(members.filter((one) => one.given || !one.optional).map(({ key }) => [key, 0]));
      assert.deepEqual(JSON.parse(new Renderer(inputs).render(parseTemplate(jsonTemplate(members)).parts)), inputs);
    }),
    { seed: 4, numRuns: Number(Deno.env.get("AAT_FUZZ_RUNS") ?? 200) },
  );
});

const TEXT = { type: "string" };
const jsonOf = (properties, required) => ({
  content: { "application/json": { schema: { type: "object", properties, required } } },
});

/** Generates a project, with no plan run. Gives what the command printed. */
async function generate(folder, server = "") {
  const { output } = await succeeds(folder, `generate --oas api.json --project . ${server && `--server ${server}`}`);
  await succeeds(folder, "validate --strict");
  return output;
}

Deno.test("a generated plan deletes only what it made, under a fresh name, and leaves nothing behind", async () => {
  const item = (name, schema = TEXT) => ({ parameters: [{ name, in: "path", schema }], get: {}, delete: {} });
  const created = (properties) => ({ responses: { 201: jsonOf(properties) } });
  const suggested = { ...TEXT, example: "precious" };
  using folder = new Folder({
    "api.json": described({
      "/new/folders/{path}": {
        parameters: [{ name: "path", in: "path", schema: suggested }],
        post: created({ path: TEXT }),
      },
      "/folders/{path}": item("path"),
      "/files": { post: { requestBody: jsonOf({ path: suggested }), ...created({ path: TEXT }) } },
      "/files/{path}": item("path"),
      "/mounts": { post: { requestBody: jsonOf({ dir: suggested }), ...created({ id: TEXT }) } },
      "/mounts/{id}": item("id"),
      "/days": { post: { requestBody: jsonOf({ day: { ...TEXT, format: "date" } }, ["day"]) } },
      "/days/{day}": item("day"),
      "/notes.json": {
        post: { requestBody: jsonOf({ id: TEXT }), responses: { 201: { headers: { Location: { schema: TEXT } } } } },
      },
      "/notes/{id}": item("id"),
      "/users/{name}.json": { ...item("name"), put: {} },
      "/logs": { post: created({ id: TEXT }) },
      "/logs/{id}": { get: {} },
      "/health": { get: {} },
      "/session/log-out": { get: {} },
    }),
  });
  const stored = new Set();
  await using server = serve(({ method, path, json }) => {
    if (method === "GET") return reply(stored.has(path) || path === "/health" ? 200 : 404);
    if (method === "DELETE") return reply(stored.delete(path) ? 204 : 404);
    const name = json?.path ?? json?.dir;
    const made = path === "/notes.json" ? "/notes/a%20b" : name ? `${path}/${name}` : path.replace("/new", "");
    stored.add(made);
    return reply(201, { path: name, id: name }, { location: `${made}?v=1` });
  });
  const output = await generate(folder, server.url);
  assert.match(output, /day: no fresh \{day\} can be made up/);
  assert.match(output, /log-out: it is left out/);
  assert.deepEqual(folder.list("manual"), ["manual/log.yaml"]);
  await succeeds(folder, "run batch");
  assert.deepEqual([...stored], []);
  assert.doesNotMatch(JSON.stringify(server.requests), /precious|logs|log-out/);
  const deleted = server.calls.filter((call) => call.startsWith("DELETE")).map((call) => call.split("/")[1]);
  assert.deepEqual(deleted, ["files", "mounts", "notes", "users"]);
  assert.ok(server.calls.includes("GET /health"));
});

Deno.test("with --server nothing goes to the description's hosts, and each operation gets only its own security", async () => {
  const flows = { clientCredentials: { tokenUrl: "https://api.example/token", scopes: { read: "", admin: "" } } };
  using folder = new Folder({
    "api.json": described({
      "/a": { get: { operationId: "a", security: [{ oauth: ["read"] }] } },
      "/b": { servers: [{ url: "https://files.example/store" }], get: { operationId: "b", security: [] } },
      "/c": { get: { operationId: "c", servers: [{ url: "/v2" }], security: [] } },
    }, {
      info: { title: "Depot" },
      servers: [{ url: "https://api.example/v1" }],
      components: { securitySchemes: { oauth: { type: "oauth2", flows } } },
    }),
  });
  await using server = serve(() => ({ access_token: "made-up-token" }));
  await generate(folder, server.url);
  assert.doesNotMatch(folder.read("env.yaml"), /\.example/);
  await succeeds(folder, "run batch", { env: { DEPOT_CLIENT_ID: "depot", DEPOT_CLIENT_SECRET: "made-up-secret" } });
  assert.deepEqual(server.calls, ["POST /token", "GET /v1/a", "GET /store/b", "GET /v2/c"]);
  assert.equal(new URLSearchParams(server.requests[0].body).get("scope"), "read");
  assert.equal(server.requests[2].headers.get("authorization"), null);
});

Deno.test("a generated request sends each value as it is given, and lists in their declared style", async () => {
  const list = { type: "array", items: TEXT };
  const parameters = [{ name: "any-of", in: "query", schema: list, style: "pipeDelimited", explode: false }];
  const form = {
    schema: { type: "object", properties: { "tag-names": list, n: TEXT } },
    encoding: { "tag-names": { style: "spaceDelimited", explode: false } },
  };
  const responses = { 200: { description: "done" } };
  const requestBody = jsonOf({ note: TEXT, owner: { type: ["string", "null"] }, extra: {}, unset: TEXT });
  await using server = serve(() => ({}));
  const steps = [
    { node: "edit", values: { "any-of": { value: ["a", "b"] }, note: "", owner: { value: null }, extra: "hello" } },
    { id: "some", node: "tag", values: { "tag-names": { value: ["a", "b"] } } },
    { id: "none", node: "tag", values: { n: "1" } },
    { id: "number", node: "edit", values: { note: "{{6 + 1}}", extra: 7 } },
  ];
  using folder = new Folder({
    "api.json": described({
      "/edit": { patch: { operationId: "edit", parameters, requestBody, responses } },
      "/tag": {
        post: {
          operationId: "tag",
          requestBody: { content: { "application/x-www-form-urlencoded": form } },
          responses,
        },
      },
    }),
  });
  await generate(folder, server.url);
  folder.write({ "mine.yaml": { execution: { steps } } });
  await succeeds(folder, "run plan mine.yaml");
  const [edit, some, none, number] = server.requests;
  assert.deepEqual(edit.json, { note: "", owner: null, extra: "hello" });
  assert.equal(edit.headers.get("content-type"), "application/json");
  assert.equal(edit.url.searchParams.get("any-of"), "a|b");
  assert.equal(some.body, "tag-names=a+b");
  assert.equal(none.body, "n=1");
  assert.deepEqual(number.json, { note: "7", extra: 7 });
});
