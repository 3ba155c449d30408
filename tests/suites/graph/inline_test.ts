// Requests that a step writes itself.
import assert from "node:assert/strict";
import { HANG, reply, serve, spawnAat } from "../../support/mod.ts";
import { assertOutcomes, ITEM_NODES, itemStore, Project } from "./project.ts";
import { NEW_PET, petStore, Plans } from "./standalone.ts";

Deno.test("three lines make a test, whose failure shows the line and the value, and which leaves no file", async () => {
  await using server = serve(() => ({ status: "starting" }));
  const health = `steps:\n  - request: GET ${server.url}/healthz\n    check: body.status == "ok"\n`;
  using plans = new Plans({ url: "" }, { health });
  const { stdout } = await plans.expect(1, "run plan plans/health.yaml");
  assert.match(stdout, /body.status was "starting"\n.*plans\/health.yaml:3:12/);
  assert.match(stdout, /FAILED: step "step1": 1 of 1 check failed/);
  assert.deepEqual(plans.list(), ["plans/health.yaml"]);

  const child = spawnAat("run plan -", { cwd: plans.path, stdin: "piped" });
  await new Blob([health.replace('"ok"', '"starting"')]).stream().pipeTo(child.stdin);
  assert.equal((await child.output()).code, 0);
});

Deno.test("each kind of body arrives as it is written", async () => {
  await using server = serve(({ path }) => (path === "/graphql" ? { data: null, errors: [{ message: "no" }] } : {}));
  const vars = { text: 'a "b"\n', none: null, blank: "", list: [1, "two"] };
  const json = {
    text: "{{vars.text}}",
    none: "{{vars.none}}",
    blank: "{{vars.blank}}",
    n: "{{1 + 1}}",
    in: ["x{{vars.list[0]}}"],
  };
  const graphql = { query: "query($n: Int) { pet(n: $n) }", variables: { n: "{{size(vars.list)}}" } };
  const post = (path, rest) => ({ vars, steps: [{ request: { method: "POST", path, ...rest } }] });
  using plans = new Plans(server, {
    json: post("/json", { json }),
    query: post("/query", { query: { q: "{{vars.text}}", tag: "{{vars.list}}", gone: "{{vars.none}}" } }),
    file: post("/file", { file: "note.txt" }),
    graphql: post("/graphql", { graphql }),
    allowed: post("/graphql", { graphql: { ...graphql, allowErrors: true } }),
    twoBodies: post("/never", { json: {}, body: "x" }),
  }, { "plans/note.txt": "{{kept}}" });
  const runs = await plans.runAll();
  const sent = (path) => server.requests.find(({ url }) => url.pathname === path);
  assert.deepEqual(sent("/json").json, { text: vars.text, none: null, blank: "", n: 2, in: ["x1"] });
  assert.equal(sent("/json").headers.get("content-type"), "application/json");
  assert.deepEqual([...sent("/query").url.searchParams], [["q", vars.text], ["tag", "1"], ["tag", "two"]]);
  assert.equal(sent("/file").body, "{{kept}}");
  assert.deepEqual(sent("/graphql").json, { query: graphql.query, variables: { n: 2 } });
  assertOutcomes(runs, { json: "passed", allowed: "passed", graphql: /no/, twoBodies: /json or body, not both/ });
  assert.equal(sent("/never"), undefined);
});

Deno.test("a link is followed, and the credential goes only to the environment's origin", async () => {
  await using other = serve();
  await using server = serve(() => ({ near: "/elsewhere?a=%2F", far: `${other.url}/far` }));
  const env = {
    environment: "e",
    apiBaseUrl: `${server.url}/v1`,
    auth: { type: "bearer", credentials: { token: { source: "literal", value: "root-token" } } },
  };
  const steps = [
    { id: "index", request: "GET /", save: { near: "body.near", far: "body.far" } },
    { request: "GET {{index.near}}" },
    { request: "GET {{index.far}}" },
  ];
  using plans = new Plans({ url: "" }, { p: steps }, { "env.yaml": env });
  await plans.expect(0, "run plan plans/p.yaml --env-config env.yaml");
  assert.deepEqual(server.calls, ["GET /v1/", "GET /elsewhere?a=%2F"]);
  assert.equal(server.requests[1].headers.get("authorization"), "Bearer root-token");
  assert.equal(other.requests[0].headers.get("authorization"), null);
});

Deno.test("an inline request is retried, cleaned up, fuzzed and replayed as a node is", async () => {
  const store = petStore();
  let refusals = 1;
  await using server = serve((request) => {
    if (request.method === "GET" && refusals-- > 0) return reply(503, {}, { "Retry-After": "0" });
    return request.json?.age < 0 ? reply(500, {}) : store(request);
  });
  const create = {
    ...NEW_PET,
    request: { ...NEW_PET.request, json: { name: "{{uuid}}", age: "{{age}}" } },
    values: { age: 3 },
  };
  using plans = new Plans(server, {
    p: [create, { request: "GET {{pet.link}}", retry: { max: 1 }, check: "body.id == pet.id" }],
  });
  await plans.expect(0, "run plan plans/p.yaml --output runs");
  assert.deepEqual(server.calls, ["POST /pets", "GET /pets/p1", "GET /pets/p1", "DELETE /pets/p1"]);
  await plans.expect(0, "run replay latest --output runs");
  assert.equal(server.requests.length, 4);
  const { stdout } = await plans.expect(1, "run plan plans/p.yaml --fuzz pet --fuzz-input age");
  assert.match(stdout, /server-error .*age=-1 -> 500/);
  assert.equal(store.pets.size, 0);
});

Deno.test("what an inline request made is recovered after kill -9, with no project", async () => {
  const store = petStore();
  await using server = serve((request) => (request.path === "/slow" ? HANG : store(request)));
  using plans = new Plans(server, { p: [NEW_PET, { request: "GET /slow" }] });
  const child = spawnAat("run plan plans/p.yaml", { cwd: plans.path, env: plans.env });
  await server.received(2);
  child.kill("SIGKILL");
  await child.output();
  assert.match((await plans.expect(1, "recover --dry-run")).stdout, /would send 1 cleanup/);
  assert.equal(store.pets.size, 1);
  await plans.expect(0, "recover");
  assert.equal(store.pets.size, 0);
});

Deno.test("inline requests mix with nodes, and are checked against the project's description", async () => {
  await using server = serve(itemStore());
  const schema = { type: "object", required: ["price"] };
  const responses = { 200: { description: "", content: { "application/json": { schema } } } };
  const parameters = [{ name: "id", in: "path", required: true, schema: { type: "string" } }];
  const api = {
    openapi: "3.0.3",
    info: { title: "", version: "1" },
    paths: { "/items/{id}": { get: { operationId: "read", parameters, responses } } },
  };
  using project = new Project(server, {
    nodes: ITEM_NODES,
    graph: { oas: "api.yaml" },
    plans: { p: [{ node: "create" }, { id: "look", request: "GET /items/{{create.id}}" }] },
    files: { "api.yaml": api },
  });
  const { archive } = await project.runPlan(1, "p");
  assert.match(archive.result.error, /"look".*does not match its OpenAPI description.*price/);
  assert.deepEqual(server.calls, ["POST /items", "GET /items/i1", "DELETE /items/i1"]);
});
