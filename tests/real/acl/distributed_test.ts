// Real workers on loopback, with real browsers and terminals, and what happens when one side dies.
import assert from "node:assert/strict";
import { PROTOCOL_SCHEMAS } from "../../../lib/serve/schemas/protocols.ts";
import { contractOf, PRD } from "../../acl/provider.ts";
import { configOf, CREDENTIAL, SECRET, VARIABLE, Worker } from "../../acl/workers.ts";
import { resultOf, spawnAat } from "../../support/mod.ts";
import { fits } from "../../support/schema.ts";
import { Desk } from "./desktop.ts";
import { Bench, processesWith, site, until } from "./support.ts";

const env = CREDENTIAL;
const TERMINAL = ["--tui-executable", "sh"];
const browserFor = ({ url }) => ["--browser-driver", "standalone", "--web-allow-origin", url];
const scenario = (id, surface, steps) => `scenario "${id}" { surface = "${surface}" ${steps} }`;
const suiteOf = (...scenarios) => `suite "shop" {\n${scenarios.join("\n")}\n}\n`;
const typed = (command) => `terminal_paste "type" { text = ${JSON.stringify(`${command}\n`)} }`;
const outcomesOf = ({ scenarios }) => Object.fromEntries(scenarios.map(({ id, outcome }) => [id, outcome]));

Deno.test("three workers give a suite of browser and terminal scenarios the verdicts of a local run", async () => {
  await using app = site({
    "/": `<h1>Shop</h1><button onclick="this.textContent = 'Paid'">Pay</button>
      <input type=file onchange="files[0].text().then((text) => note.textContent = text)"><p id=note></p>`,
  });
  const open = 'navigate "open" { url = "{{env.SHOP}}/" }';
  using bench = new Bench({
    "c.acl": contractOf('element "pay" { role = "button" name = "Pay" severity = "blocking" }'),
    "prd.md": PRD,
    "files/note.txt": "from the coordinator",
    "suite.acl": suiteOf(
      scenario("pay", "web", `${open} click "pay" { target = role("button", "Pay") } expect "paid" { text = "Paid" }`),
      scenario("title", "web", `${open} expect "title" { target = css("h1") rendered_text = "Store" }`),
      scenario(
        "contract",
        "web",
        `${open} verify_contract "holds" { contract = "c.acl" variant = "wide" state = "ready" }`,
      ),
      scenario("missing", "web", `${open} click "gone" { target = css("#gone") }`),
      scenario(
        "upload",
        "web",
        `${open} upload "file" { target = css("input") paths = ["files/note.txt"] } wait "read" { text = "from the coordinator" }`,
      ),
      scenario(
        "sum",
        "tui",
        `${typed("echo $((6 * 7))")} wait "answer" { text = "42" } terminal_recording "keep" { path = "sum.txt" }`,
      ),
      scenario(
        "wrong",
        "tui",
        `${typed("echo $((6 * 7))")} wait "answer" { text = "42" } expect "other" { text = "43" }`,
      ),
    ),
  });
  bench.env.SHOP = app.url;
  const patience = ["--command-timeout-ms", "4000"];
  const web = [...browserFor(app), "--allow-env", "SHOP", "--kit", "bridge", ...patience];
  await using stack = new AsyncDisposableStack();
  const workers = await Promise.all([
    Worker.start(bench, "both", [...web, ...TERMINAL, "--max-parallel-scenarios", "2"]),
    Worker.start(bench, "browser", web),
    Worker.start(bench, "terminal", [...TERMINAL, ...patience]),
  ].map(async (starting) => stack.use(await starting)));
  workers[0].more = `max_parallel_scenarios = 2 inventory_digest = "${workers[0].ready.worker.inventory_digest}"`;
  bench.write({ "ci.acl": configOf(workers) });
  fits(PROTOCOL_SCHEMAS.jobs().descriptor_schema, workers[0].ready.worker, "a worker");

  const here = ["--max-parallel-scenarios", "2", "--kit", "bridge", ...TERMINAL, ...patience];
  const local = await bench.aat(["acl", "run", "suite.acl", "--json", ...here]);
  const { code, json, output } = await bench.aat("acl distributed run ci.acl --json --report junit=j.xml", { env });
  assert.equal(code, 2, output);
  assert.deepEqual(json.shard_issues, []);
  fits(PROTOCOL_SCHEMAS.distributed().analysis_schema, json, "the result");
  for (const { id, status, steps } of local.json.scenarios) {
    const remote = json.scenarios.find((one) => one.id === id);
    assert.equal(remote.outcome === "passed", status === "passed", id);
    assert.equal(remote.failure_code, steps.at(-1).error?.code ?? null, id);
  }
  assert.deepEqual(outcomesOf(json), {
    contract: "passed",
    missing: "infrastructure_failed",
    pay: "passed",
    sum: "passed",
    title: "test_failed",
    upload: "passed",
    wrong: "test_failed",
  });
  for (const { id } of workers) assert.equal(bench.list(`state/${id}`, /^report\.json$/).length, 1, id);

  // The evidence has come home, as an ordinary batch.
  assert.equal(bench.list(`_output/runs/${json.run_id}`, /^title\.png$/).length, 1);
  assert.match(bench.read("j.xml"), /name="title"[^>]* file="suite\.acl"[^]*--&gt; suite\.acl:3:/);
  assert.match((await bench.aat(`run show ${json.run_id}/wrong`)).stdout, /FAILED/);
  bench.assertClean();
});

