// The lists of the web UI: search, history, running and killed batches, and what saving and importing keep.
import assert from "node:assert/strict";
import { basename } from "../../lib/core/path.ts";
import { runBatch } from "../../lib/run/batch/schedule.ts";
import { Folder, HANG, serve, spawnAat } from "../support/mod.ts";
import { billing, env } from "./project.ts";
import { pastRun, printedAddress, site } from "./site.ts";

function upload(web, blob, name) {
  const body = new FormData();
  body.set("file", blob, name);
  return web.fetch("/import", { method: "POST", body });
}

Deno.test("a search finds an old failure, inside a batch too, and a history marks what is flaky", async () => {
  using folder = new Folder();
  const run = (archives) => pastRun(archives, "refund", "failed", 0);
  const jobs = [{ planName: "refund", run }, { planName: "refund", permutation: "eu", duplicateOf: "refund", run }];
  const { batch } = await runBatch(jobs, { description: { source: "all" }, archives: folder.path });
  const outcomes = ["passed", "failed", "passed", "failed", "failed", "passed"];
  for (const [at, outcome] of outcomes.entries()) await pastRun(folder.path, "checkout", outcome, 500 + at);
  await pastRun(folder.path, "checkout", "failed", 499.5, { layers: ["eu"] });
  await pastRun(folder.path, "checkout", "passed", 499, { attempt: 2, totalAttempts: 2 });
  for (let at = 0; at < 60; at++) await pastRun(folder.path, "smoke", "passed", at);
  await using web = site(folder.path);

  assert.equal((await web.ask("/search")).length, 50);
  assert.equal((await web.ask("/search?q=CHECKOUT+failed")).length, 4);
  const [inBatch] = await web.ask("/search?q=refund");
  assert.equal(inBatch.batch, batch.metadata.batchId);
  assert.equal((await web.ask(`/runs/${inBatch.ref}`)).result.outcome, "failed");
  const [, duplicate] = (await web.ask(`/batches/${inBatch.batch}`)).runs;
  assert.equal(duplicate.outcome, "failed");
  assert.equal(duplicate.skipReason, "duplicate of refund");

  const history = await web.ask("/plans/checkout");
  assert.equal(history.passed, 4);
  assert.deepEqual(history.runs.flatMap(({ flaky }, at) => (flaky ? `${at}: ${flaky}` : [])), [
    "0: passed only on attempt 2",
    "3: failed once between two passes",
  ]);
  assert.deepEqual((await web.ask("/plans")).map(({ plan }) => plan), ["refund", "checkout", "smoke"]);
});

Deno.test("a saved run keeps its links, and an import is a duplicate only if it is the same run", async () => {
  using folder = new Folder();
  const ids = [];
  for (const name of ["a", "b"]) ids.push((await pastRun(folder.path, name, "passed", 0)).summary.runId);
  await using web = site(folder.path);
  const [first, second] = await Promise.all(ids.map(async (id) => (await web.fetch(`/runs/${id}/export`)).blob()));
  await web.ask(`/runs/${ids[0]}/name`, { method: "PUT", body: '{"name": "kept"}' });
  assert.equal((await web.ask(`/runs/${ids[0]}`)).ref, "kept");
  assert.equal((await web.ask(`/runs/${ids[0]}/steps/only`)).passed, true);
  assert.equal((await folder.aat(`run show ${ids[0]} --output . --json`)).json.plan, "a");

  assert.equal((await (await upload(web, first, "昨日.aar")).json()).ref, "昨日");
  assert.equal((await (await upload(web, second, "今日.aar")).json()).ref, "今日");
  assert.equal((await (await upload(web, second, "昨日.aar")).json()).ref, "昨日-2");
  assert.match((await (await upload(web, second, "昨日.aar")).json()).error, /imported already/);
});

