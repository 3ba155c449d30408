// The agent loop as MCP tools, over standard input and output.
import assert from "node:assert/strict";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { spawnAat } from "../../support/mod.ts";
import { Bench, site } from "./support.ts";

async function repairOverMcp(call, pages) {
  const act = (action) => call("act", { action });
  for (const key of ["Control+Shift+F", "e", "ArrowDown", "Enter"]) await act({ type: "press", key });
  await act({ type: "insert_text", value: "Say Start" });
  await act({ type: "press", key: "Control+Enter" });
  assert.equal((await call("inspect")).structuredContent.output.page_context.snapshot.nodes[0].name, "Go");
  const finding_id = (await call("repair_watch")).structuredContent.repairs[0].finding.id;
  const step = async (name, more) =>
    (await call(`repair_${name}`, { finding_id, request_id: name, ...more })).structuredContent;
  const changed_files = ["index.html"];
  assert.equal((await step("complete", { changed_files })).code, "test.session.repair_transition_invalid");
  const { attempt_id } = (await step("claim")).repair;
  await step("progress", { attempt_id });
  pages["/"] = "<button>Start</button>";
  await step("complete", { attempt_id, changed_files });
  assert.equal((await call("repair_inbox")).structuredContent.items[0].next.mcp_tool, "test_repair_verify");
  assert.equal((await step("verify", { changed_files, summary: "Renamed", checks: [] })).repair.status, "resolved");
}

Deno.test("a client starts, observes, acts, repairs and finishes, and what it leaves open is aborted", async () => {
  const pages = { "/": "<button onclick='textContent = `Done`'>Go</button>" };
  await using server = site(pages);
  using bench = new Bench();
  const child = spawnAat("acl mcp --kit review", { cwd: bench.path, env: bench.env, stdin: "piped" });
  const input = child.stdin.getWriter();
  const lines = createInterface(Readable.fromWeb(child.stdout))[Symbol.asyncIterator]();
  async function request(method, params) {
    await input.write(new TextEncoder().encode(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method, params })}\n`));
    return JSON.parse((await lines.next()).value).result;
  }
  const call = (name, args) => request("tools/call", { name: `test_${name}`, arguments: { session: "a", ...args } });
  const start = { url: server.url, goal: "Press it", success_criteria: ["It says Done"] };
  try {
    await request("initialize", {
      protocolVersion: "2025-06-18",
      capabilities: {},
      clientInfo: { name: "test", version: "1" },
    });
    assert.equal((await request("tools/list")).tools.length, 17);
    assert.equal((await call("session_start", start)).structuredContent.status, "active");
    const { observation_id } = (await call("observe")).structuredContent;
    const action = { type: "click", target: { type: "ref", value: "@e1" } };
    assert.equal((await call("act", { action, observation_id })).isError, undefined);
    assert.equal((await call("act", { action, observation_id })).isError, true);
    assert.match((await call("observe")).structuredContent.output.data.data.snapshot, /button "Done"/);
    assert.equal(
      (await call("act", { action: { type: "screenshot", path: "a.png" } })).content[1].mimeType,
      "image/png",
    );
    assert.equal((await call("finish", { status: "passed", summary: "ok", save: "../out.acl" })).isError, true);
    Deno.symlinkSync(bench.temporary, bench.at("link"));
    assert.equal((await call("finish", { status: "passed", summary: "ok", save: "link/out.acl" })).isError, true);
    assert.equal((await call("finish", { status: "passed", summary: "ok" })).structuredContent.status, "passed");
    await call("session_start", { ...start, session: "b", auto_resolve_repairs: true });
    await repairOverMcp((name, args) => call(name, { session: "b", ...args }), pages);
  } finally {
    await input.close();
    assert.equal((await child.status).code, 0);
  }
  assert.equal(JSON.parse(bench.read(".a3s-test/agent-sessions/b/report.json")).status, "aborted");
  bench.assertClean();
});
