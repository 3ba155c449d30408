import assert from "node:assert/strict";
import { project, step } from "../suites/arazzo/project.ts";
import { aat, Folder, serve, SHARED } from "../support/mod.ts";
import { startHttpbin } from "./servers/httpbin.ts";
import { findProgram, runProgram } from "./servers/programs.ts";

Deno.test("arazzo-cli's httpbin example gives the right verdicts against httpbin", async () => {
  await using httpbin = await startHttpbin();
  const file = `${SHARED}/corpora/arazzo/arazzo-cli/examples-current/httpbin-get.arazzo.yaml`;
  const run = async (...words) =>
    (await aat(["arazzo", "run", file, ...words, `--server=httpbin=${httpbin.url}`, "--json"])).json;
  assert.deepEqual((await run("get-origin")).outputs, { origin: "127.0.0.1", url: `${httpbin.url}/get` });
  assert.match((await run("echo-headers")).outputs.user_agent, /^aat\//);
  const kinds = [];
  for (const code of [200, 429, 500]) kinds.push((await run("status-check", "-i", `code=${code}`)).kind);
  assert.deepEqual(kinds, ["success", "success", "error"]);
});

Deno.test("an untrusted certificate is refused unless its host is exempt", async () => {
  using keys = new Folder();
  const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key.pem -out cert.pem".split(" ");
  await runProgram([findProgram("openssl"), ...request], { cwd: keys.path });
  await using server = serve(({ json }) => json, { cert: keys.read("cert.pem"), key: keys.read("key.pem") });
  const steps = [step("create", { requestBody: { payload: { n: 1 } }, outputs: { n: "$response.body#/n" } })];
  using folder = project(server.url, { main: { steps, outputs: { n: "$steps.create.outputs.n" } } });
  const run = async (flags) => (await folder.aat(`arazzo run flow.arazzo.yaml main --json ${flags}`)).json;
  const kinds = ({ transportWarnings }) => transportWarnings.map(({ kind }) => kind);
  const other = await run("--insecure-host 127.0.0.1:1");
  assert.equal(other.code, "RUNTIME_HTTP_REQUEST");
  assert.deepEqual(kinds(other), [
    "insecureHostsActive",
    "unusedInsecureHosts",
  ]);
  const exempt = await run("--insecure-host 127.0.0.1");
  assert.deepEqual(exempt.outputs, { n: 1 });
  assert.deepEqual(kinds(exempt), ["insecureHostsActive"]);
  assert.deepEqual(kinds(await run("--insecure")), ["insecureAllHosts"]);
  assert.equal(server.requests.length, 2);
});
