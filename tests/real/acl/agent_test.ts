// The agent loop and the project loop, one process for each command.
import assert from "node:assert/strict";
import { OUTPUTS } from "../../../lib/serve/schemas/outputs.ts";
import { deadUrl, reply, resultOf, spawnAat } from "../../support/mod.ts";
import { fits } from "../../support/schema.ts";
import { Bench, site, suite, until } from "./support.ts";

const FORM = `<h1>Sign in</h1><label>Name <input></label><input type=password placeholder=Key>
  <button onclick="document.body.append('Hello ' + document.querySelector('input').value)">Go</button>`;
const START = ["--goal=Sign in", "--success=It greets"];

/** Gives a function that runs an agent command on the session `s`, which is aborted at the end. */
function agentIn(bench, session = "s") {
  const agent = async (...words) => {
    const result = await bench.aat(["acl", "agent", ...words, `--session=${session}`, "--json"]);
    if (result.stdout) fits(OUTPUTS[`acl agent ${words[0]}`], result.json, words[0]);
    return result;
  };
  return Object.assign(agent, { [Symbol.asyncDispose]: () => agent("abort") });
}

Deno.test("observe, act by ref, finish, and run what was saved", async () => {
  await using server = site({ "/": FORM });
  using bench = new Bench();
  await using agent = agentIn(bench);
  const started = await agent("start", server.url, ...START);
  assert.equal(started.code, 0, started.output);
  assert.equal(started.json.status, "active", started.output);
  assert.equal(started.json.protocol_revision, 15, started.output);
  const { json: seen } = await agent("observe", "--interactive");
  assert.equal(seen.observation_id, 1);
  assert.deepEqual(seen.output.data.data.refs.e2, { role: "textbox", name: "Name" });
  assert.match((await agent("fill", "@e2", "Ada")).stderr, /pass --observation 1/);
  assert.equal((await agent("fill", "@e2", "Ada", "--observation=1")).code, 0);
  const stale = await agent("click", "@e4", "--observation=1");
  assert.equal(stale.code, 2);
  assert.equal(stale.stdout, "");
  await agent("fill", "[type=password]", "open sesame");
  await agent("snapshot", "--interactive");
  await agent("click", "@e4", "--observation=2");
  const expect = (value) =>
    agent("act", "--action-json", JSON.stringify({ type: "assert", expectation: { type: "visible", value } }));
  const wrong = await expect({ type: "text", value: "Hello Bob", exact: false });
  assert.equal(wrong.code, 1);
  assert.equal(wrong.json.status, "active");
  assert.equal(wrong.json.error.code, "test.assert.visible");
  assert.equal((await expect({ type: "text", value: "Hello Ada", exact: false })).code, 0);
  const finished = await agent("finish", "--status=passed", "--summary=Greeted", "--save=saved.acl");
  assert.equal(finished.code, 0);
  assert.equal(finished.json.status, "passed");
  assert.deepEqual(finished.json.saved.variables, [
    "AAT_PASSWORD",
  ]);
  bench.assertClean();

  const stored = (name) => bench.read(`.a3s-test/agent-sessions/s/${name}`);
  const kinds = stored("events.jsonl").trim().split("\n").map((line) => JSON.parse(line).kind);
  assert.deepEqual(kinds, ["start", "observe", "fill", "fill", "observe", "click", "act", "act", "finish"]);
  assert.deepEqual(JSON.parse(stored("report.json")).event_count, 9);
  assert.doesNotMatch(stored("events.jsonl") + bench.read("saved.acl"), /sesame/);
  assert.equal((await agent("observe")).code, 2);
  assert.match((await agent("start", server.url, ...START)).stderr, /already a session "s"/);
  assert.equal((await bench.aat("acl agent list --json")).json.sessions[0].status, "passed");
  assert.match(bench.read("saved.acl"), /label\("Name"\).*role\("button", "Go"\)/s);
  await bench.passes(bench.read("saved.acl"), ["--strict"], { env: { AAT_PASSWORD: "open sesame" } });
});

Deno.test("a password in a URL is hidden in a session, in what it saves, and in a run", async () => {
  await using server = site({ "/": FORM });
  using bench = new Bench();
  await using agent = agentIn(bench);
  const signedIn = (password) => server.url.replace("//", `//ada:${password}@`);
  const replies = [
    await agent("start", signedIn("open%20sesame"), ...START),
    await agent("act", "--action-json", JSON.stringify({ type: "navigate", url: signedIn("more-sesame") })),
    await agent("finish", "--status=passed", "--summary=Seen", "--save=saved.acl"),
  ];
  assert.deepEqual(replies[2].json.saved.variables, ["AAT_PASSWORD", "AAT_PASSWORD_2"]);
  const env = { AAT_PASSWORD: "open sesame", AAT_PASSWORD_2: "more-sesame" };
  await bench.passes(bench.read("saved.acl"), [], { env });
  const run = await bench.passes(suite({ literal: `navigate { url = "${signedIn("last-sesame")}" }` }));
  const stored = ["saved.acl", ".a3s-test/agent-sessions/s/events.jsonl"].map((name) => bench.read(name));
  const archive = await bench.aat("run show latest --json");
  assert.doesNotMatch(
    [...replies.map(({ output }) => output), JSON.stringify(run), archive.output, ...stored].join(),
    /sesame/,
  );
});

