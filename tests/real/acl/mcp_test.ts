// The agent loop as MCP tools, over standard input and output.
import assert from "node:assert/strict";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { spawnAat } from "../../support/mod.ts";
import { Bench, site } from "./support.ts";

Deno.test("a client starts, observes, acts and finishes, and what it leaves open is aborted", async () => {
  await using server = site({ "/": "<button onclick='textContent = `Done`'>Go</button>" });
  using bench = new Bench();
  const child = spawnAat("acl mcp", { cwd: bench.path, env: bench.env, stdin: "piped" });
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
    await call("session_start", { ...start, session: "b" });
  } finally {
    await input.close();
    assert.equal((await child.status).code, 0);
  }
  assert.equal(JSON.parse(bench.read(".a3s-test/agent-sessions/b/report.json")).status, "aborted");
  bench.assertClean();
});
