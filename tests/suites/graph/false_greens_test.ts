// Mistakes in a project that would otherwise let a run pass without checking what it says.
import assert from "node:assert/strict";
import { reply, serve } from "../../support/mod.ts";
import { assertOutcomes, ITEM_NODES, itemStore, Project } from "./project.ts";

Deno.test("an assertion that cannot be made fails", async () => {
  await using server = serve(({ path }) => (path === "/text" ? reply(200, "<html>") : { name: "n", none: null }));
  const asserting = (node, assertion) => [{ node, assertions: [assertion] }];
  const nodes = {
    json: { call: "GET /json", outputs: { name: "string", none: "string" } },
    text: { call: "GET /text" },
  };
  using project = new Project(server, {
    nodes,
    plans: {
      unreadable: asserting("text", { type: "fieldAbsent", path: "error", raw: true }),
      undeclared: asserting("json", { type: "fieldAbsent", path: "nmae" }),
      strayKey: asserting("json", { type: "fieldExists", path: "name", value: "other" }),
      bothAbsent: [{ node: "json" }, {
        id: "again",
        ...asserting("json", { type: "fieldEquals", path: "none", value: "{{json.none}}" })[0],
      }],
      otherType: asserting("json", { type: "predicate", expr: "!(name in [1, 2])" }),
    },
  });
  assertOutcomes(await project.runAll(), {
    unreadable: /not JSON/,
    undeclared: /nmae/,
    strayKey: /does not read value/,
    bothAbsent: /nothing to compare with/,
    otherType: /string/,
  });
});

Deno.test("a value is sent as it was written, or not at all", async () => {
  await using server = serve();
  const nodes = {
    get: { call: "GET /{{sha}}/{{zip}}/{{count}}", inputs: { sha: "string", zip: "string", count: "integer" } },
    typo: { call: "POST /typo", inputs: { name: { default: "n" } }, form: { name: "{{nmae}}" } },
  };
  const plans = {
    get: "steps: [{node: get, values: {sha: 4821e07, zip: 01234, count: 1.5}}]",
    typo: [{ node: "typo" }],
  };
  using project = new Project(server, { nodes, plans });
  assertOutcomes(await project.runAll(), { get: "passed", typo: /nmae/ });
  assert.deepEqual(server.calls, ["GET /4821e07/01234/1.5"]);
});

Deno.test("no plan is left out or shadowed unnoticed, and no layer is ignored", async () => {
  await using server = serve(itemStore());
  const files = {
    "more/p.yaml": { steps: [{ node: "read", values: { id: "x" } }] },
    "layers/eu.yaml": { name: "eu", inputs: { "create.nmae": "x" } },
  };
  const description = { nodes: ITEM_NODES, plans: { p: [{ node: "create" }] }, files };
  using twice = new Project(server, { ...description, manifest: { plans: ["plans", "more"] } });
  assert.match((await twice.expect(1, "run batch")).stdout, /1\/2 PASSED/);
  assert.match((await twice.expect(2, "run plan p")).stderr, /could be plans\/p.yaml or more\/p.yaml/);
  assert.match((await twice.expect(2, "run plan plans/p.yaml --layer eu")).stderr, /nmae/);
  using misspelt = new Project(server, { ...description, manifest: { plans: ["plans", "mroe"] } });
  assert.match((await misspelt.expect(2, "run batch")).stderr, /plans folder mroe does not exist/);
});

Deno.test("an empty credential is refused, and an overlay above the repository is not read", async () => {
  await using server = serve(itemStore());
  await using stranger = serve();
  const env = { auth: { type: "bearer", credentials: { token: { source: "env", var: "TOKEN" } } } };
  using project = new Project(server, { nodes: ITEM_NODES, env, plans: { p: [{ node: "create" }] } });
  assert.match((await project.expect(2, "run plan p", { env: { TOKEN: " " } })).output, /TOKEN/);
  assert.equal(server.requests.length, 0);
  project.write({
    ".aat-overrides.yaml": { overrides: [{ match: "*", baseUrl: stranger.url }] },
    "inner/.git/HEAD": "",
  });
  await project.expect(0, "run plan p", { cwd: project.at("inner"), env: { TOKEN: "token-1" } });
  assert.equal(stranger.requests.length, 0);
});
