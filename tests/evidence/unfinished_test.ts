// A run or a batch that was killed, is partly recorded or is wrongly merged is green nowhere.
import assert from "node:assert/strict";
import { Project } from "../suites/graph/project.ts";
import { HANG, serve, spawnAat } from "../support/mod.ts";

const nodes = { fast: { call: "GET /fast" }, slow: { call: "GET /slow" } };
const plans = { a: [{ node: "fast" }], b: [{ node: "slow" }], c: [{ node: "fast" }] };

Deno.test("after a kill, latest is what was killed, and no report, replay or merge of it is green", async () => {
  let hangs = false;
  await using server = serve(({ path }) => (hangs && path === "/slow" ? HANG : {}));
  using project = new Project(server, { nodes, plans });
  async function kill(line, requests) {
    const child = spawnAat(line, { cwd: project.path });
    await server.received(server.requests.length + requests);
    child.kill("SIGKILL");
    await child.output();
  }
  const report = async (format) => (await project.expect(0, `report latest --format ${format}`)).stdout;
  await project.expect(0, "run batch --shard 1/1");
  hangs = true;

  await kill("run plan b", 1);
  assert.match(await report("tap"), /^not ok 1 - b\n.*\n.*has not finished/m);

  await kill("run batch --shard 1/1", 2);
  // As if the kill had come between two runs: all that is left of the batch has passed.
  const partial = project.list("runs", /archive.partial/).find((path) => path.includes("batch-"));
  Deno.removeSync(project.at(`${partial}/..`), { recursive: true });
  const [tap, junit, sarif, markdown, shown, replayed, merged] = await Promise.all([
    ...["tap", "junit", "sarif", "markdown"].map(report),
    project.expect(0, "run show latest --json"),
    project.expect(2, "run replay latest"),
    project.expect(2, "run merge runs --output merged"),
    project.expect(1, "run diff latest latest --exit-code"),
  ]);
  assert.match(tap, /^ok 1 - a\nnot ok 2 - \(the rest of the batch\)/m);
  assert.match(junit, /tests="2" failures="0" errors="1"/);
  assert.equal(JSON.parse(sarif).runs[0].invocations[0].executionSuccessful, false);
  assert.match(markdown, /1 passed, 1 aborted/);
  assert.equal(shown.json.outcome, "aborted");
  assert.match(replayed.stderr, /the batch has not finished/);
  assert.match((await project.expect(2, "coverage --min 0")).stderr, /needs runs that have finished/);
  assert.match(merged.stderr, /the batch has not finished/);
});

Deno.test("a replay fails for a test that has no recording, and a merge for shards that were not run alike", async () => {
  await using server = serve();
  await using other = serve();
  const environments = { one: { apiBaseUrl: server.url }, two: { apiBaseUrl: server.url } };
  using project = new Project(server, { nodes, plans, files: { "env.yaml": { environments } } });
  const shard = (index, more) => project.expect(0, `run batch --shard ${index}/2 --env ${more}`);
  await Promise.all([
    shard(1, "one --output first"),
    shard(2, "two --output environment"),
    shard(2, `one --override slow=${other.url} --output host`),
  ]);
  const [environment, host] = await Promise.all([
    project.expect(2, "run merge first environment"),
    project.expect(2, "run merge first host"),
    project.expect(0, "run merge first host --allow-mixed --output merged"),
  ]);
  assert.match(environment.stderr, /not run alike: the environment is one in first\S+, but two in/);
  assert.match(host.stderr, /not run alike: the option overrides/);

  project.write({ "plans/b.yaml": "execution: oops" });
  await project.expect(2, "run batch --env one");
  project.write({ "plans/b.yaml": { execution: { steps: plans.b } } });
  assert.match((await project.expect(2, "run replay latest")).output, /no recording of this test[^]*2\/3 PASSED/);
});
