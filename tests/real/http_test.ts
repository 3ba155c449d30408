// HTTP against programs that we did not write: httpbin, curl, and certificates from openssl.
import assert from "node:assert/strict";
import { assertOutcomes, Project } from "../suites/graph/project.ts";
import { AAT, Folder, serve } from "../support/mod.ts";
import { shellQuote } from "../../lib/core/text.ts";
import { startHttpbin } from "./servers/httpbin.ts";
import { findProgram, runProgram } from "./servers/programs.ts";

const equals = (path, value) => ({ type: "fieldEquals", path, value, raw: true });
const literal = (value) => ({ source: "literal", value });

Deno.test("redirects, gzip, cookies, auth, forms and multipart agree with httpbin", async () => {
  await using httpbin = await startHttpbin();
  const checks = {
    redirects: [{ call: "GET /redirect/3" }, equals("url", `${httpbin.url}/get`)],
    keptPost: [{ call: "POST /redirect-to?url=/post&status_code=307", body: "kept" }, equals("data", "kept")],
    gzip: [{ call: "GET /gzip" }, equals("gzipped", true)],
    deflate: [{ call: "GET /deflate" }, equals("deflated", true)],
    brotli: [{ call: "GET /brotli" }, equals("brotli", true)],
    cookies: [{ call: "GET /cookies/set?sid=k4" }, equals("cookies", { sid: "k4" })],
    basic: [{ call: "GET /basic-auth/zo%C3%AB/p%C3%A4%E2%82%ACs" }, equals("authenticated", true)],
    bearer: [{ call: "GET /bearer" }, equals("token", "tk-51c9e07ab3")],
    form: [
      { call: "POST /post", form: { "a b": "é&=", list: [1, 2] } },
      equals("form", { "a b": "é&=", list: ["1", "2"] }),
    ],
    multipart: [
      { call: "POST /post", multipart: { title: "naïve", doc: { file: "../note.txt" } } },
      equals("[form.title,files.doc]", ["naïve", "line\r\nline"]),
    ],
  };
  const each = (make) => Object.fromEntries(Object.entries(checks).map(([name, one]) => [name, make(name, one)]));
  const overrides = [
    { match: "basic", auth: { type: "basic", credentials: { username: literal("zoë"), password: literal("pä€s") } } },
    { match: "bearer", auth: { type: "bearer", credentials: { token: literal("tk-51c9e07ab3") } } },
  ];
  using project = new Project(httpbin, {
    nodes: each((_, [node]) => node),
    plans: each((node, [, check]) => [{ node, assertions: [check] }]),
    env: { overrides, settings: { cookies: true } },
    files: { "note.txt": "line\r\nline" },
  });
  const runs = await project.runAll();
  assertOutcomes(runs, each(() => "passed"));
  assert.equal(runs.redirects.steps[0].response.redirects.length, 3);
  assert.equal(runs.bearer.steps[0].response.body.token, "[REDACTED]");
  const { stdout } = await project.expect(0, [
    "run",
    "show",
    runs.multipart.archive_path,
    "--step",
    "multipart",
    "--curl",
  ]);
  const echoed = await new Deno.Command("sh", { args: ["-c", stdout], env: { no_proxy: "127.0.0.1" }, stderr: "null" })
    .output();
  assert.deepEqual(JSON.parse(new TextDecoder().decode(echoed.stdout)).files, { doc: "line\r\nline" });
});

