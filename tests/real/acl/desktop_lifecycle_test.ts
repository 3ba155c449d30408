// How a desktop application is started, attached to and ended, from a suite and over MCP.
import assert from "node:assert/strict";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { Screen } from "../../../lib/transport/desktop/screen.ts";
import { Session } from "../../../lib/transport/desktop/session.ts";
import { OwnedProcess } from "../../../lib/transport/process/owned.ts";
import { resultOf, spawnAat } from "../../support/mod.ts";
import { Desk, guiSuite, launching } from "./desktop.ts";
import { errorsOf, until } from "./support.ts";

/** Starts a suite that waits for ever, and resolves once its first step is done. */
async function stuck(desk) {
  desk.write({ "suite.acl": guiSuite({ one: 'screenshot { path = "up.png" }\nwait { text = "never" }' }) });
  const child = spawnAat(["acl", "run", "suite.acl", "--json", ...launching("zenity", "--info")], {
    cwd: desk.path,
    env: desk.env,
  });
  await until(() => desk.list("", /^up\.png$/).length > 0, "the application is up");
  assert.ok(desk.processes.some(({ command }) => command.startsWith("/usr/bin/Xvfb") || command.startsWith("Xvfb")));
  return child;
}

Deno.test("Ctrl-C exits 130, and neither it nor kill -9 leaves a display, a bus or an application", async () => {
  using interrupted = new Desk();
  using killed = new Desk();
  const [first, second] = await Promise.all([stuck(interrupted), stuck(killed)]);
  first.kill("SIGINT");
  second.kill("SIGKILL");
  assert.equal((await resultOf(first)).code, 130);
  interrupted.assertClean();
  await resultOf(second);
  await until(() => killed.leftovers.length === 0, "all is gone");
});

Deno.test("a missing program, and an application that ends at once, are explained", async () => {
  using desk = new Desk();
  const text = guiSuite({ one: "snapshot {}" });
  const missing = await desk.run(text, launching("/usr/bin/zenity"), { env: { PATH: desk.path } });
  assert.match(errorsOf(missing.json).one.message, /install Xvfb, .*apt install xvfb dbus xdotool x11-utils scrot/);
  const broken = await desk.run(text, launching("sh", "-c", "echo no libfoo >&2; sleep 0.1; exit 3"));
  assert.match(errorsOf(broken.json).one.message, /ended with code 3; it printed: no libfoo/);
});

Deno.test("an application under a window manager is attached to, and keeps running", async () => {
  using desk = new Desk();
  const session = new Session();
  await using stack = new AsyncDisposableStack();
  stack.defer(() => session.close(5000));
  (await session.start("private", { signal: new AbortController().signal, timeoutMs: 30_000 })).close();
  function start(program, ...args) {
    const process = OwnedProcess.start(program, { args, env: { ...session.env, NO_AT_BRIDGE: "0" } });
    stack.defer(() => process.stop(5000));
    return process;
  }
  start("openbox");
  const wanted = start("zenity", "--entry", "--title=Wanted", "--text=Name");
  await desk.passes(guiSuite({ one: 'expect { text = "Name" }' }), [
    ...["--gui-target-mode=attach", "--gui-executable=zenity", "--gui-window-title=Wanted"],
  ], { env: session.env });

  // The second dialog covers the first, and has the keyboard.
  const other = start("zenity", "--entry", "--title=Other", "--width=600", "--height=400");
  await desk.passes(guiSuite({ one: 'expect { text = "Other" }' }), [`--gui-attach-pid=${other.pid}`], {
    env: session.env,
  });
  const steps = `
    type { target = role("textbox", "Name") value = "Ada" }
    double_click { target = text("Ada") }
    press { key = "X" }
    expect { target = label("Name") value = "X" }`;
  await desk.passes(guiSuite({ one: steps }), [`--gui-attach-pid=${wanted.pid}`], { env: session.env });
  assert.equal(wanted.running, true);

  // With no window in sight, a picture of the whole screen would show the user's other work.
  const shared = new Screen({ ...session, hasOwnDisplay: false }, () => new AbortController().signal);
  const lost = { code: "test.driver.gui.window_binding_lost" };
  await assert.rejects(shared.capture(undefined), lost);
  await assert.rejects(shared.capture({ x: 9000, y: 9000, width: 10, height: 10 }), lost);
});

Deno.test("an MCP client observes and acts on the application, and what it leaves open is aborted", async () => {
  using desk = new Desk();
  const flags = [...launching("zenity", "--entry", "--text=Name"), "--gui-profile=window-vision"];
  const child = spawnAat(["acl", "mcp", ...flags], { cwd: desk.path, env: desk.env, stdin: "piped" });
  const input = child.stdin.getWriter();
  const lines = createInterface(Readable.fromWeb(child.stdout))[Symbol.asyncIterator]();
  async function request(method, params) {
    await input.write(new TextEncoder().encode(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method, params })}\n`));
    return JSON.parse((await lines.next()).value).result;
  }
  const call = (name, args) => request("tools/call", { name: `test_${name}`, arguments: { session: "a", ...args } });
  try {
    const clientInfo = { name: "test", version: "1" };
    await request("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
    await call("session_start", { surface: "gui", goal: "Give a name", success_criteria: ["It says Ada"] });
    const { content, structuredContent: { observation_id, output } } = await call("observe");
    assert.equal(content[1].mimeType, "image/png");
    const { ref } = output.data.elements.find(({ role }) => role === "text");
    const action = { type: "fill", target: { type: "ref", value: ref }, value: "Ada" };
    assert.equal((await call("act", { action, observation_id })).isError, undefined);
    assert.match((await call("act", { action, observation_id })).content[0].text, /latest observation/);
    const value = { target: { type: "role", role: "AXTextField", name: "Name" }, value: "Ada" };
    const checked = await call("act", { action: { type: "assert", expectation: { type: "value", value } } });
    assert.equal(checked.structuredContent.output.summary, "value holds");
    // A command cannot close this application, so it must not say that it has.
    const aborted = await desk.aat("acl agent abort --session a");
    assert.equal(aborted.code, 2, aborted.output);
    assert.match(aborted.stderr, /still has the session "a"/);
  } finally {
    await input.close();
    assert.equal((await child.status).code, 0);
  }
  assert.equal(JSON.parse(desk.read(".a3s-test/agent-sessions/a/report.json")).status, "aborted");
  desk.assertClean();
});
