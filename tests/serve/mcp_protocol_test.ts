// The wire: framings, bad messages, and who may talk to the HTTP server.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { frame, readMessages } from "../../lib/serve/framing.ts";
import { deadUrl, HANG, serve, spawnAat } from "../support/mod.ts";
import { listening, TOKEN } from "./client.ts";
import { smallProject } from "./project.ts";

const request = (id, method, params) => ({ jsonrpc: "2.0", id, method, params });
const encode = (text) => new TextEncoder().encode(text);

Deno.test("messages come out whole, in either framing, however the bytes are cut", () => {
  const messages = fc.array(fc.tuple(fc.string({ unit: "grapheme" }), fc.constantFrom("line", "header")));
  const property = fc.asyncProperty(messages, fc.integer({ min: 1, max: 40 }), async (sent, size) => {
    const bytes = encode(sent.map(([text, framing]) => frame({ text }, framing)).join(""));
    const chunks = Array.from(
      { length: Math.ceil(bytes.length / size) },
      (_, at) => bytes.subarray(at * size, (at + 1) * size),
    );
    const read = await Array.fromAsync(readMessages(ReadableStream.from(chunks).getReader()));
    assert.deepEqual(read.map(({ text, framing }) => [JSON.parse(text).text, framing]), sent);
  });
  return fc.assert(property, { seed: 1, numRuns: Number(Deno.env.get("AAT_FUZZ_RUNS") ?? 100) });
});

Deno.test("each bad message gets the protocol's error in its own framing, and the server lives on", async () => {
  using project = smallProject(deadUrl());
  const child = spawnAat("mcp serve --log", {
    cwd: project.path,
    stdin: "piped",
    env: { AAT_LIMIT_MESSAGE_BYTES: "500" },
  });
  const writer = child.stdin.getWriter();
  const answers = readMessages(child.stdout.getReader());
  const call = (name, args) => request(1, "tools/call", { name, arguments: args });
  const cases = [
    ["{", -32700],
    [JSON.stringify("x".repeat(600)), -32700],
    [[], -32600],
    [{ id: 1, method: "ping" }, -32600],
    [request({}, "ping"), -32600],
    [request(1, "toString"), -32601],
    [request(1, "ping", [1]), -32602],
    [call("list_node"), -32602],
    [call("list_nodes", 3), -32602],
    [request(1, "prompts/get", { name: "test_workflow" }), -32602],
    [request(1, "resources/read", { uri: "aat://node/%zz" }), -32002],
    [call("describe_node"), 'the request is missing the required key "node"'],
    [call("describe_node", { node: 7 }), "node must be a string"],
    [call("describe_node", { nod: "make" }), 'unknown key "nod" in the request (did you mean "node"?)'],
    [call("describe_node", { node: "__proto__" }), 'node "__proto__" not found (nodes: drop, make, slow)'],
    [request(1, "initialize", { protocolVersion: "2024-11-05" }), "2024-11-05"],
  ];
  for (const framing of ["line", "header"]) {
    for (const [message, expected] of cases) {
      const text = typeof message === "string" ? message : JSON.stringify(message);
      await writer.write(encode(frame({ jsonrpc: "2.0", method: "notifications/unknown" }, framing)));
      await writer.write(encode(framing === "line" ? `${text}\n` : `Content-Length: ${text.length}\r\n\r\n${text}`));
      const { value } = await answers.next();
      const { error, result } = JSON.parse(value.text);
      assert.deepEqual(value.framing, framing);
      assert.deepEqual(error?.code ?? result.protocolVersion ?? result.content[0].text, expected);
    }
  }
  await writer.close();
  assert.equal((await answers.next()).done, true);
  const log = (await new Response(child.stderr).text()).trim().split("\n").map((line) => JSON.parse(line));
  assert.equal(log.at(-2).name, "describe_node");
  assert.equal(log.at(-2).outcome, "error");
  assert.equal((await child.status).code, 0);
});

Deno.test("a client that leaves during a run still has it cleaned up", async () => {
  await using api = serve(({ path }) => (path.startsWith("/slow") ? HANG : { id: "t1" }));
  using project = smallProject(api.url);
  const message = request(1, "tools/call", { name: "execute_plan", arguments: { name: "wait" } });
  const child = spawnAat("mcp serve", { cwd: project.path, stdin: "piped" });
  const writer = child.stdin.getWriter();
  await writer.write(encode(frame(message, "line")));
  await api.received(2);
  await writer.close();
  assert.equal((await child.output()).code, 0);
  assert.equal(api.calls[2], "DELETE /things/t1");

  await using server = await listening(project, "mcp serve --persona test", { AAT_MCP_TOKEN: TOKEN });
  const controller = new AbortController();
  const posting = post(server.url, message, { authorization: `Bearer ${TOKEN}` }, controller.signal);
  await api.received(5);
  controller.abort();
  await assert.rejects(posting);
  await api.received(6);
  assert.equal(api.calls[5], "DELETE /things/t1");
  const ended = () => project.list("_output", /^summary\.json$/).map((path) => JSON.parse(project.read(path)).outcome);
  while (ended().length < 2) await post(server.url, request(2, "ping"));
  assert.deepEqual(ended(), ["aborted", "aborted"]);
});

async function post(url, message, headers = {}, signal = undefined) {
  const body = typeof message === "string" ? message : JSON.stringify(message);
  const response = await fetch(url, {
    method: "POST",
    body,
    signal,
    headers: { "content-type": "application/json", ...headers },
  });
  return { status: response.status, text: await response.text() };
}