Deno.test("a private authority and a client certificate serve both the steps and the token request", async () => {
  using keys = new Folder();
  const openssl = (args) => runProgram([findProgram("openssl"), ...args.split(" ")], { cwd: keys.path });
  const make = (name, more) =>
    openssl(
      `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=${name} -keyout ${name}.key -out ${name}.pem${more}`,
    );
  await make("ca", "");
  for (const name of ["server", "client"]) {
    await make(name, " -CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE");
  }
  const { createServer } = await import("node:https");
  const names = [];
  const options = {
    cert: keys.read("server.pem"),
    key: keys.read("server.key"),
    ca: keys.read("ca.pem"),
    requestCert: true,
    rejectUnauthorized: true,
  };
  const server = createServer(
    options,
    (request, response) => {
      names.push(request.url);
      response.end('{"access_token": "access-token-1"}');
    },
  );
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  try {
    const url = `https://127.0.0.1:${server.address().port}`;
    const auth = {
      type: "oauth2",
      tokenUrl: `${url}/token`,
      grantType: "client_credentials",
      credentials: { clientId: literal("a"), clientSecret: literal("client-secret") },
    };
    const run = async (code, tls) => {
      using project = new Project(url, {
        nodes: { get: { call: "GET /data" } },
        plans: { p: [{ node: "get" }] },
        env: { auth, tls },
      });
      return (await project.expect(code, "run plan p")).stdout;
    };
    assert.match(await run(2, undefined), /invalid peer certificate.*tls.caFile/);
    await run(2, { caFile: keys.at("ca.pem") });
    assert.deepEqual(names, []);
    await run(0, { caFile: keys.at("ca.pem"), certFile: keys.at("client.pem"), keyFile: keys.at("client.key") });
    assert.deepEqual(names, ["/token", "/data"]);
  } finally {
    server.close();
  }
});

Deno.test("a self-signed certificate is trusted as caFile or SSL_CERT_FILE, but not another, a misnamed or an expired one", async () => {
  using keys = new Folder({ "names.ext": "subjectAltName=IP:127.0.0.1\nbasicConstraints=CA:TRUE\n" });
  const openssl = (args) => runProgram([findProgram("openssl"), ...args.split(" ")], { cwd: keys.path });
  const newKey = (name) => `-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=shop -keyout ${name}.key`;
  for (const [name, address] of Object.entries({ good: "127.0.0.1", other: "127.0.0.1", misnamed: "127.0.0.2" })) {
    await openssl(`req -x509 ${newKey(name)} -days 1 -out ${name}.pem -addext subjectAltName=IP:${address}`);
  }
  await openssl(`req ${newKey("expired")} -out expired.csr`);
  await openssl("x509 -req -in expired.csr -key expired.key -days 0 -extfile names.ext -out expired.pem");
  async function run(code, served, tls, env) {
    await using server = serve(undefined, { cert: keys.read(`${served}.pem`), key: keys.read(`${served}.key`) });
    const plans = { p: [{ id: "first", node: "post" }, { id: "second", node: "post" }] };
    using project = new Project(server, { nodes: { post: { call: "POST /", body: "x" } }, plans, env: { tls } });
    const { stdout } = await project.expect(code, "run plan p", { env });
    assert.equal(server.calls.length, code === 0 ? 2 : 0);
    return stdout;
  }
  const trusting = (name) => ({ caFile: keys.at(`${name}.pem`) });
  await run(0, "good", trusting("good"));
  await run(0, "good", undefined, { SSL_CERT_FILE: keys.at("good.pem") });
  assert.match(await run(2, "good", trusting("other")), /self-signed.*tls.caFile/);
  assert.match(await run(2, "misnamed", trusting("misnamed")), /does not match/);
  assert.match(await run(2, "expired", trusting("expired")), /expired/);
});

Deno.test("a terminal gets colour and live progress", async () => {
  await using server = serve(() => new Promise((resolve) => setTimeout(resolve, 500, {})));
  using project = new Project(server, {
    nodes: { get: { call: "GET /" } },
    plans: { a: [{ node: "get" }], b: [{ node: "get" }] },
  });
  const inTerminal = async (args) => {
    const command = [...AAT, ...args.split(" ")].map(shellQuote).join(" ");
    const options = {
      args: ["-qec", command, "/dev/null"],
      cwd: project.path,
      env: { TERM: "xterm", NO_COLOR: "", NO_PROXY: "127.0.0.1" },
    };
    return new TextDecoder().decode((await new Deno.Command(findProgram("script"), options).output()).stdout)
      .replaceAll("\x1b", "^");
  };
  assert.match(await inTerminal("run plan a"), /\r\^\[K .*get {2}\d+ms[^]*\^\[32m✓[^]*\^\[32mPASSED \(1\/1/);
  assert.match(await inTerminal("run batch --parallel 2"), /░{20} 0\/2 done, 0 failed, 2 running/);
});
