// Quarantine, history and balanced shards, through the real commands of each language.
import assert from "node:assert/strict";
import { OUTPUTS } from "../../lib/serve/schemas/outputs.ts";
import { pinDurations } from "../../lib/run/batch/durations.ts";
import { Languages } from "../pitfalls/languages.ts";
import { Project } from "../suites/graph/project.ts";
import { deadUrl, Folder, reply, serve } from "../support/mod.ts";
import { fits } from "../support/schema.ts";

const entry = (test, until = "2999-01-01") => ({ test, reason: "a race", owner: "ann", issue: "BUG-7", until });
const NOTE = /quarantined until 2999-01-01 \(ann, BUG-7\): a race/;
const NAMES = { aat: "shaky", arazzo: "flow.arazzo.yaml::shaky", spectest: "shaky" };
const SCHEMAS = { aat: "run batch", arazzo: "arazzo test", spectest: "spectest run" };

Deno.test("in each language, a quarantined failure is shown everywhere but passes, and a history finds it flaky", async () => {
  await Promise.all(
    Object.entries(NAMES).map(async ([language, name]) => {
      let status = 200;
      await using server = serve(({ url }) => reply(url.pathname === "/shaky" ? status : 200, {}));
      const call = (operationId) => ({
        stepId: "s",
        operationId,
        successCriteria: [{ condition: "$statusCode == 200" }],
      });
      using folder = new Languages(server, {
        aat: {
          nodes: { shaky: { call: "GET /shaky" }, sound: { call: "GET /sound" } },
          plans: { shaky: [{ node: "shaky" }], sound: [{ node: "sound" }] },
        },
        arazzo: {
          operations: { shaky: "GET /shaky", sound: "GET /sound" },
          workflows: { shaky: [call("shaky")], sound: [call("sound")] },
        },
        spectest: { shaky: [{ call: "GET /shaky", expect: 200 }], sound: [{ call: "GET /sound", expect: 200 }] },
        files: { "q.yaml": { tests: [entry(name)] } },
      });
      const flags = ["--quarantine", "q.yaml", "--history", "history"];
      const passing = await folder.run(language, [...flags, "--json"]);
      assert.equal(passing.code, 0, passing.output);
      assert.match(passing.stdout, /BUG-7/);
      fits(OUTPUTS[SCHEMAS[language]], passing.json, language);

      status = 500;
      const formats = ["junit", "tap", "markdown", "sarif", "html"];
      const failing = await folder.run(language, [
        ...flags,
        ...formats.flatMap((one) => ["--report", `${one}=r.${one}`]),
      ]);
      assert.equal(failing.code, 0, failing.output);
      assert.match(failing.output, /shaky: FAILED.*quarantined until.*flaky: failed 1 of its last 2 runs/);
      assert.match(failing.output, /Batch: 1\/2 PASSED, 1 QUARANTINED/);
      for (const format of formats) assert.match(folder.read(`r.${format}`), NOTE, format);
      assert.match(folder.read("r.junit"), /failures="0"[^]*<skipped message="quarantined, and failed: /);
      assert.match(folder.read("r.tap"), /not ok \d - .*shaky # TODO quarantined/);
      assert.doesNotMatch(folder.read("r.sarif"), /"level": "error"/);
      if (language === "arazzo") assert.match(failing.stdout, /not ok 1 - .*shaky # TODO quarantined until/);
    }),
  );
});

Deno.test("a quarantine excuses no error and no leftover, and one that has expired stops the batch", async () => {
  await using server = serve(({ method }) => reply(method === "POST" ? 201 : 500, { id: 1 }));
  const nodes = {
    make: { call: "POST /things", cleanup: "remove" },
    remove: { call: "DELETE /things/1" },
    read: { call: "GET /things/1" },
  };
  const files = {
    "q.yaml": { tests: [entry("leaky"), entry("laeky")] },
    "old.yaml": { tests: [entry("leaky", "2020-01-01")] },
  };
  const plans = { leaky: [{ node: "make" }, { node: "read" }] };
  using project = new Project(server.url, { nodes, plans, files });
  using offline = new Project(deadUrl(), { nodes, plans, files });
  const [leaking, unreachable, expired] = await Promise.all([
    project.expect(1, "run batch --quarantine q.yaml"),
    offline.expect(2, "run batch --quarantine q.yaml"),
    offline.expect(2, "run batch --quarantine old.yaml"),
  ]);
  assert.match(leaking.stdout, /leaky: FAILED.*not excused/);
  assert.match(leaking.stderr, /"laeky" is in quarantine, but is not among these tests \(did you mean "leaky"/);
  assert.match(unreachable.stdout, /leaky: ERROR.*not excused/);
  assert.match(expired.stderr, /the quarantine of "leaky" expired at 2020-01-02.*old\.yaml:2/s);
  assert.equal(expired.stdout, "");
});

Deno.test("shards split by pinned durations and never by their own history, and only the merged batch is recorded", async () => {
  await using server = serve(() => ({}));
  const plans = Object.fromEntries(["a", "b", "c", "d"].map((name) => [name, [{ node: "get" }]]));
  using project = new Project(server.url, { nodes: { get: { call: "GET /" } }, plans });
  const pinned = pinDurations(project.at("pins"), new Map([["a", 1], ["b", 90], ["c", 30]]));
  const scenarios = [{ id: "d", outcome: "passed", duration_ms: 9000 }];
  const run = { run_id: "old", suite_digest: `sha256:${"0".repeat(64)}`, finished_at_ms: Date.now(), scenarios };
  project.write({
    "h1/runs/old.json": JSON.stringify({ protocol: "a3s.test.distributed-history/1", run }),
    "h1/runs/torn.json": "{",
  });
  using elsewhere = new Folder();
  const changed = pinned.replace(project.at("pins"), elsewhere.path);
  elsewhere.write({ [changed]: project.read(pinned).replace("90", "9") });

  const shard = (index, file) =>
    `run batch --json --shard ${index}/2 --history h${index} --balance ${file} --output s/${index}`;
  const [first, second, refused] = await Promise.all([
    project.expect(0, shard(1, pinned)),
    project.expect(0, shard(2, pinned)),
    project.expect(2, shard(2, changed)),
  ]);
  assert.deepEqual(first.json.runs.map((row) => row.plan_name), ["b"]);
  assert.match(first.stderr, /torn\.json is left out of the history/);
  assert.deepEqual(second.json.runs.map((row) => row.plan_name), ["a", "c", "d"]);
  assert.match(refused.json.error, /has changed since it was pinned/);
  assert.deepEqual(project.list("h2"), []);

  await project.expect(0, "run merge s --history h2");
  const { json } = await project.expect(0, "run history h2 --pin --json");
  fits(OUTPUTS["run history"], json, "run history");
  assert.deepEqual(json.tests.map(({ id }) => id).sort(), ["a", "b", "c", "d"]);
  assert.equal(JSON.parse(project.read(json.pinned)).tests.length, 4);
});

Deno.test("--last-failed loses none of a shard's failures", async () => {
  await using server = serve(({ path }) => reply(path === "/bad" ? 500 : 200, {}));
  const nodes = { good: { call: "GET /good" }, bad: { call: "GET /bad" } };
  const bad = [{ node: "bad" }];
  using project = new Project(server.url, { nodes, plans: { a: [{ node: "good" }], b: bad, c: bad, d: bad, e: bad } });
  await project.expect(1, "run batch --shard 1/2 --output runs");
  const { json } = await project.expect(1, "run batch --shard 1/2 --output runs --last-failed --json");
  assert.deepEqual(json.runs.map((row) => `${row.plan_name} ${row.outcome}`), ["a skipped", "c failed", "e failed"]);
});