Deno.test("the browser reaches only the session's origins", async () => {
  await using other = site({ "/": "Elsewhere" });
  await using server = site({
    "/": `<img src="${other.url}/pixel"><a href=/away>Away</a><script>new WebSocket("${
      other.url.replace("http://127.0.0.1", "ws://localhost")
    }")</script>`,
    "/away": () => reply(302, "", { location: other.url }),
  });
  using bench = new Bench();
  await using agent = agentIn(bench);
  await agent("start", server.url, ...START);
  const denied = await agent("act", `--action-json={"type":"navigate","url":"${other.url}"}`);
  assert.equal(denied.code, 2);
  assert.match(denied.stderr, /not among this session's origins/);
  await agent("click", "a");
  const { code, json } = await agent("observe");
  assert.equal(code, 1);
  assert.equal(json.error.code, "test.driver.web.navigation_origin_denied");
  assert.deepEqual(other.calls, []);

  await using wider = agentIn(bench, "wider");
  await wider("start", server.url, ...START, "--allow-domain=127.0.0.1");
  await wider("click", "a");
  assert.deepEqual(other.calls, ["GET /pixel"]);
});

Deno.test("an upload of several files to an input that takes one fails", async () => {
  await using server = site({ "/": "<input type=file>" });
  using bench = new Bench({ "a.txt": "a", "b.txt": "b" });
  await using agent = agentIn(bench);
  await agent("start", server.url, ...START);
  const action = { type: "upload", target: { type: "css", selector: "input" }, paths: ["a.txt", "b.txt"] };
  const { json } = await agent("act", `--action-json=${JSON.stringify(action)}`);
  assert.match(json.error.message, /takes only one file/);
});

Deno.test("through a proxy too, a page opens WebSockets only to the allowed hosts", async () => {
  using proxy = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const asked = [];
  (async () => {
    for await (const connection of proxy) {
      const bytes = new Uint8Array(100);
      await connection.read(bytes).catch(() => {});
      asked.push(new TextDecoder().decode(bytes).split(" ")[1]);
      connection.close();
    }
  })();
  await using server = site({
    "/": '<script>new WebSocket("ws://denied.test/").onclose = () => new WebSocket("ws://a.allowed.test/")</script>',
  });
  using bench = new Bench();
  const url = `http://127.0.0.1:${proxy.addr.port}`;
  Object.assign(bench.env, { http_proxy: url, https_proxy: url, no_proxy: "127.0.0.1" });
  await using agent = agentIn(bench);
  await agent("start", server.url, ...START, "--allow-domain=*.allowed.test");
  await until(() => asked.includes("a.allowed.test:80"), "the proxy is asked for the allowed host");
  assert.ok(!asked.includes("denied.test:80"));
});

Deno.test("an idle session ends itself, and a start that fails leaves nothing", async () => {
  await using server = site({ "/": FORM });
  using bench = new Bench();
  const agent = agentIn(bench);
  assert.match((await agent("start", deadUrl(), ...START)).stderr, /cannot open .*ERR_CONNECTION_REFUSED/);
  bench.assertClean();
  await agent("start", server.url, ...START, "--idle-timeout-ms=300");
  await until(async () => (await agent("show")).json.status === "aborted", "the session is aborted");
  bench.assertClean();
});

function project(url, program) {
  const server = `executable = ${JSON.stringify(Deno.execPath())} args = ["eval", ${
    JSON.stringify(program)
  }] url = "${url}/"`;
  return new Bench({
    ".a3s-test/project.acl": `project "p" { root = ".." dev_server { ${server} } browser { headed = false } }`,
  });
}

async function ready(bench) {
  const child = spawnAat("acl dev --json", { cwd: bench.path, env: bench.env });
  const result = resultOf(child);
  await until(() => bench.list(".a3s-test", /door/).length > 0, "dev is ready");
  const ended = result.then(({ code, stdout, stderr }) => ({
    code,
    stderr,
    events: stdout.trim().split("\n").map((line) => JSON.parse(line)),
  }));
  return { child, ended };
}

Deno.test("dev starts the server, serves a session, and stops both", async () => {
  const url = deadUrl();
  const options = `{hostname: "127.0.0.1", port: ${new URL(url).port}}`;
  using bench = project(
    url,
    `console.log("booting"); Deno.serve(${options}, (r) => r.url.endsWith("die") ? Deno.exit(3) : new Response("App"))`,
  );
  const first = await ready(bench);
  assert.match((await bench.aat("acl agent observe --session dev")).stdout, /text "App"/);
  first.child.kill("SIGINT");
  const { code, events, stderr } = await first.ended;
  for (const event of events) fits(OUTPUTS["acl dev"], event, "dev");
  const told = events.map(({ event, server, reason }) => [event, server, reason]);
  assert.equal(code, 130);
  assert.deepEqual(told, [["ready", "started", undefined], ["stopped", "started", "interrupt"]]);
  assert.match(stderr, /booting/);
  await assert.rejects(fetch(url));

  const second = await ready(bench);
  await assert.rejects(fetch(`${url}/die`));
  const died = await second.ended;
  assert.equal(died.code, 1);
  assert.equal(died.events[1].reason, "server_exit");
  assert.equal(died.events[1].session, "dev-2");
  bench.assertClean();
});

Deno.test("dev leaves a server that it did not start, and explains one that does not start", async () => {
  await using server = site({ "/": "App" });
  using bench = project(server.url, "Deno.exit(9)");
  const { child, ended } = await ready(bench);
  child.kill("SIGINT");
  assert.equal((await ended).events[0].server, "existing");
  assert.match(await (await fetch(server.url)).text(), /App/);

  using broken = project(deadUrl(), "Deno.exit(9)");
  const { code, stderr } = await broken.aat("acl dev");
  assert.equal(code, 2, stderr);
  assert.match(stderr, /ended with code 9/);
});
