import assert from "node:assert/strict";
import { OUTPUTS } from "../../lib/serve/schemas/outputs.ts";
import { fits } from "../support/schema.ts";
import * as depot from "../explore/depot.ts";
import { FAULTS, generateProject, Tracker } from "../explore/tracker.ts";
import { Folder } from "../support/mod.ts";

Deno.test("aat explore finds every planted fault, and saves plans that pass only on the mended server", async () => {
  await using tracker = new Tracker();
  using folder = new Folder();
  await generateProject(folder, tracker);
  // A stranger's delete cannot be seen while no delete works, so tests/explore plants that fault by itself.
  const planted = Object.keys(FAULTS).filter((fault) => fault !== "strangerDeletes");
  tracker.faults = new Set(planted);
  const { code, json } = await folder.aat("explore --seed 1 --stranger other --settle 20ms --save found --json");
  fits(OUTPUTS.explore, json, "explore");
  assert.equal(code, 1);
  assert.deepEqual(json.findings.map(({ finding }) => finding).sort(), planted.map((fault) => FAULTS[fault]).sort());
  assert.ok(tracker.requests <= 2000, `${tracker.requests} requests`);
  assert.equal(tracker.liveBoards.length, 0);
  assert.equal(tracker.logouts, 0);
  const faulty = await folder.aat("run batch found --json");
  assert.equal(faulty.json.summary.failed_plans, planted.length);
  tracker.faults.clear();
  const mended = await folder.aat("run batch found --quiet");
  assert.equal(mended.code, 0, mended.output);
});

Deno.test("an API with upserts, soft deletes and queued work", async (t) => {
  await using server = new depot.Depot();
  using folder = new Folder();
  await generateProject(folder, server, depot.DESCRIPTION);
  const explore = "explore --seed 1 --stranger other --settle 200ms --json";

  await t.step("passes its generated plans, which wait for a queued delete and accept a soft one", async () => {
    const { code, output } = await folder.aat("run batch --quiet");
    assert.equal(code, 0, output);
  });

  await t.step("learn does not take an action after a colon for a create", async () => {
    await Deno.remove(folder.at("plans/actions"), { recursive: true });
    const { code, output } = await folder.aat("learn");
    assert.equal(code, 0, output);
    const plans = [...Deno.readDirSync(folder.at("plans/learnt"))].map(({ name }) =>
      folder.read(`plans/learnt/${name}`)
    );
    assert.match(plans.join(), /node: billCustomer/);
    assert.doesNotMatch(plans.join(), /cleanup:/);
  });

  await t.step("gives no finding while it is sound, and counts an upsert as one operation", async () => {
    const { code, json, output } = await folder.aat(`${explore} --max-requests 800`);
    assert.equal(code, 0, output);
    assert.equal(json.operations, 13);
  });

  await t.step("gives one finding for each fault, with a plan that passes only once it is mended", async () => {
    server.faults = new Set(Object.keys(depot.FAULTS));
    const { json } = await folder.aat(`${explore} --save found`);
    const expected = Object.values(depot.FAULTS).sort();
    assert.deepEqual(json.findings.map(({ finding, target }) => `${finding} in ${target}`).sort(), expected);
    const faulty = await folder.aat("run batch found --json");
    assert.equal(faulty.json.summary.failed_plans, expected.length);
    server.faults.clear();
    const mended = await folder.aat("run batch found --quiet");
    assert.equal(mended.code, 0, mended.output);
    // The depot removes a shelf 15 ms after it has answered the delete, and the command may end sooner.
    await new Promise((resolve) => setTimeout(resolve, 100));
    assert.equal(server.shelves.size, 0);
    assert.equal(server.liveCustomers.length, 10);
  });
});