Deno.test("a job reaches no credential, no other origin and no file of the worker's", async () => {
  await using other = site({ "/": "other" });
  await using app = site({
    "/": `<img src="${other.url}/" onerror="document.body.append('blocked')"><input type=file>`,
  });
  using bench = new Bench({ "private.txt": "private" });
  bench.env.PRIVATE = bench.at("private.txt");
  await using worker = await Worker.start(bench, "w", [...browserFor(app), ...TERMINAL, "--allow-env", "PRIVATE"]);
  const open = `navigate "open" { url = "${app.url}/" }`;
  const count = `echo "seen $( (env; cat /proc/${worker.child.pid}/environ) | grep -ac ${SECRET.slice(0, 7)}) times"`;
  bench.write({
    "ci.acl": configOf([worker]),
    "suite.acl": suiteOf(
      scenario(
        "credential",
        "tui",
        `${typed(count)} wait "counted" { regex = "seen \\d+ times" } expect "none" { text = "seen 0 times" }`,
      ),
      scenario("variable", "tui", typed(`{{env.${VARIABLE}}}`)),
      scenario("image", "web", `${open} wait "blocked" { text = "blocked" }`),
      scenario("origin", "web", `navigate "open" { url = "${other.url}/" }`),
      scenario("file", "web", `navigate "open" { url = "file://${bench.at("private.txt")}" }`),
      scenario("upload", "web", `${open} upload "file" { target = css("input") paths = ["{{env.PRIVATE}}"] }`),
    ),
  });
  const { json } = await bench.aat("acl distributed run ci.acl --json", { env });
  assert.deepEqual(Object.fromEntries(json.scenarios.map(({ id, failure_code }) => [id, failure_code])), {
    credential: null,
    file: "test.driver.web.navigation_origin_denied",
    image: null,
    origin: "test.driver.web.navigation_origin_denied",
    upload: "test.worker.remote.upload_path_invalid",
    variable: "test.worker.remote.variable_denied",
  });
  assert.equal(other.requests.length, 0);

  const wrong = await bench.aat("acl distributed run ci.acl", { env: { [VARIABLE]: "Bearer guess" } });
  assert.equal(wrong.code, 2);
  assert.match(wrong.stderr, /HTTP 401: it refuses the credential in A3S_TEST_WORKER_AUTHORIZATION_POOL/);
  const oversized = await worker.post("/v1/worker", new Uint8Array(24 * 2 ** 20 + 1));
  assert.equal(oversized.status, 413);
  assert.match((await oversized.json()).message, /AAT_LIMIT_WORKER_REQUEST_BYTES/);
});

