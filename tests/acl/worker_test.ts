// A worker's guards and its two protocols. tests/real/acl/distributed_test.ts runs real scenarios on workers.
import assert from "node:assert/strict";
import { digestOf } from "../../lib/core/digest.ts";
import { Folder } from "../support/mod.ts";
import { CREDENTIAL, fileOf, SECRET, serveArguments, stuckTmux, VARIABLE, Worker } from "./workers.ts";

const FLAGS = ["--tui-executable", "sh", "--max-queued-jobs", "1"];
const suiteOf = (step) => `suite "s" { scenario "a" { surface = "tui" ${step} } }`;
const STUCK = suiteOf('snapshot "look" {}');
/** The worker refuses this scenario as it starts, so its job ends at once. */
const PRYING = suiteOf('terminal_paste "pry" { text = "{{env.HOME}}" }');
const ignore = Deno.build.os === "windows";

const keysOf = ({ job_id, dispatch_id }) => ({ job_id, dispatch_id });
const about = (job) => ({ ...keysOf(job), expected_request_digest: job.request_digest });
const codeOf = (outcome) => outcome.error?.code.replace(/^test\.worker\.\w+\./, "");

async function readReport(worker, job, more = {}) {
  const artifact = { kind: "report", sha256: job.result.report.sha256 };
  return await worker.ask("artifacts", {
    operation: "read",
    ...about(job),
    artifact,
    offset: 0,
    max_bytes: 9999,
    ...more,
  });
}