Deno.test("a running batch shows what is to come, and a killed one can be saved, exported and imported", async () => {
  await using server = serve(({ path }) => (path === "/b" ? HANG : {}));
  const plan = (path) => ({ each: [{ name: "x" }, { name: "y" }], steps: [{ request: `GET ${path}` }] });
  using project = billing(server.url, { "plans/a.yaml": plan("/a"), "plans/b.yaml": plan("/b") });
  const child = spawnAat("run batch --output runs", { cwd: project.path, env });
  await server.received(3);
  await using web = site(project.at("runs"));
  const [listed] = await web.ask("/search");
  const live = await web.ask(`/batches/${listed.ref}`);
  const refusal = await web.ask(`/batches/${listed.ref}/export`);
  child.kill("SIGKILL");
  await child.output();
  assert.equal(`${listed.outcome} ${listed.passed}/${listed.total}`, "running 2/5");
  assert.deepEqual(
    live.runs.map(({ planName, permutation = "", outcome }) => `${planName} ${permutation} ${outcome}`),
    [
      "a x passed",
      "a y passed",
      "b x running",
      "b y waiting",
      "pay  waiting",
    ],
  );
  assert.match(refusal.error, /still running/);

  await web.ask(`/batches/${listed.ref}/name`, { method: "PUT", body: '{"name": "killed"}' });
  assert.equal((await web.ask("/search?saved=true"))[0].outcome, "unfinished");
  for (const path of ["/batches/killed", `/runs/${live.runs[2].runId}`]) {
    const imported = await (await upload(web, await (await web.fetch(`${path}/export`)).blob(), "copy.zip")).json();
    const copy = await web.ask(`/${imported.type === "run" ? "runs" : "batches"}/${imported.ref}`);
    assert.equal(copy.unfinished, true);
  }
  assert.match((await web.ask("/batches/killed")).runs.at(-1).skipReason, /killed before it started/);
});

Deno.test("a batch and its runs can be read all the while that their files are being renamed", async () => {
  await using server = serve();
  const each = Array.from({ length: 60 }, (_, at) => ({ name: `r${at}` }));
  using project = billing(server.url, { "plans/pay.yaml": { each, steps: [{ request: "GET /" }] } });
  await using web = site(project.at("runs"));
  const ended = project.aat("run batch --parallel 4 --output runs", { env });
  await server.received(1);
  const [{ ref }] = await web.ask("/batches");
  let batch;
  do {
    batch = await web.ask(`/batches/${ref}`);
    assert.equal(batch.runs?.length, 60, batch.error);
    assert.deepEqual(batch.runs.filter(({ outcome }) => !["passed", "running", "waiting"].includes(outcome)), []);
    const { runId } = batch.runs.findLast((row) => row.runId);
    assert.equal((await web.ask(`/runs/${runId}`)).error, undefined);
  } while (batch.live);
  assert.equal(batch.result.passedRuns, 60);
  assert.equal((await ended).code, 0);
});

Deno.test("off loopback, aat web wants its token; it lists a project's SpecTest runs too", async () => {
  using project = billing("http://127.0.0.1:1");
  const { directory } = await pastRun(project.at("reports/runs"), "scenario", "passed", 0, { language: "spectest" });
  const child = spawnAat("web --host 0.0.0.0 --port 0", { cwd: project.path });
  try {
    const printed = new URL((await printedAddress(child)).replace("localhost", "127.0.0.1"));
    const ask = (path, headers) => fetch(new URL(path, printed), { headers, redirect: "manual" });
    for (const path of ["/", "/api/search", "/api/plans", "/api/search?token=not-the-token"]) {
      assert.equal((await ask(path)).status, 401, path);
    }
    const [Cookie] = (await ask(printed)).headers.get("Set-Cookie").split(";");
    assert.equal((await ask("/", { Cookie })).status, 200);
    const Authorization = `Bearer ${printed.searchParams.get("token")}`;
    const [listed] = await (await ask("/api/search", { Authorization })).json();
    assert.equal(listed.ref, basename(directory));
    assert.equal((await ask(`/api/runs/${listed.ref}/steps/only`, { Authorization })).status, 200);
  } finally {
    child.kill("SIGKILL");
    await child.status;
  }
});
