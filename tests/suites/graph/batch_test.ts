// aat run batch.
import assert from "node:assert/strict";
import { HANG, resultOf, serve, spawnAat } from "../../support/mod.ts";
import { ITEM_NODES, itemStore, Project } from "./project.ts";

const named = (name) => [{ node: "create", values: { name } }];
const names = (server) => server.requests.splice(0).flatMap(({ json }) => json?.name ?? []);

Deno.test("plans run in path order; one that fails or does not load stops no other", async () => {
  await using server = serve(itemStore());
  const plans = {
    "zz-last": named("z"),
    "orders/b": named("b"),
    orders: named("o"),
    "orders-old": named("old"),
    broken: "execution: {stps: []}",
    failing: [{ node: "read", values: { id: "x" } }],
  };
  using project = new Project(server, { nodes: ITEM_NODES, plans });
  const { stdout } = await project.expect(2, "run batch");
  assert.deepEqual(names(server), ["old", "o", "b", "z"]);
  assert.match(
    stdout,
    /broken: ERROR: it does not load\n +error: line 1: unknown key "stps"[^]*failing · test[^]*Batch: 4\/6 PASSED, 1 FAILED, 1 ERROR/,
  );
  const batch = JSON.parse(project.read(`${/Archive: (.*)/.exec(stdout)[1]}/batch.json`));
  assert.equal(batch.metadata.source, "all");
  assert.equal(batch.result.outcome, "error");
  assert.equal(batch.result.totalRuns, 6);
  assert.equal(batch.runs[0].runId, undefined);
  assert.match(
    (await project.expect(0, "run batch orders --quiet")).stdout,
    /^orders: PASSED\norders\/b: PASSED\nBatch: 2\/2 PASSED\nArchive: runs\/batch-\d{8}-\d{6}-[\da-f]{8}\n$/,
  );
  assert.equal(
    (await project.expect(0, ["run", "batch", project.at("plans/orders"), "--json"])).json.runs[0].plan_name,
    "orders/b",
  );
  assert.match(
    (await project.expect(1, "run batch failing --parallel 2")).stdout,
    /failing: FAILED: step "read" returned status 404\n[^]*response: 404/,
  );
  const none = await project.expect(2, "run batch order --json");
  assert.equal(none.json.outcome, "error");
  assert.deepEqual(none.json.runs, []);
  assert.equal(none.json.batch_id, undefined);
  assert.match(none.stderr, /no plans found matching "order".*did you mean "orders"/);
});

Deno.test("layer groups make a matrix, in which equal runs go once", async () => {
  await using server = serve(itemStore());
  const layer = (name, value) => ({ [`layers/${name}.yaml`]: { name, inputs: { name: value } } });
  using project = new Project(server, {
    nodes: ITEM_NODES,
    plans: { open: [{ node: "create" }], pinned: named("own") },
    files: { ...layer("desk", "desk"), ...layer("same", "lamp"), ...layer("bed", "bed") },
  });
  const { json } = await project.expect(0, "run batch --layer-group same,desk --layer-group bed --json");
  assert.deepEqual(json.runs.slice(0, 6).map((run) => `${run.permutation}: ${run.duplicate_of ?? run.outcome}`), [
    "(base): passed",
    "bed: passed",
    "bed, desk: open [bed]",
    "bed, same: open [bed]",
    "desk: passed",
    "same: open [(base)]",
  ]);
  assert.deepEqual(names(server), ["lamp", "bed", "desk", "own"]);
  assert.equal(json.summary.total_plans, 12);
  assert.equal(json.summary.skipped_plans, 8);
  assert.match(
    (await project.expect(2, `run show ${json.batch_id}/open`)).stderr,
    /ran 3 times in this batch; name one run:\n.*\(base\)\n.*bed\n/,
  );
  assert.equal((await project.expect(0, `run show ${json.batch_id}/pinned --json`)).json.plan, "pinned");
  const shown = (await project.expect(0, `run show ${json.batch_id} --json`)).json;
  assert.equal(shown.passed_runs, 4);
  assert.deepEqual(shown.cleanup, [{
    node: "remove",
    ran: 4,
    failed: 0,
    skipped_released: 0,
    skipped_when: 0,
  }]);
  await project.expect(0, "run batch pinned --layer-group desk --no-dedup");
  assert.deepEqual(names(server), ["own", "own"]);
  assert.match((await project.expect(2, "run batch --layer-group dsk")).stderr, /layer "dsk" not found/);
});

Deno.test("--shuffle follows its seed", async () => {
  await using server = serve(itemStore());
  using project = new Project(server, {
    nodes: ITEM_NODES,
    plans: Object.fromEntries([..."abcdefgh"].map((name) => [name, named(name)])),
  });
  const order = async (seed) => (await project.expect(0, `run batch --shuffle --seed ${seed}`), names(server).join(""));
  const first = await order(7);
  assert.deepEqual(await order(7), first);
  assert.equal([...first].sort().join(""), "abcdefgh");
  assert.notEqual(await order(8), first);
});

Deno.test("Ctrl-C in a parallel batch cleans up every running plan and writes batch.json", async () => {
  const store = itemStore();
  await using server = serve((request) => (request.method === "GET" ? HANG : store(request)));
  const plan = [{ node: "create" }, { node: "read" }];
  using project = new Project(server, { nodes: ITEM_NODES, plans: { a: plan, b: plan, c: plan, d: plan, e: plan } });
  const child = spawnAat("run batch --parallel 3", { cwd: project.path });
  await server.received(6);
  assert.equal(store.items.size, 3);
  child.kill("SIGINT");
  const { code, stdout } = await resultOf(child);
  const { result } = JSON.parse(project.read(`${/Archive: (.*)/.exec(stdout)[1]}/batch.json`));
  assert.equal(code, 130);
  assert.equal(store.items.size, 0);
  assert.equal(result.outcome, "aborted");
  assert.equal(result.abortedRuns, 5);
});
