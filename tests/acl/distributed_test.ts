// The coordinator, against stand-in workers that can be made to lie.
import assert from "node:assert/strict";
import { digestOf } from "../../lib/core/digest.ts";
import { utf8 } from "../../lib/core/text.ts";
import { PROTOCOL_SCHEMAS } from "../../lib/serve/schemas/protocols.ts";
import { REPORT_TYPE, requestDigestOf } from "../../lib/suites/acl/remote/jobs.ts";
import { limitsInForce } from "../../lib/suites/acl/remote/limits.ts";
import { deadUrl, Folder, reply, serve } from "../support/mod.ts";
import { fits } from "../support/schema.ts";
import { configOf, CREDENTIAL, IMAGE, SECRET } from "./workers.ts";

const env = CREDENTIAL;
const SCHEMAS = PROTOCOL_SCHEMAS.distributed();
const INVENTORY = {
  protocol: "a3s.test.worker-capabilities/2",
  runtime: { implementation: "stand-in", version: "1", operating_system: "linux", architecture: "x86_64" },
  max_parallel_scenarios: 1,
  surfaces: [{ surface: "tui", terminal: {} }],
};

function suiteOf(ids, surface = "tui") {
  return `suite "s" {\n${
    ids.map((id) => `scenario "${id}" { surface = "${surface}" snapshot "look" {} }\n`).join("")
  }}\n`;
}

const quarantine = (id, expires = 4102444800000) =>
  `quarantine "${id}" { reason = "a race" owner = "ann" issue = "BUG-7" expires_at_ms = ${expires} }`;

/** `failures` gives the code that a scenario fails with. `tamper` may change the report, the job and the bytes served. */
function standIn(id, { failures = {}, tamper = {} } = {}) {
  const identity = { instance_id: id, image_digest: IMAGE };
  const inventory_digest = digestOf(JSON.stringify(INVENTORY));
  let job;
  let text;
  function submit(submission) {
    const scenarios = submission.scenario_ids.map((id) => {
      const status = failures[id] ? "failed" : "passed";
      const error = failures[id] ? { code: failures[id], message: "it differs" } : null;
      return {
        id,
        surface: "tui",
        status,
        duration_ms: id === "a" ? 900 : 100,
        steps: [{ id: "look", status, error }],
      };
    });
    const failed = scenarios.filter(({ status }) => status === "failed").length;
    const about = { run_id: "r", suite: "s", status: failed ? "failed" : "passed" };
    const report = { ...about, scenarios };
    tamper.report?.(report);
    text = JSON.stringify(report);
    const { job_id, dispatch_id, deadline_ms, lease_expires_at_ms } = submission;
    job = { job_id, dispatch_id, request_digest: requestDigestOf(submission), state: about.status, submitted_at_ms: 1 };
    const counts = { passed: scenarios.length - failed, failed, timed_out: 0, cancelled: 0 };
    const result = {
      ...about,
      scenarios: counts,
      report: { sha256: digestOf(text), bytes: text.length, media_type: REPORT_TYPE },
    };
    Object.assign(job, { deadline_ms, lease_expires_at_ms, result });
    tamper.job?.(job);
  }
  function answer({ operation, job: submission }, path, protocol) {
    if (operation === "inspect" && path === "/v1/worker") {
      const limits = limitsInForce(1, 1000);
      return { type: "descriptor", worker: { protocol, identity, inventory: INVENTORY, inventory_digest, limits } };
    }
    if (operation === "inspect") {
      const retention = {
        max_retained_jobs: 1,
        max_retained_bytes: 1,
        max_retention_age_ms: 1,
        max_indexed_jobs: 1,
        max_index_age_ms: 1,
      };
      const limits = {
        max_report_page_size: 9,
        max_artifact_page_size: 9,
        max_chunk_bytes: 9999,
        max_artifacts_per_job: 9,
      };
      return { type: "descriptor", service: { protocol, worker: identity, inventory_digest, retention, limits } };
    }
    if (submission) submit(submission);
    if (path === "/v1/worker") return { type: "job", job };
    const ofJob = { job_id: job.job_id, dispatch_id: job.dispatch_id, request_digest: job.request_digest };
    if (operation === "list_artifacts") return { type: "artifacts", page: { ...ofJob, artifacts: [] } };
    const contents_base64 = utf8(tamper.served?.(text) ?? text).toBase64();
    const artifact = { kind: "report", ...job.result.report };
    return { type: "chunk", chunk: { ...ofJob, artifact, offset: 0, contents_base64, eof: true } };
  }
  const server = serve(({ json: { protocol, request_id, command }, url }) => {
    return tamper.http?.(command) ?? { protocol, request_id, outcome: answer(command, url.pathname, protocol) };
  });
  return Object.assign(server, { id });
}