Deno.test("whichever side is stopped midway, the run is not green and nothing is left running", async (test) => {
  await using app = site({ "/": "<h1>Shop</h1>" });
  using bench = new Bench();
  // It ignores the hang-up that ends most programs with their terminal.
  bench.write({ "stubborn.sh": "trap '' HUP TERM; for n in $(seq 90); do sleep 1; done" });
  const program = bench.at("stubborn.sh");
  const forever = 'wait "never" { text = "never" }';
  const suite = suiteOf(
    scenario("page", "web", `navigate "open" { url = "${app.url}/" } ${forever}`),
    scenario("program", "tui", `${typed(`exec sh ${program}`)} ${forever}`),
  );
  const flags = [...browserFor(app), ...TERMINAL, "--max-parallel-scenarios", "2"];
  let worker = await Worker.start(bench, "w", flags);
  await using stack = new AsyncDisposableStack();
  stack.defer(() => worker.stop());

  /** Starts a coordinator, and gives it once both scenarios are under way. */
  async function midway(timing = "lease_ms = 3000") {
    worker.more = "max_parallel_scenarios = 2";
    bench.write({ "suite.acl": suite, "ci.acl": configOf([worker], timing) });
    app.requests.length = 0;
    const coordinator = spawnAat("acl distributed run ci.acl --json", { cwd: bench.path, env });
    await until(() => app.requests.length > 0 && processesWith(program).length > 0, "both scenarios run");
    return coordinator;
  }
  const untilClean = () => until(() => bench.leftovers.length + processesWith(program).length === 0, "nothing is left");
  const latestJob = async () =>
    (await worker.ask("artifacts", { operation: "list_reports", query: { limit: 1 } })).page.reports[0]?.job;

  await test.step("Ctrl-C cancels the job and records the run, and meanwhile a second run is kept out", async () => {
    const coordinator = await midway();
    assert.match((await bench.aat("acl distributed run ci.acl", { env })).stderr, /another run is using/);
    coordinator.kill("SIGINT");
    const { code, json } = await resultOf(coordinator);
    assert.equal(code, 130);
    assert.equal(json.counts.cancelled, 2);
    assert.deepEqual(bench.list(".a3s-test/distributed/ci/runs"), [
      `.a3s-test/distributed/ci/runs/${json.run_id}.json`,
    ]);
    bench.assertClean();
  });

  await test.step("a killed coordinator's lease lapses, and its batch reads as aborted", async () => {
    const coordinator = await midway();
    coordinator.kill("SIGKILL");
    await resultOf(coordinator);
    await until(async () => (await latestJob()).error.code === "test.worker.remote.lease_expired", "the lease lapses");
    bench.assertClean();
    assert.deepEqual(processesWith(program), []);
    assert.equal((await bench.aat("run show latest --json")).json.outcome, "aborted");
  });

  await test.step("a job that outlasts its timeout, and so several leases, times out", async () => {
    const { code, json } = await resultOf(await midway("lease_ms = 3000 job_timeout_ms = 6000"));
    assert.equal(code, 124);
    assert.equal(json.shard_issues[0].code, "test.worker.remote.deadline_exceeded");
    bench.assertClean();
  });

  await test.step("a killed worker that comes back calls its job interrupted", async () => {
    const coordinator = await midway("lease_ms = 30000");
    await worker.stop("SIGKILL");
    worker = await Worker.start(bench, "w", [...flags, "--listen", worker.ready.listen]);
    const { code, json } = await resultOf(coordinator);
    assert.equal(code, 2);
    assert.deepEqual(outcomesOf(json), { page: "interrupted", program: "interrupted" });
    await untilClean();
  });

  await test.step("a killed worker that stays away fails its shard", async () => {
    const coordinator = await midway();
    await worker.stop("SIGKILL");
    const { code, json } = await resultOf(coordinator);
    assert.equal(code, 2);
    assert.equal(json.counts.infrastructure_failed, 2);
    assert.equal(json.shard_issues[0].code, "test.distributed.transport_failed");
    await untilClean();
  });
});

Deno.test("a worker drives the desktop application that its profile names", async () => {
  using desk = new Desk({
    "host.acl": 'gui_host "main" { executable = "zenity" arguments = ["--info", "--text=Saved"] }',
    "suite.acl": suiteOf(scenario("saved", "gui", 'expect "text" { text = "Saved" }')),
  });
  const { json: inventory } = await desk.aat("acl worker inventory --gui-host-profile host.acl");
  fits(PROTOCOL_SCHEMAS.inventory().inventory_schema, inventory, "the inventory");
  assert.deepEqual(inventory.surfaces.map(({ surface }) => surface), ["gui", "tui"]);
  await using worker = await Worker.start(desk, "w", ["--gui-host-profile", "host.acl"]);
  worker.more = `host_permission_digest = "${inventory.surfaces[0].desktop.host_permission_digest}"`;
  desk.write({ "ci.acl": configOf([worker]) });
  const { code, output } = await desk.aat("acl distributed run ci.acl", { env });
  assert.equal(code, 0, output);
  await worker.stop();
  desk.assertClean();
});

Deno.test("a local run's quarantine, like a distributed one's, excuses an expectation but not a failed wait", async () => {
  const entry = (test) => ({ test, reason: "a race", owner: "ann", issue: "BUG-7", until: "2999-01-01" });
  using bench = new Bench({ "q.yaml": { tests: [entry("a")] } });
  const flags = [...TERMINAL, "--quarantine", "q.yaml", "--command-timeout-ms", "1500"];
  const excused = await bench.run(suiteOf(scenario("a", "tui", 'expect "text" { text = "never" }')), flags);
  assert.equal(excused.code, 0, excused.output);
  assert.equal(excused.json.scenarios[0].status, "failed");
  assert.match(excused.json.scenarios[0].quarantine, /BUG-7/);
  const waited = await bench.run(suiteOf(scenario("a", "tui", 'wait "text" { text = "never" }')), flags);
  assert.equal(waited.code, 1);
});
