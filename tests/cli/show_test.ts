// The archive, and the commands that read it.
import assert from "node:assert/strict";
import { Project } from "../suites/graph/project.ts";
import { Folder, reply, serve } from "../support/mod.ts";

const LINES = { lines: [{ sku: "A", note: null, "a.b": 1 }, { sku: "B", note: "gift" }, { sku: "C" }], total: 7 };

async function recorded() {
  await using server = serve(({ path }, count) => {
    if (path === "/poll") return { done: count > 3 };
    if (path === "/refuse") return reply(409, { error: { code: "TAKEN" } });
    if (path === "/image") return new Response(new Uint8Array([255, 0, 1]));
    return reply(200, JSON.stringify(LINES, null, 2));
  });
  const project = new Project(server, {
    nodes: {
      order: {
        call: "POST /order",
        form: { name: "{{name}}", "tag[]": ["a", "b"] },
        inputs: { name: { default: "it's me" } },
        outputs: { total: "integer" },
        cleanup: "image",
      },
      poll: { call: "GET /poll", outputs: { done: "boolean" } },
      refuse: { call: "GET /refuse" },
      image: { call: "GET /image" },
    },
    plans: {
      p: [{ id: "buy", node: "order" }, { node: "poll", repeat: { until: "done", interval: "1ms" } }, {
        node: "refuse",
      }],
    },
  });
  const { json } = await project.expect(1, "run plan p --json");
  return Object.assign(project, { json, url: server.url });
}

Deno.test("run plan --json, archive.json and summary.json have the documented keys", async () => {
  using project = await recorded();
  const { steps, summary, cleanup, archive_path } = project.json;
  const { duration_ms: _, source, ...last } = steps[2];
  assert.deepEqual(last, {
    name: "refuse",
    node: "refuse",
    status: 409,
    passed: false,
    error: "status 409",
    retries: 0,
    assertions_passed: 0,
    assertions_failed: 0,
  });
  assert.equal(summary.total_steps, 3);
  assert.equal(summary.failed_steps, 1);
  assert.equal(cleanup[0].cleanup_for, "buy");
  assert.equal(source.file, "plans/p.yaml");
  const archive = JSON.parse(project.read(archive_path));
  assert.deepEqual(Object.keys(archive), ["metadata", "steps", "cleanup", "result"]);
  assert.deepEqual(archive.steps[0].response.body, LINES);
  assert.equal(archive.steps[0].response.headers["Content-Type"], "text/plain;charset=UTF-8");
  assert.equal(archive.cleanup[0].response.body, "/wAB");
  assert.equal(archive.cleanup[0].response.bodyEncoding, "base64");
  assert.equal(archive.metadata.instantiatedPlan.execution.steps[0].values.name.value, "it's me");
  const path = archive_path.replace("archive.json", "summary.json");
  const written = project.read(path);
  assert.equal(JSON.parse(written).passedCount, 2);
  assert.equal(JSON.parse(written).planName, "p");
  Deno.removeSync(path);
  assert.equal((await project.expect(0, "run rebuild-summaries")).stdout, "aat: rebuilt 1 summary\n");
  assert.equal(project.read(path), written);
});

Deno.test("run show prints the list, a step, its parts, their shape and a curl line", async () => {
  using project = await recorded();
  const shown = {
    "": /^run-\S+ +FAILED.*\nplan: p\n[^]*1 +buy +order +200 +pass +\S+ +total\n[^]*refuse +409 +FAIL[^]*cleanup:\n/,
    "--json --compact":
      /^\{"run":"run-.*"steps":\[\{"index":1,"step_id":"buy","node":"order","status":200,"passed":true,"duration_ms":\d+,"outputs":\["total"\]\}.*\}\n$/,
    "--step order": /request: POST http.*\/order\n[^]*name +"it's me" +graph_default\n/,
    "--step buy --request --compact": /^\{"name":"it's me","tag\[\]":\["a","b"\]\}\n$/,
    "--step buy --path $.lines[1].sku": /^"B"\n$/,
    "--step buy --shape":
      /^lines +array +3 items\nlines.#.sku +string +"A"\nlines.#.note +string\|null +in 2 of 3 {2}"gift"\nlines.#.a\\.b +number +in 1 of 3 {2}1\ntotal +number +7\n$/,
    "--step buy --resolutions --path 0.source": /^"graph_default"\n$/,
    "--step buy --response --max-bytes 9": /^\{\n {2}"lineaat: cut at 9 of \d+ bytes/,
    "--step buy --curl":
      /^curl -X POST http\S+\/order -H 'Content-Type: application\/x-www-form-urlencoded' --data-raw 'name=it%27s\+me&tag\[\]=a&tag\[\]=b'\n$/,
    "--step poll": /requests \(stopped: until\):\n {2}1 +200.*\n {2}2 .*\n {2}3 /,
    "--step poll --iteration 2 --response --compact": /^\{"done":false\}\n$/,
    "--response --path error.code": /^refuse +"TAKEN"\n$/,
    "--outputs --json --compact": /^\[\{"step_id":"buy","node":"order","value":\{"total":7\}\},/,
  };
  const refused = {
    "--step nope": /no step "nope" in this run \(steps: buy, poll, refuse, image\)/,
    "--step buy --path nope": /matches nothing.*\(keys: lines, total\)/,
    "--step poll --iteration 9": /made 3 requests/,
    "--shape": /--shape needs --step/,
    "--inputs --outputs": /choose one of/,
  };
  for (const [code, cases] of [[0, shown], [2, refused]]) {
    await Promise.all(
      Object.entries(cases).map(async ([flags, pattern]) =>
        assert.match((await project.expect(code, `run show latest ${flags}`)).output, pattern)
      ),
    );
  }
});

Deno.test("AAT's own archives, unfinished ones and damaged ones are each read for what they are", async () => {
  using project = await recorded();
  const lines = project.read(project.json.archive_path).split("\n");
  const theirs = {
    metadata: { version: "1.0.0", runId: "theirs" },
    steps: [{ stepId: "a", node: "n", duration_ms: 5, response: { status: 500, body: "oops" } }],
    result: { outcome: "failed" },
  };
  using folder = new Folder({
    "theirs/archive.json": JSON.stringify(theirs, null, 2),
    "killed/archive.partial": `${lines[0]}\n${lines[1]}\n${lines[2].slice(0, 300)}`,
    "cut/archive.json": lines.slice(0, 3).join("\n"),
    "newer/archive.json": JSON.stringify({ ...theirs, metadata: { version: "2.0.0" } }),
  });
  const [old, body, killed, cut, newer] = await Promise.all(
    ["theirs", "theirs --step a --response", "killed --json", "cut", "newer"].map((args) =>
      folder.aat(`run show ${args}`)
    ),
  );
  assert.match(old.stdout, /1 +a +n +500 +FAIL +5ms/);
  assert.equal(body.stdout, "oops");
  assert.equal(killed.json.unfinished, true);
  assert.equal(killed.json.steps.length, 1);
  assert.equal(cut.code, 2);
  assert.equal(newer.code, 2);
  assert.match(cut.stderr + newer.stderr, /is truncated or damaged[^]*needs a newer aat/);
});