Deno.test("a shard whose worker or report cannot be believed is never green, even in quarantine", async () => {
  const stopped = (state, code) => (job) =>
    Object.assign(job, { state, error: { code, message: `${SECRET}!`, retryable: false } });
  const lies = {
    digest: [{ served: (text) => text.replace('"duration_ms":100', '"duration_ms":101') }, /does not match its digest/],
    short: [{ served: (text) => text.slice(1) }, /does not have the size/],
    suite: [{ report: (report) => report.suite = "other" }, /of another suite/],
    stranger: [{ report: (report) => report.scenarios[0].id = "other" }, /leaves out/],
    stepless: [{ report: (report) => report.scenarios[0].steps = [] }, /but not all of its steps/],
    status: [{ report: (report) => report.scenarios[0].status = "failed" }, /status is not that of/],
    counts: [{ job: (job) => job.result.scenarios.passed = 2 }, /counts are not those/],
    bare: [{ job: (job) => job.result = null }, /ended with no report/],
    other: [{ job: (job) => job.request_digest = IMAGE }, /answered about another job/],
    lapsed: [{ job: stopped("cancelled", "test.worker.remote.lease_expired") }, /REDACTED/],
    restarted: [{ job: stopped("interrupted", "test.worker.remote.shutdown_interrupted") }, /REDACTED/],
    lost: [{ http: ({ operation }) => operation === "status" ? reply(502, "down") : undefined }, /HTTP 502/],
  };
  await using stack = new AsyncDisposableStack();
  const workers = Object.entries(lies).map(([id, [tamper]]) => stack.use(standIn(id, { tamper })));
  const ids = workers.map((_, n) => `s${n}`);
  const more = `lease_ms = 1000 ${ids.map((id) => quarantine(id)).join("\n")}`;
  using folder = new Folder({ "suite.acl": suiteOf(ids), "ci.acl": configOf(workers, more) });
  const { code, json, output } = await folder.aat("acl distributed run ci.acl --json --report junit=j.xml", { env });
  assert.equal(code, 2, output);
  fits(SCHEMAS.analysis_schema, json, "the result");
  assert.equal(json.counts.infrastructure_failed, ids.length);
  const said = Object.fromEntries(json.shard_issues.map((issue) => [issue.worker_instance, issue.message]));
  for (const [id, [, message]] of Object.entries(lies)) assert.match(said[id] ?? "", message, id);
  assert.match(folder.read("j.xml"), new RegExp(`tests="${ids.length}" failures="0" errors="${ids.length}"`));
  assert.ok(!output.includes(SECRET));
});