/** fetch will not send a Host of our choosing. */
async function statusWithHost(url, host) {
  using connection = await Deno.connect({ hostname: "127.0.0.1", port: Number(new URL(url).port) });
  await connection.write(
    encode(`POST /mcp HTTP/1.1\r\nHost: ${host}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n`),
  );
  const buffer = new Uint8Array(12);
  await connection.read(buffer);
  return Number(new TextDecoder().decode(buffer).slice(9));
}

Deno.test("over HTTP, no token means remote-api on loopback only, and other origins are refused", async () => {
  using project = smallProject(deadUrl());
  await using open = await listening(project, "mcp serve --persona all");
  const ping = request(1, "ping");
  const { origin } = new URL(open.url);
  assert.match(open.stderr, /--persona needs a token.*aat:small:remote-api is serving/s);
  const names = JSON.parse((await post(open.url, request(1, "tools/list"))).text).result.tools.map(({ name }) => name);
  assert.equal(names.length, 16);
  assert.equal(names.includes("get_sample_response"), false);
  assert.deepEqual(await (await fetch(`${origin}/healthz`)).json(), { status: "ok" });
  const statuses = await Promise.all([
    post(open.url, ping, { origin }),
    post(open.url, { jsonrpc: "2.0", method: "notifications/initialized" }),
    post(open.url, "{"),
    post(open.url, ping, { "mcp-protocol-version": "1999-01-01" }),
    post(open.url, ping, { origin: "http://elsewhere.test" }),
    post(open.url, ping, { origin: "null" }),
    post(`${origin}/other`, ping),
    post(open.url, ping, { "content-type": "text/plain" }),
  ]);
  assert.deepEqual(statuses.map(({ status }) => status), [200, 202, 400, 400, 403, 403, 404, 415]);
  assert.equal(await statusWithHost(open.url, "elsewhere.test"), 403);

  await using closed = await listening(project, "mcp serve --http-base-path x", { AAT_MCP_TOKEN: TOKEN });
  const tries = ["", `Bearer ${TOKEN}x`, `Bearer ${TOKEN}`].map((authorization) =>
    post(closed.url, ping, { authorization })
  );
  assert.deepEqual((await Promise.all(tries)).map(({ status }) => status), [401, 401, 200]);

  const [wide, taken] = await Promise.all([
    project.aat("mcp serve --http --host 0.0.0.0 --port 0"),
    project.aat(`mcp serve --http --port ${new URL(open.url).port}`),
  ]);
  assert.equal(wide.code, 2);
  assert.equal(taken.code, 2);
  assert.match(wide.stderr + taken.stderr, /needs a token in AAT_MCP_TOKEN.*the port is in use/s);
});

Deno.test("the stateless revision is served beside the earlier ones, with its headers checked", async () => {
  using project = smallProject(deadUrl());
  await using server = await listening(project, "mcp serve --persona all", { AAT_MCP_TOKEN: TOKEN });
  const ask = async (method, params = {}, { version = "2026-07-28", headers = {}, meta = {} } = {}) => {
    const _meta = {
      "io.modelcontextprotocol/protocolVersion": version,
      "io.modelcontextprotocol/clientCapabilities": {},
      ...meta,
    };
    const response = await fetch(server.url, {
      method: "POST",
      headers: {
        "authorization": `Bearer ${TOKEN}`,
        "content-type": "application/json",
        "mcp-protocol-version": version,
        "mcp-method": method,
        "mcp-name": `=?base64?${btoa(params.name ?? params.uri ?? "")}?=`,
        ...headers,
      },
      body: JSON.stringify(request(1, method, { ...params, _meta })),
    });
    return { status: response.status, session: response.headers.get("mcp-session-id"), ...await response.json() };
  };
  const discovered = await ask("server/discover");
  assert.deepEqual(discovered.result.supportedVersions.slice(0, 2), ["2026-07-28", "2025-11-25"]);
  assert.equal(discovered.session, null);
  const { result: listed } = await ask("tools/list");
  assert.equal(listed.resultType, "complete");
  assert.equal(listed.ttlMs, 0);
  assert.equal(listed.cacheScope, "private");
  assert.match(listed._meta["io.modelcontextprotocol/serverInfo"].name, /^aat:/);
  assert.match((await ask("tools/call", { name: "list_nodes" })).result.content[0].text, /make/);
  assert.equal((await ask("subscriptions/listen")).result._meta["io.modelcontextprotocol/subscriptionId"], 1);

  const unknown = await ask("tools/list", {}, { version: "2099-01-01" });
  assert.equal(unknown.error.data.requested, "2099-01-01");
  const refusals = [
    [unknown, 400, -32022],
    [await ask("ping"), 404, -32601],
    [await ask("resources/read", { uri: "aat://nothing" }), 400, -32602],
    [await ask("tools/list", {}, { meta: { "io.modelcontextprotocol/clientCapabilities": undefined } }), 400, -32602],
    [await ask("tools/list", {}, { headers: { "mcp-method": "ping" } }), 400, -32020],
    [await ask("tools/list", {}, { headers: { "mcp-protocol-version": "2025-11-25" } }), 400, -32020],
    [await ask("tools/call", { name: "list_nodes" }, { headers: { "mcp-name": "save_plan" } }), 400, -32020],
  ];
  for (const [{ status, error }, expectedStatus, code] of refusals) {
    assert.equal(error.code, code, error.message);
    assert.equal(status, expectedStatus, error.message);
  }
});
