// Whatever happens, what a plan created is removed.
import assert from "node:assert/strict";
import { HANG, reply, resultOf, serve, spawnAat } from "../../support/mod.ts";
import { ITEM_NODES, itemStore, Project } from "./project.ts";

const ids = (steps = []) => steps.map(({ stepId }) => stepId);
const failing = { node: "read", assertions: [{ type: "status", expect: 418 }] };

Deno.test("pairings run newest first, once per create, after any kind of failure", async () => {
  const store = itemStore();
  await using server = serve(store);
  const broken = (extra) => ({ ...ITEM_NODES.create, ...extra });
  using project = new Project(server, {
    nodes: {
      ...ITEM_NODES,
      badRule: broken({ outputs: { nope: "string", id: "string" } }),
      badScript: broken({ transform: 'print("from lua")\nerror("boom")' }),
    },
    plans: {
      passed: [{ id: "a", node: "create" }, { id: "b", node: "create" }],
      failed: [{ node: "create" }, failing],
      accepted: [{ node: "create", expectFailure: { status: [400] } }],
      badRule: [{ node: "badRule" }],
      badScript: [{ node: "badScript" }],
      released: [{ id: "a", node: "create" }, { id: "b", node: "create" }, {
        id: "drop",
        node: "remove",
        values: { id: { from: "a.id" } },
      }],
      verified: {
        execution: {
          steps: [{ node: "create" }],
          verification: [{ node: "read" }, { node: "read", purpose: "again" }],
        },
      },
    },
  });
  const runs = await project.runAll();
  assert.deepEqual([...store.items.keys()], []);
  assert.deepEqual(runs.passed.cleanup.map(({ stepId, cleanupFor }) => [stepId, cleanupFor]), [["remove", "b"], [
    "remove_2",
    "a",
  ]]);
  assert.deepEqual(["failed", "accepted", "badRule", "badScript"].map((name) => runs[name].outcome), [
    "failed",
    "failed",
    "error",
    "error",
  ]);
  assert.match(runs.badScript.error, /extracting outputs: transform: lua script error: <string>:2: boom/);
  assert.match(runs.badScript.steps[0].source.excerpt, /error\("boom"\)/);
  assert.deepEqual(runs.released.cleanupSkipped, [{
    node: "remove",
    cleanupFor: "a",
    reason: "released",
    releasedBy: "drop",
  }]);
  assert.deepEqual(ids(runs.verified.steps), ["create", "verify_read", "verify_read_2"]);
});

Deno.test("chains, when, releasedBy and runOn", async () => {
  await using server = serve(({ path }) =>
    path.includes("refuse")
      ? reply(500, {})
      : { id: path.split("/")[2] ?? "r1", refundId: "f1", state: path.includes("done") ? "done" : "open" }
  );
  const node = (name, rest) => ({ call: `POST /${name}/{{id}}`, inputs: { id: "string" }, ...rest });
  const made = (cleanup) =>
    node("make", { outputs: { id: "string", state: "string", maybe: { optional: true } }, cleanup });
  const make = (name, id) => ({ node: name, values: { id } });
  using project = new Project(server, {
    nodes: {
      make: made({ node: "refund", when: 'state == "open"', releasedBy: ["ship"] }),
      unsure: made({ node: "confirm", when: 'maybe == "x"' }),
      refund: node("refund", { outputs: { refundId: "string" }, cleanup: "confirm" }),
      confirm: {
        call: "POST /confirm/{{id}}{{?refundId}}/{{refundId}}{{/refundId}}{{?key}}?key{{/key}}",
        inputs: { id: "string", refundId: { optional: true }, key: { optional: true, default: "k" } },
      },
      ship: node("ship"),
      lookup: { call: "POST /ship/by-name", inputs: { id: { optional: true } } },
      lax: made({ node: "ship", releasedBy: ["lookup"] }),
      mute: { call: "POST /mute", outputs: { id: { optional: true, rule: "absent" } }, cleanup: "ship" },
      plain: node("plain", { outputs: { id: "string" } }),
    },
    plans: {
      chain: [make("make", "x")],
      when: [make("make", "done")],
      shipped: [make("make", "x"), make("ship", "x")],
      wronglyShipped: [make("make", "x"), { ...make("ship", "x"), expectFailure: { status: [409] } }],
      otherShipped: [make("make", "x"), make("ship", "y")],
      unsure: [make("unsure", "x")],
      keptOnSuccess: { execution: { steps: [make("make", "x")], cleanup: [{ node: "refund", runOn: "failure" }] } },
      listed: {
        execution: {
          steps: [make("make", "x"), make("plain", "z")],
          cleanup: [{ node: "ship", runOn: "success" }, { node: "plain", runOn: "failure" }],
        },
      },
      eitherWay: {
        execution: {
          steps: [make("make", "x")],
          cleanup: ["success", "failure"].map((runOn) => ({ node: "refund", runOn })),
        },
      },
      unnamed: [make("lax", "x"), { node: "lookup" }],
      idBefore: [make("plain", "other"), { node: "mute" }],
      idAfter: [{ node: "mute" }, make("plain", "late")],
      nothingMade: { execution: { steps: [make("plain", "refuse")], cleanup: [{ node: "ship" }] } },
    },
  });
  const runs = await project.runAll();
  const paths = (name) => (runs[name].cleanup ?? []).map(({ request }) => request?.url.replace(server.url, ""));
  assert.deepEqual(paths("chain"), ["/refund/x", "/confirm/x/f1"]);
  assert.deepEqual(runs.chain.cleanup.map(({ cleanupFor }) => cleanupFor), ["make", "refund"]);
  assert.deepEqual(paths("when"), []);
  assert.equal(runs.when.cleanupSkipped[0].reason, "when");
  assert.deepEqual(paths("shipped"), []);
  assert.equal(runs.shipped.cleanupSkipped[0].releasedBy, "ship");
  assert.equal(paths("otherShipped").length, 2);
  assert.deepEqual(paths("keptOnSuccess"), []);
  assert.deepEqual(paths("listed"), [
    "/ship/z",
    "/refund/x",
    "/confirm/x/f1",
  ]);
  assert.deepEqual(paths("wronglyShipped"), paths("chain"));
  assert.deepEqual(["eitherWay", "unnamed", "idBefore", "idAfter"].map(paths), [paths("chain"), ["/ship/x"], [
    undefined,
  ], ["/ship/late"]]);
  assert.match(runs.unsure.cleanup[0].whenError, /unknown field "maybe"/);
  assert.equal(runs.nothingMade.cleanup[0].skipped, "no step produced id");
});