Deno.test("runs build a history, which balances the next plan and finds what is flaky, and a quarantine excuses only an expectation", async () => {
  const failures = {};
  let busy = 1;
  const tamper = { http: ({ operation }) => operation === "submit" && busy-- > 0 ? reply(429, {}) : undefined };
  await using east = standIn("east", { failures, tamper });
  await using west = standIn("west", { failures });
  const suite = suiteOf(["a", "b", "c", "d"]);
  using folder = new Folder({
    "suite.acl": suite,
    "ci.acl": configOf([west, east], `history_max_runs = 2 ${quarantine("b")}`),
  });
  // A proxy would read the credential, so it is not used for loopback.
  const run = (flags = "") =>
    folder.aat(`acl distributed run ci.acl ${flags}`, {
      env: { ...env, http_proxy: deadUrl(), NO_PROXY: "", no_proxy: "" },
    });

  const first = await run("--json");
  assert.equal(first.code, 0, first.output);
  assert.equal(first.json.scenarios[1].disposition, "quarantined_pass");
  const files = [{ path: "suite.acl", sha256: digestOf(suite) }];
  assert.equal(first.json.suite_digest, digestOf(JSON.stringify({ manifest: "suite.acl", files })));

  const { json: plan } = await folder.aat("acl distributed plan ci.acl --compact", { env });
  fits(SCHEMAS.plan_schema, plan, "the plan");
  assert.equal(plan.plan_digest, digestOf(JSON.stringify({ ...plan, plan_digest: "" })));
  assert.deepEqual(plan.shards.map((shard) => shard.scenario_ids), [["a"], ["b", "c", "d"]]);
  assert.deepEqual(plan.shards.map((shard) => shard.predicted_duration_ms), [900, 300]);

  failures.b = "test.assert.text_visible";
  const excused = await run();
  assert.equal(excused.code, 0, excused.output);
  assert.match(excused.stdout, /b: FAILED.*quarantined until 2099-12-31 \(ann, BUG-7\).*flaky: failed 1 of its last 2/);

  Object.assign(failures, { a: "test.assert.text_visible", b: "test.driver.tui.wait_timeout" });
  folder.write({ "suite.acl": suiteOf(["a", "b", "c", "e"]) });
  const { code, json } = await run("--json");
  assert.equal(code, 2);
  assert.deepEqual(json.scenarios.map(({ change }) => change), [
    "regression",
    "infrastructure_change",
    "unchanged",
    "new",
  ]);
  assert.equal(json.scenarios[0].flake.observations, 1);
  assert.deepEqual(json.removed_scenarios, ["d"]);
  for (const part of ["runs", "reports"]) {
    const kept = folder.list(`.a3s-test/distributed/ci/${part}`);
    assert.equal(kept.length, 2);
    assert.ok(!kept.some((name) => name.includes(first.json.run_id)));
  }
});

Deno.test("what is wrong with a configuration or its workers is all told, before any job is sent", async () => {
  await using worker = standIn("w");
  const at = (id, url, more) => ({ id, url, more });
  const bad = [
    at("plain", "http://worker.invalid"),
    at("deep", `${worker.url}/v1`),
    at("odd", worker.url, "lanes = 2"),
    at("key", worker.url),
    at("user", "https://ann:hunter2@127.0.0.1:1"),
    at("bare", "ann:hunter2@127.0.0.1:1"),
    at("query", `${worker.url}/?k=hunter2`),
  ];
  using folder = new Folder({
    "suite.acl": suiteOf(["a"]),
    "bad.acl": configOf(bad, 'input_root = "../up"').replace(/(?<="key".*)A3S\w+/, "Bearer hunter2"),
    "unlike.acl": configOf([
      at("v", worker.url),
      at("w", worker.url, "max_parallel_scenarios = 2"),
      at("x", deadUrl()),
    ]),
    "expired.acl": configOf([worker], `history_root = "own" ${quarantine("a", 1)}`),
    "web/suite.acl": suiteOf(["a"], "web"),
    "web/ci.acl": configOf([worker]),
  });
  const cases = {
    "bad.acl": [
      /"\.\.\/up" must be a relative path/,
      /plain\.endpoint/,
      /deep\.endpoint/,
      /unknown attribute "lanes"/,
      /key\.authorization_env \(bad\.acl:\d+\)/,
      /user\.endpoint/,
      /bare\.endpoint/,
      /query\.endpoint/,
    ],
    "unlike.acl": [/worker "v": its instance id is w/, /worker "w": its --max-parallel/, /worker "x": .*refused/],
    "expired.acl": [/test\.distributed\.quarantine_expired/],
    "web/ci.acl": [/test\.distributed\.worker_unavailable: no worker has the web surface/],
  };
  await Promise.all(
    Object.entries(cases).map(async ([file, messages]) => {
      const { code, stderr } = await folder.aat(`acl distributed run ${file}`, { env });
      assert.equal(code, 2);
      assert.doesNotMatch(stderr, /hunter2/);
      for (const message of messages) assert.match(stderr, message);
    }),
  );
  assert.ok(worker.requests.every(({ json }) => json.command.operation === "inspect"));
});
