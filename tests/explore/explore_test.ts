import assert from "node:assert/strict";
import { OUTPUTS } from "../../lib/serve/schemas/outputs.ts";
import { fits } from "../support/schema.ts";
import { QUEUES, serveQueues } from "../author/queue_api.ts";
import { Folder, spawnAat } from "../support/mod.ts";
import { generateProject, Tracker } from "./tracker.ts";

const EXPLORE = "explore --seed 1 --stranger other --settle 20ms";

Deno.test("aat explore", async (t) => {
  await using tracker = new Tracker();
  using folder = new Folder();
  await generateProject(folder, tracker);

  await t.step("explains a finding, repeats it under its seed, and lets the project silence it", async () => {
    tracker.faults = new Set(["strangerDeletes"]);
    const command = `${EXPLORE} deleteTask --max-requests 150`;
    const { stdout } = await folder.aat(command);
    assert.match(stdout, /deleteTask, called as other on an item that is not theirs, removed what getTask gives\./);
    const again = await folder.aat(command);
    const findingIn = (text) => text.split("FAILED")[0].replace(/\/\d+/g, "/N");
    assert.equal(findingIn(again.stdout), findingIn(stdout));
    const silence = "explore: { silence: { deleteTask: [stranger-access] } }\n";
    folder.write({ "aat-project.yaml": folder.read("aat-project.yaml") + silence });
    assert.equal((await folder.aat(command)).code, 0);
    const manifest = folder.read("aat-project.yaml");
    folder.write({ "aat-project.yaml": manifest.replace("{ deleteTask:", "{ deleteTsak:") });
    assert.match((await folder.aat("validate")).output, /no node "deleteTsak" \(did you mean "deleteTask"/);
    folder.write({ "aat-project.yaml": manifest });
    tracker.faults.clear();
  });

  await t.step("reports nothing on a sound server whose reads lag and that throttles", async () => {
    Object.assign(tracker, { lags: true, throttlesEvery: 37 });
    const { code, output } = await folder.aat(`${EXPLORE} --max-requests 300`);
    Object.assign(tracker, { lags: false, throttlesEvery: Infinity });
    assert.equal(code, 0, output);
    assert.equal(tracker.liveBoards.length, 0);
  });

  await t.step("exits 2 when nothing can be created", async () => {
    folder.write({ "wrong.yaml": folder.read("env.yaml").replace("owner-token", "wrong-token") });
    const { code, output } = await folder.aat("explore --env-config wrong.yaml --max-requests 30");
    assert.equal(code, 2);
    assert.match(output, /nothing could be created: .*createBoard got 401/);
  });

  await t.step("leaves to aat recover what it had made when it was killed", async () => {
    const child = spawnAat("explore getTask", { cwd: folder.path });
    tracker.onTaskRead = () => child.kill("SIGKILL");
    await child.output();
    tracker.onTaskRead = undefined;
    assert.ok(tracker.liveBoards.length > 0);
    const { code, output } = await folder.aat("recover");
    assert.equal(code, 0, output);
    assert.equal(tracker.liveBoards.length, 0);
  });

  await t.step("aat fuzz needs no plans, and notes unlisted refusals once", async () => {
    const { code, output } = await folder.aat("fuzz createTask");
    assert.equal(code, 0, output);
    assert.equal(output.match(/refused with 422, which the description does not list/g)?.length, 1, output);
    assert.doesNotMatch(output, /undocumented-status/);
    fits(OUTPUTS.fuzz, (await folder.aat("fuzz getTask --json")).json, "fuzz");
    assert.equal(tracker.liveBoards.length, 0);
  });
});

Deno.test("explore takes back an action that outlives its subject, and removes what the server made by the way", async () => {
  await using server = serveQueues();
  const before = structuredClone(server.data);
  using folder = new Folder({ "api.json": QUEUES });
  await folder.aat(`generate --oas api.json --project . --server ${server.url}`);
  const { code, output } = await folder.aat("explore --seed 1 --settle 20ms --max-requests 120 watch create_queue");
  assert.equal(code, 0, output);
  assert.match(output, /no longer called, since they left something that no cleanup removed: create_queue/);
  assert.ok(server.calls.some((call) => call.startsWith("PUT /watching/")));
  assert.deepEqual(server.data, before);
});