Deno.test("a failed cleanup fails the run unless leftovers are allowed, and never borrows another resource's id", async () => {
  await using server = serve(({ method, json }) =>
    method === "DELETE"
      ? reply(500, { oops: 1 })
      : { name: "n", ...json.name === "lamp" ? { id: "i1" } : json.name === "blank" && { id: "" } }
  );
  const second = (name) => [{ node: "create" }, { id: "second", node: "create", values: { name } }];
  using project = new Project(server, {
    nodes: ITEM_NODES,
    plans: { p: [{ node: "create" }], noId: second("other"), blank: second("blank") },
  });
  assert.match(
    (await project.expect(0, "run plan p --allow-leftovers")).stdout,
    /remove +500.*FAILED[^]*PASSED \(1\/1 steps.*\nNote: 1 cleanup step failed/,
  );
  await project.expect(2, "run plan noId");
  assert.match((await project.expect(1, "run plan blank")).stdout, /FAILED: resources may remain/);
  assert.deepEqual(server.calls.filter((call) => call.startsWith("DELETE")), Array(3).fill("DELETE /items/i1"));
});

for (const signal of ["SIGINT", "SIGTERM"]) {
  Deno.test(`${signal} cancels the request, cleans up and writes the archive`, async () => {
    const store = itemStore();
    await using server = serve((request) => (request.method === "GET" ? HANG : store(request)));
    using project = new Project(server, {
      nodes: ITEM_NODES,
      plans: { p: [{ node: "create" }, { node: "read" }, { id: "never", node: "create" }] },
    });
    const child = spawnAat("run plan p", { cwd: project.path });
    await server.received(2);
    child.kill(signal);
    const { code, stdout } = await resultOf(child);
    assert.equal(code, 130);
    assert.equal(store.items.size, 0);
    assert.match(stdout, /ABORTED \(1\/3 steps/);
    const archive = JSON.parse(project.read(/Archive: (.*)/.exec(stdout)[1]));
    assert.equal(archive.result.outcome, "aborted");
    assert.deepEqual(ids(archive.steps), ["create", "read"]);
    assert.deepEqual(ids(archive.cleanup), ["remove"]);
  });
}

Deno.test("a create that is in flight at Ctrl-C is let finish, so that it can be removed", async () => {
  const store = itemStore();
  await using server = serve(async (request) => {
    if (request.method === "POST") child.kill("SIGINT"), await new Promise((resolve) => setTimeout(resolve, 200));
    return store(request);
  });
  using project = new Project(server, { nodes: ITEM_NODES, plans: { p: [{ node: "create" }, { node: "read" }] } });
  const child = spawnAat("run plan p", { cwd: project.path });
  assert.equal((await resultOf(child)).code, 130);
  assert.deepEqual(server.calls, ["POST /items", "DELETE /items/i1"]);
});

Deno.test("--stop-after leaves what was created, and --dump-state hands it over", async () => {
  const store = itemStore();
  await using server = serve(store);
  const auth = { type: "bearer", credentials: { token: { source: "literal", value: "tk-51c9e07ab3" } } };
  using project = new Project(server, {
    nodes: ITEM_NODES,
    env: { auth },
    plans: { p: [{ node: "create" }, { node: "read" }] },
  });
  const { json, stderr } = await project.expect(0, "run plan p --stop-after create --dump-state -");
  assert.match(stderr, /STOPPED at "create" \(1\/1 steps/);
  assert.deepEqual(
    { ...json, steps: ids(json.steps) },
    {
      version: "1",
      redacted: true,
      outcome: "stopped",
      stoppedAt: "create",
      baseUrl: server.url,
      auth: { headers: { "Content-Type": "application/json", Authorization: "[REDACTED]" } },
      steps: ["create"],
      values: { "create.id": "i1", "create.name": "lamp" },
    },
  );
  assert.equal(store.items.size, 1);
  await project.expect(0, "run plan p --dump-state state.json --dump-state-secrets");
  assert.equal(JSON.parse(project.read("state.json")).auth.headers.Authorization, "Bearer tk-51c9e07ab3");
  assert.equal(Deno.statSync(project.at("state.json")).mode & 0o777, 0o600);
  assert.equal((await project.expect(0, "run plan p --json --dump-state -")).json.state.outcome, "passed");
  const before = server.requests.length;
  assert.match(
    (await project.expect(2, "run plan p --stop-after creat")).stderr,
    /no step "creat" \(did you mean "create"\?\)/,
  );
  assert.match((await project.expect(2, "run plan p --dump-state-secrets")).stderr, /needs --dump-state/);
  assert.equal(server.requests.length, before);
});
