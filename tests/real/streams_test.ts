// Streams against servers that we did not write, each replayed with the server stopped.
import assert from "node:assert/strict";
import { createServer } from "node:http";
import { connect } from "node:net";
import { Folder, ROOT } from "../support/mod.ts";
import { startEtcd } from "./servers/etcd.ts";
import { findProgram, freePorts, runProgram, startServer } from "./servers/programs.ts";

/** Runs a plan, which must pass, and gives its archive's path. */
async function passing(folder, args, options) {
  const { code, json, output } = await folder.aat(`run plan ${args} --json --output runs`, options);
  assert.equal(code, 0, output);
  return json.archive_path;
}

async function assertReplays(folder, archive) {
  const { code, output } = await folder.aat(`run replay ${archive}`);
  assert.equal(code, 0, output);
}

const WATCH = `
steps:
  - id: feed
    connect: { rpc: etcdserverpb.Watch/Watch }
  - via: feed
    send: { createRequest: { key: "{{base64('watched')}}" } }
  - via: feed
    receive: { until: message.data.created }
  - node: put
    values: { key: "{{base64('watched')}}", value: aGk= }
  - via: feed
    receive: { until: size(message.data.events) > 0 }
    check: message.data.events[0].kv.value == "aGk="
  - via: feed
    close: true
  - node: delete
  - via: feed
    receive: true
    check: message.data.events[0].type == "DELETE"
`;

const GATEWAY = `
steps:
  - id: feed
    connect: { method: POST, path: /v3/watch, json: { create_request: { key: a2V5 } } }
  - { via: feed, receive: true, check: message.data.result.created }
  - request: { method: POST, path: /v3/kv/put, json: { key: a2V5, value: aGk= } }
  - via: feed
    receive: true
    check: message.data.result.events[0].kv.value == "aGk="
`;

Deno.test("etcd's watch, over gRPC in both directions and as NDJSON", async () => {
  await using etcd = await startEtcd();
  using project = new Folder().copy(`${ROOT}/examples/etcd`).write({ "plans/live.yaml": WATCH });
  using alone = new Folder({ "gateway.yaml": GATEWAY });
  const overGrpc = await passing(project, `live --var target=${etcd.grpcUrl}`);
  const overHttp = await passing(alone, `gateway.yaml --base-url ${etcd.url}`);
  await etcd.stop();
  await assertReplays(project, overGrpc);
  await assertReplays(alone, overHttp);
});

/** An HTTP proxy that only tunnels. `tunnels` has where each one led. */
async function serveProxy() {
  const tunnels = [];
  const server = createServer().on("connect", ({ url }, client) => {
    tunnels.push(url);
    const far = connect(Number(url.split(":")[1]), "127.0.0.1", () => {
      client.write("HTTP/1.1 200 OK\r\n\r\n");
      client.pipe(far).pipe(client);
    });
    for (const socket of [client, far]) socket.on("error", () => {});
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return { url: `http://127.0.0.1:${server.address().port}`, tunnels, [Symbol.dispose]: () => server.close() };
}

/** websocketd greets with a header that it got, then echoes each line. */
function startWebsocketd(tlsFlags) {
  return startServer("websocketd", () => {
    const [port] = freePorts(1);
    const flags = ["--address=127.0.0.1", `--port=${port}`, ...tlsFlags];
    return {
      command: [findProgram("websocketd"), ...flags, "sh", "-c", 'echo "tenant $HTTP_X_TENANT"; exec cat'],
      readyPort: port,
      details: { address: `127.0.0.1:${port}` },
    };
  });
}

const echoPlan = (url) => ({
  steps: [
    { id: "echo", connect: { method: "GET", path: url, headers: { "X-Tenant": "blue" } } },
    { via: "echo", send: { pet: "Rex 🐕", long: "x".repeat(70_000) } },
    {
      via: "echo",
      receive: { count: 2 },
      check: ["messages[0].text == 'tenant blue'", "message.data.pet == 'Rex 🐕'", "size(message.data.long) == 70000"],
    },
  ],
});

Deno.test("websocketd, plain and over TLS, directly and through a proxy", async () => {
  using folder = new Folder();
  const subject = "-subj /CN=echo -addext subjectAltName=IP:127.0.0.1";
  const issue = `req -x509 -newkey rsa:2048 -nodes -days 2 -keyout key.pem -out cert.pem ${subject}`;
  await runProgram([findProgram("openssl"), ...issue.split(" ")], { cwd: folder.path });
  const tlsFlags = ["--ssl", `--sslcert=${folder.at("cert.pem")}`, `--sslkey=${folder.at("key.pem")}`];
  await using plain = await startWebsocketd([]);
  await using secure = await startWebsocketd(tlsFlags);
  using proxy = await serveProxy();
  folder.write({
    "plain.yaml": echoPlan(`ws://${plain.address}/`),
    "secure.yaml": echoPlan(`wss://${secure.address}/`),
    "trusting.yaml": { environment: "test", apiBaseUrl: `https://${secure.address}`, tls: { caFile: "cert.pem" } },
  });
  const untrusted = await folder.aat("run plan secure.yaml");
  assert.match(untrusted.output, /invalid peer certificate.*tls\.caFile/);
  const env = { http_proxy: proxy.url, https_proxy: proxy.url, no_proxy: "", NO_PROXY: "" };
  const archives = [];
  for (const options of [{}, { env }]) {
    archives.push(await passing(folder, "plain.yaml", options));
    archives.push(await passing(folder, "secure.yaml --env-config trusting.yaml", options));
  }
  assert.deepEqual(proxy.tunnels, [plain.address, secure.address]);
  await plain.stop();
  await secure.stop();
  for (const archive of archives.slice(0, 2)) await assertReplays(folder, archive);
});
