// What mutations and fuzzing create beside a plan's own resources, when only the plan lists the cleanup.
import assert from "node:assert/strict";
import { ITEM_NODES, itemStore, Project } from "../suites/graph/project.ts";
import { HANG, reply, resultOf, serve, spawnAat } from "../support/mod.ts";

const { create, read, remove } = ITEM_NODES;
const NODES = {
  create: { ...create, cleanup: undefined },
  remove,
  archive: { ...remove, call: "PATCH /items/{{id}}" },
  stock: {
    call: "PUT /items/{{id}}",
    headers: create.headers,
    body: '{"count": {{count}}}',
    inputs: { ...read.inputs, count: { type: "integer", default: 1, constraints: { min: 1, max: 9 } } },
  },
  other: { call: "PUT /others", outputs: { id: "string" } },
};
const refused = (...counts) => counts.map((count) => ({ name: `n${count}`, set: { count }, expectStatus: [422] }));
const STOCK = { node: "stock", mutationScope: "isolated", mutations: refused(0, 10) };

/** `intercept` may answer a request in place of the store. */
function setUp(steps, cleanup = [{ node: "remove" }], intercept = () => undefined) {
  const store = itemStore();
  const server = serve((request) => {
    if (request.json?.count < 1 || request.json?.count > 9) return intercept(request) ?? reply(422);
    return intercept(request) ?? (request.path === "/others" ? { id: "o1" } : store(request));
  });
  const project = new Project(server, { nodes: NODES, plans: { p: { execution: { steps, cleanup } } } });
  return {
    project,
    left: () => [...store.items.keys()],
    cleanups: () => server.calls.filter((call) => /^(?:DELETE|PATCH)/.test(call)),
    async [Symbol.asyncDispose]() {
      await server[Symbol.asyncDispose]();
      project[Symbol.dispose]();
    },
  };
}

Deno.test("each isolated mutation's copy gets the listed cleanups, in their order", async () => {
  await using api = setUp([{ node: "create" }, STOCK], [{ node: "archive" }, { node: "remove" }]);
  await api.project.runInstantly("p");
  assert.deepEqual(api.cleanups(), ["i1", "i3", "i2"].flatMap((id) => [`PATCH /items/${id}`, `DELETE /items/${id}`]));
});

Deno.test("so does a copy that ran before its original, and what a mutation made that was not refused", async () => {
  const mutations = ["a", "b"].map((name) => ({ name, set: { name }, expectStatus: [422] }));
  const plans = [
    [{ ...STOCK, values: { id: { from: "create.id" } } }, { node: "create" }],
    [{ node: "create", mutations }],
  ];
  for (const steps of plans) {
    await using api = setUp(steps);
    await api.project.runInstantly("p");
    assert.equal(api.cleanups().length, 3);
    assert.deepEqual(api.left(), []);
  }
  const refusing = ({ json }) => json?.name === "lamp" ? reply(409) : undefined;
  await using api = setUp([{ node: "create", expectFailure: { status: [409] }, mutations }], undefined, refusing);
  await api.project.runInstantly("p");
  assert.equal(api.cleanups().length, 2);
  assert.deepEqual(api.left(), []);
});

Deno.test("a listed cleanup that is meant for another node, or for another outcome, leaves the copies alone", async () => {
  await using other = setUp([{ node: "create" }, STOCK, { node: "other" }]);
  await other.project.runInstantly("p");
  assert.deepEqual(other.cleanups(), ["DELETE /items/o1"]);
  await using kept = setUp([{ node: "create" }, STOCK], [{ node: "remove", runOn: "failure" }]);
  await kept.project.runInstantly("p");
  assert.deepEqual(kept.cleanups(), []);
});

for (const [flags, stock] of [["", STOCK], ["--fuzz stock --fuzz-scope isolated", { node: "stock" }]]) {
  Deno.test(`recover removes each item of a run killed during ${flags ? "fuzzing" : "a mutation"}, once`, async () => {
    const arrived = Promise.withResolvers();
    const hanging = ({ json }) => {
      if (json?.count !== 10) return undefined;
      arrived.resolve();
      return HANG;
    };
    await using api = setUp([{ node: "create" }, stock], undefined, hanging);
    const child = spawnAat(`run plan p ${flags}`, { cwd: api.project.path });
    const ended = resultOf(child);
    assert.equal((await Promise.race([arrived.promise, ended]))?.output, undefined);
    child.kill("SIGKILL");
    await ended;
    assert.ok(api.left().length > 1);
    const { output } = await api.project.aat("recover");
    assert.deepEqual(api.left(), [], output);
    assert.equal(new Set(api.cleanups()).size, api.cleanups().length);
  });
}
