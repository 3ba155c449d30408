// However a run ends, nothing of it remains.
import assert from "node:assert/strict";
import { reply, resultOf, ROOT, serve, spawnAat } from "../../support/mod.ts";
import { Bench, errorsOf, processesWith, site, suite, until } from "./support.ts";

const PAGE = { "/": "<h1>Here</h1>", "/spin": "<button onclick='for (;;);'>Spin</button>" };

/** Starts a suite that waits for ever, and resolves once its page has been asked for. */
async function stuck(bench, server) {
  const steps = `navigate { url = "${server.url}/" }\nwait { text = "never" }`;
  bench.write({ "suite.acl": suite({ first: steps, second: 'tab { operation = "list" }' }) });
  const child = spawnAat("acl run suite.acl --json", { cwd: bench.path, env: bench.env });
  await server.received(1);
  return child;
}

Deno.test("a timeout exits 124, even in a page that spins", async () => {
  await using server = site(PAGE);
  using bench = new Bench();
  const spin = `navigate { url = "${server.url}/spin" }\nclick { target = text("Spin") }`;
  const { code, json } = await bench.run(suite({ spin }, 'surface = "web" timeout_ms = 6000'));
  assert.equal(code, 124);
  assert.equal(json.status, "timed_out");
  assert.equal(errorsOf(json).spin.code, "test.run.timeout");
});

Deno.test("Ctrl-C cancels every scenario and exits 130", async () => {
  await using server = site(PAGE);
  using bench = new Bench();
  const child = await stuck(bench, server);
  child.kill("SIGINT");
  const { code, json } = await resultOf(child);
  assert.equal(code, 130);
  assert.equal(json.status, "cancelled");
  assert.deepEqual(json.scenarios.map(({ status }) => status), [
    "cancelled",
    "cancelled",
  ]);
  bench.assertClean();
});

Deno.test("a browser crash fails its scenario, and the next one runs", async () => {
  await using server = site(PAGE);
  using bench = new Bench();
  const child = await stuck(bench, server);
  const helpers = [...processesWith("--type="), ...processesWith("crashpad")];
  const [browser] = processesWith(`--user-data-dir=${bench.temporary}/`).filter((id) => !helpers.includes(id));
  Deno.kill(browser, "SIGKILL");
  const { code, json } = await resultOf(child);
  assert.equal(code, 1);
  assert.equal(errorsOf(json).first.code, "test.driver.web.command_unavailable");
  assert.equal(json.scenarios[1].status, "passed");
  bench.assertClean();
});

Deno.test("even when aat is killed, its browser and profile go", async () => {
  await using server = site(PAGE);
  using bench = new Bench();
  const child = await stuck(bench, server);
  child.kill("SIGKILL");
  await resultOf(child);
  await until(() => bench.leftovers.length === 0, "the browser is gone");
});

Deno.test("a browser that is missing or does not start is explained", async () => {
  using bench = new Bench({ broken: "#!/bin/sh\necho tried >> tries; echo no libfoo >&2; sleep 0.2; exit 1\n" });
  Deno.chmodSync(bench.at("broken"), 0o755);
  const text = suite({ one: "snapshot {}" });
  const missing = await bench.run(text, [], { env: { PATH: bench.path } });
  assert.equal(missing.code, 1);
  assert.match(errorsOf(missing.json).one.message, /no browser found: install Chrome, Chromium or Edge/);
  const broken = await bench.run(text, ["--browser-executable=./broken", "--infrastructure-retries=2"]);
  assert.match(errorsOf(broken.json).one.message, /ended as it started: no libfoo/);
  assert.equal(bench.read("tries"), "tried\n".repeat(3));
});

Deno.test("shards split the scenarios, and each has a browser of its own", async () => {
  await using server = site({
    "/": "<script>document.write(localStorage.seen ?? 'fresh'); localStorage.seen = 'stale'</script>",
  });
  using bench = new Bench();
  const steps = `navigate { url = "${server.url}/" }\nexpect { visible = text("fresh") }`;
  const { scenarios } = await bench.passes(suite({ a: steps, b: steps, c: steps }), [
    "--shard=1/2",
    "--report=junit=out.xml",
  ]);
  assert.deepEqual(scenarios.map(({ id }) => id), ["a", "c"]);
  assert.match(bench.read("out.xml"), /<testcase/);
});

Deno.test("neither a proxy nor a long temporary path comes between aat and its browser", async () => {
  await using server = site(PAGE);
  await using proxy = site({});
  using bench = new Bench({ [`${"long".repeat(30)}/keep`]: "" });
  const env = { HTTP_PROXY: proxy.url, NO_PROXY: "", TMPDIR: bench.at("long".repeat(30)) };
  await bench.passes(suite({ one: `navigate { url = "${server.url}/" }\nexpect { text = "Here" }` }), [], { env });
  assert.deepEqual(proxy.calls.filter((call) => /127\.0\.0\.1|devtools/.test(call)), []);
});

Deno.test("Ctrl-C ends a terminal's program, and still runs the setup plan's cleanup", async () => {
  await using api = serve(({ method }) =>
    method === "POST" ? reply(201, { owner: { login: "u" }, name: "r", html_url: "x" }) : reply(204)
  );
  using bench = new Bench().copy(`${ROOT}/examples/gitea`);
  const time = `${1000 + Math.random()}`;
  bench.write({
    "a.acl": suite({ one: 'wait { text = "never" }' }, 'surface = "tui" setup = "browser/repository.yaml"'),
    "wait.sh": `trap '' HUP; touch started; sleep ${time}`,
  });
  const env = { ...bench.env, GITEA_USER: "u", GITEA_PASSWORD: "password" };
  const child = spawnAat(`acl run a.acl --tui-executable sh --tui-arg wait.sh --var url=${api.url}`, {
    cwd: bench.path,
    env,
  });
  await until(() => bench.list("", /^started$/).length > 0, "the program runs");
  child.kill("SIGINT");
  assert.equal((await resultOf(child)).code, 130);
  assert.equal(api.calls.at(-1), "DELETE /api/v1/repos/u/r");
  assert.deepEqual(processesWith(`sleep ${time}`), []);
  bench.assertClean();
});