Deno.test("a worker", { ignore }, async (test) => {
  using folder = new Folder();
  const env = { ...stuckTmux(folder), AAT_LIMIT_WORKER_REQUEST_BYTES: "100000", AAT_LIMIT_WORKER_FILE_BYTES: "1000" };
  await using worker = await Worker.start(folder, "w", FLAGS, env);

  await test.step("answers only a POST of JSON with its credential, within its size", async () => {
    const inspect = JSON.stringify({
      protocol: "a3s.test.remote-worker/3",
      request_id: "r",
      command: { operation: "inspect" },
    });
    const cases = [
      [200, inspect],
      [401, inspect, { Authorization: `Bearer ${SECRET}x` }],
      [401, inspect, { Authorization: SECRET }],
      [403, inspect, { Origin: "http://localhost:1" }],
      [415, inspect, { "Content-Type": "text/plain" }],
      [413, " ".repeat(100_001)],
      [413, new Blob([" ".repeat(100_001)]).stream()],
      [400, "{"],
      [400, "[".repeat(40_000) + "]".repeat(40_000)],
      [400, inspect.replace('"inspect"', '"inspect","executable":"sh"')],
      [400, inspect.replace("/3", "/2")],
    ];
    for (const [status, body, headers] of cases) {
      const response = await worker.post("/v1/worker", body, headers);
      assert.equal(response.status, status, await response.text());
    }
  });

  await test.step("refuses a bad job whole, and stores none of it", async () => {
    const now = Date.now();
    const withFiles = (...more) => ({ input: { manifest: "suite.acl", files: [fileOf("suite.acl", STUCK), ...more] } });
    const other = digestOf("other");
    const cases = [
      ["instance_mismatch", { worker_instance: "v" }],
      ["image_mismatch", { required_image_digest: other }],
      ["inventory_mismatch", { required_inventory_digest: other }],
      ["host_permission_mismatch", { required_host_permission_digest: other }],
      ["surface_unavailable", { required_surfaces: ["web"] }],
      ["parallelism_unavailable", { max_parallel_scenarios: 2 }],
      ["scenario_selection_invalid", { scenario_ids: [] }],
      ["issued_at_invalid", { issued_at_ms: now + 100_000 }],
      ["deadline_invalid", { deadline_ms: now + 2 * 3_600_000 }],
      ["lease_invalid", { lease_expires_at_ms: now - 1 }],
      ["lease_invalid", { lease_expires_at_ms: now + 400_000, deadline_ms: now + 500_000 }],
      ...["../x", "/x", "a/../../x", "a\\x", "a//x", "C:x", "nul", ""].map((
        path,
      ) => ["input_path_invalid", withFiles(fileOf(path, "x"))]),
      ["input_path_collision", withFiles(fileOf("SUITE.acl", "x"))],
      ["input_path_collision", withFiles(fileOf("suite.acl/x", "x"))],
      ["input_digest_mismatch", withFiles({ ...fileOf("x", "x"), sha256: other })],
      ["input_encoding_invalid", withFiles({ ...fileOf("x", "x"), contents_base64: "!" })],
      ["input_file_empty", withFiles(fileOf("x", ""))],
      ["input_file_too_large", withFiles(fileOf("x", "x".repeat(1001)))],
      ["input_count_invalid", withFiles(...Array.from({ length: 128 }, (_, n) => fileOf(`x${n}`, "x")))],
      ["manifest_missing", { input: { manifest: "../suite.acl", files: [fileOf("suite.acl", STUCK)] } }],
    ];
    for (const [code, changes] of cases) {
      assert.equal(codeOf(await worker.submit(worker.job("bad", STUCK, changes))), code);
    }
    assert.deepEqual(folder.list("state"), ["state/w/worker.lock"]);
  });

  await test.step("runs one job at a time, knows a repeat, and ends a job that is cancelled or whose lease lapses", async () => {
    const first = worker.job("first", STUCK);
    const { job } = await worker.submit(first);
    const repeated = await worker.submit(Object.fromEntries(Object.entries(first).reverse()));
    assert.equal(repeated.job.request_digest, job.request_digest);
    assert.equal(repeated.job.state, "running");
    assert.equal(codeOf(await worker.submit({ ...first, scenario_ids: ["b"] })), "job_conflict");
    assert.equal(codeOf(await worker.submit({ ...first, job_id: "other" })), "dispatch_conflict");

    const second = worker.job("second", STUCK);
    assert.equal((await worker.submit(second)).job.state, "queued");
    const { error } = await worker.submit(worker.job("third", STUCK));
    assert.equal(error.code, "test.worker.remote.queue_full");
    assert.equal(error.retryable, true);

    const renew = (until) =>
      worker.ask("jobs", { operation: "renew_lease", ...keysOf(first), lease_expires_at_ms: until });
    assert.equal(codeOf(await renew(first.lease_expires_at_ms - 1)), "lease_invalid");
    assert.equal(codeOf(await renew(first.deadline_ms + 1)), "lease_invalid");
    assert.equal((await renew(first.deadline_ms)).job.lease_expires_at_ms, first.deadline_ms);

    for (const one of [second, first]) await worker.ask("jobs", { operation: "cancel", ...keysOf(one), reason: null });
    assert.equal((await worker.ended(second)).started_at_ms, null);
    assert.equal((await worker.ended(first)).state, "cancelled");

    const lapsing = worker.job("lapsing", STUCK, { lease_expires_at_ms: Date.now() + 700 });
    await worker.submit(lapsing);
    assert.equal(codeOf(await worker.ended(lapsing)), "lease_expired");
  });

  await test.step("keeps its variables from a suite, and serves only listed files that are unchanged", async () => {
    const job = await worker.ended((await worker.submit(worker.job("prying", PRYING))).job);
    const { chunk } = await readReport(worker, job);
    const bytes = Uint8Array.fromBase64(chunk.contents_base64);
    assert.equal(digestOf(bytes), job.result.report.sha256);
    assert.match(JSON.parse(new TextDecoder().decode(bytes)).scenarios[0].error.message, /--allow-env HOME/);
    assert.equal((await readReport(worker, job, { max_bytes: 10 })).chunk.eof, false);

    const outside = { kind: "evidence", path: "../input/suite.acl", sha256: digestOf(PRYING) };
    assert.equal(codeOf(await readReport(worker, job, { artifact: outside })), "not_found");
    assert.equal(codeOf(await readReport(worker, job, { expected_request_digest: digestOf("") })), "request_mismatch");
    folder.write({ "state/w/jobs/prying/payload/report.json": "{}" });
    assert.equal(codeOf(await readReport(worker, job)), "digest_mismatch");
  });

  await test.step("lists its reports newest first, by pages", async () => {
    const list = (query) =>
      worker.ask("artifacts", { operation: "list_reports", query: { states: ["cancelled"], limit: 2, ...query } });
    const { page } = await list({});
    assert.deepEqual(page.reports.map(({ job }) => job.job_id), ["lapsing", "first"]);
    const next = await list({ cursor: page.next_cursor });
    assert.deepEqual(next.page.reports.map(({ job }) => job.job_id), ["second"]);
    assert.equal(next.page.next_cursor, null);
    assert.equal(codeOf(await list({ cursor: page.next_cursor, states: [] })), "cursor_mismatch");
  });

  await test.step("after it is killed, calls its job interrupted, and prunes by its new retention", async () => {
    const running = worker.job("running", STUCK);
    await worker.submit(running);
    await worker.stop("SIGKILL");
    const retention = ["--retention-max-jobs", "1", "--report-index-max-jobs", "2"];
    await using again = await Worker.start(folder, "w", [...FLAGS, ...retention], env);
    assert.equal((await again.ended(running)).state, "interrupted");
    const { page } = await again.ask("artifacts", { operation: "list_reports", query: { limit: 9 } });
    assert.deepEqual(page.reports.map(({ payload_state }) => payload_state), ["retained", "pruned"]);
    assert.equal(codeOf(await readReport(again, page.reports[1].job)), "payload_pruned");
    assert.deepEqual(folder.list("state/w/jobs/prying/payload"), []);
    assert.deepEqual(folder.list("state/w/jobs/first"), []);
  });
});

Deno.test("a worker does not start off loopback, without a secret, or with a browser that may go anywhere", async () => {
  using folder = new Folder();
  const cases = [
    [["--listen", "0.0.0.0:0"], CREDENTIAL, /--listen takes a loopback address/],
    [[], { [VARIABLE]: "Bearer " }, /is not a scheme and a secret/],
    [["--browser-driver", "standalone"], CREDENTIAL, /needs at least one --web-allow-origin/],
  ];
  await Promise.all(cases.map(async ([flags, env, message]) => {
    const { code, stderr } = await folder.aat([...serveArguments("w"), ...flags], { env });
    assert.equal(code, 2);
    assert.match(stderr, message);
  }));
});
