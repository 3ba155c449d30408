import assert from "node:assert/strict";
import { OUTPUTS } from "../../lib/serve/schemas/outputs.ts";
import { fits } from "../support/schema.ts";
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
