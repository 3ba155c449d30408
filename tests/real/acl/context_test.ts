// Page context in a real browser: snapshots, diffs, @c refs, and the handshake with kits that are not ours.
import assert from "node:assert/strict";
import { sendRequest } from "../../../lib/suites/acl/agent/door.ts";
import { PageBridge } from "../../../lib/suites/acl/context/bridge.ts";
import { handshake } from "../../../lib/suites/acl/context/handshake.ts";
import { inspectionOf } from "../../../lib/suites/acl/context/inspection.ts";
import { kitScript } from "../../../lib/suites/acl/kit/script.ts";
import { Browser } from "../../../lib/transport/browser/browser.ts";
import { press } from "../../../lib/transport/browser/keyboard.ts";
import { Bench, site, until } from "./support.ts";

const LIST = `<body data-aat-facts='{"items":2,"apiToken":"s3cr3t-value"}'>
<ul data-aat-component=list data-aat-source=src/list.ts:3>
  <li>A <button onclick="parentNode.remove()">Remove</button><li>B <button onclick="parentNode.remove()">Remove</button>
</ul><label>Password <input type=password value=hunter2hunter2></label><p id=late>Waiting</p>
<button onclick="setTimeout(() => late.textContent = 'Arrived', 300)">Later</button>`;

Deno.test("inspect gives scopes, parts and diffs, and a @c ref is the very element that was shown", async () => {
  await using server = site({ "/": LIST });
  using bench = new Bench();
  const agent = (words) => bench.aat(`acl agent ${words} --session s`);
  const ask = (request) => sendRequest(bench.path, "s", request);
  const inspect = async (options) =>
    (await ask({ kind: "inspect", inspection: inspectionOf(options) })).output.page_context.snapshot;
  const act = async (action) => (await ask({ kind: "act", action })).error;
  await agent(`start ${server.url} --goal g --success s --kit bridge`);
  try {
    const { observation_id, output } = (await agent("observe --json")).json;
    const { nodes, facts, revision } = output.page_context.snapshot;
    assert.deepEqual(facts, { items: 2, apiToken: "[REDACTED]" });
    const second = nodes.findLast(({ name }) => name === "Remove");
    assert.deepEqual(second.sourceMapping.candidates[0].span, { file: "src/list.ts", line: 3 });
    assert.equal((await agent(`click ${second.ref} --observation ${observation_id}`)).code, 0);
    const diff = await inspect({ detail: "diff", sinceRevision: revision });
    assert.equal(diff.delta.status, "complete");
    assert.deepEqual(diff.removedNodeIds.toSorted(), [second.parentId, second.id].toSorted());
    assert.match(
      (await agent("inspect --component list")).stdout,
      /listitem "A Remove" \[ref=@c2, .*source=src\/list.ts:3\]/,
    );

    const whole = await inspect({ detail: "forensic" });
    assert.doesNotMatch(JSON.stringify(whole), /hunter2|s3cr3t/);
    const part = await inspect({ detail: "forensic", limit: 3 });
    const rest = await inspect({ detail: "forensic", cursor: part.nextCursor });
    assert.deepEqual([...part.nodes, ...rest.nodes].map(({ id }) => id), whole.nodes.map(({ id }) => id));
    assert.equal((await agent(`inspect --cursor ${part.nextCursor}`)).code, 1);
    assert.equal((await agent("inspect --since-revision 1")).code, 2);

    await inspect({});
    await act({ type: "click", target: { type: "role", role: "button", name: "Later" } });
    const waited = await inspect({ detail: "diff", sinceRevision: whole.revision, waitMs: 20_000 });
    assert.ok(waited.nodes.some(({ text }) => text === "Arrived"));
    await act({ type: "navigate", url: server.url });
    assert.equal((await inspect({ detail: "diff", sinceRevision: revision })).delta.status, "reset_required");
  } finally {
    await agent("abort");
  }

  const steps =
    `navigate "o" { url = "${server.url}" } snapshot "s" {} click "a" { target = ref("@c3") } click "b" { target = ref("@c3") }`;
  const { json } = await bench.run(`suite "s" { scenario "a" { surface = "web" ${steps} } }`, ["--kit", "bridge"]);
  assert.equal(json.scenarios[0].steps[3].error.code, "test.driver.web.page_context_stale");
});

const GREETING = {
  protocol: "a3s.test.testkit-handshake/1",
  packageName: "@a3s-lab/testkit",
  sdkVersion: "0.5.1",
  pageContextProtocol: "a3s.test.page-context/1",
  capabilities: [
    "bounded_snapshot",
    "component_boundaries",
    "design_references",
    "geometry",
    "repair_queue",
    "revision_wait",
    "scoped_inspection",
  ],
};
const greeting = (change) => `{ probe() {}, handshake: () => (${JSON.stringify({ ...GREETING, ...change })}) }`;
const BROKEN = {
  bridge_invalid: "{}",
  handshake_missing: "{ probe() {} }",
  handshake_failed: "{ probe() {}, handshake() { throw 1 } }",
  handshake_invalid: greeting({ capabilities: 1 }),
  handshake_protocol_unsupported: greeting({ protocol: "x" }),
  package_unsupported: greeting({ packageName: "x" }),
  sdk_version_invalid: greeting({ sdkVersion: "x" }),
  sdk_version_unsupported: greeting({ sdkVersion: "0.7.0" }),
  page_context_protocol_unsupported: greeting({ pageContextProtocol: "x" }),
  capabilities_invalid: greeting({ capabilities: GREETING.capabilities.toReversed() }),
  capability_missing: greeting({ capabilities: ["geometry"] }),
};

Deno.test("our kit only suggests what an audit finds, an app's own takes over, and a broken one is refused by name", async () => {
  await using server = site({ "/": "App" });
  const patience = { signal: new AbortController().signal, timeoutMs: 30_000 };
  const browser = await Browser.open({ cleanupTimeoutMs: 10_000, scripts: [kitScript("review")] }, patience);
  try {
    const { tab } = browser;
    const embed = (source) =>
      tab.send("Runtime.evaluate", { expression: `window[Symbol.for("a3s.test.page-context")] = ${source}` });
    await tab.navigate(server.url);
    assert.equal((await handshake(tab, true)).package_name, "aat");
    const bridge = await PageBridge.require(tab);
    const advice = { summary: "Crowded", recommendation: "Add space", target: { kind: "page" } };
    const audit = (surface_revision) =>
      bridge.reportDesignAudit({ provenance: { surface_revision }, findings: [advice] });
    assert.equal(await audit(await bridge.revision() + 1), false);
    assert.equal(await audit(await bridge.revision()), true);
    await press(tab, "Control+Shift+F");
    assert.equal(await tab.main.ask("hasText", "Add space"), true);
    assert.deepEqual(await bridge.call("listRepairs"), []);
    await embed(greeting({}));
    await until(async () => !(await handshake(tab, false)).review_overlay_mounted, "our overlay has left");
    for (const [code, broken] of Object.entries(BROKEN)) {
      await embed(broken);
      await assert.rejects(handshake(tab, false), { code: `test.driver.web.testkit_${code}` });
    }
    await embed("undefined");
    assert.equal(await handshake(tab, false), undefined);
  } finally {
    await browser.close();
  }
});
