// The command lines that are copied from a run, run by curl and grpcurl themselves.
import assert from "node:assert/strict";
import { delimiter, dirname } from "node:path";
import { site } from "../evidence/site.ts";
import { TOKEN, WIRE_PLAN, wireServer } from "../evidence/wire.ts";
import { Folder, ROOT } from "../support/mod.ts";
import { startEtcd } from "./servers/etcd.ts";
import { findProgram, runProgram } from "./servers/programs.ts";

function inShell(line) {
  const PATH = [Deno.env.get("PATH"), dirname(findProgram("grpcurl"))].join(delimiter);
  return runProgram(["sh", "-c", line], { env: { PATH, NO_PROXY: "127.0.0.1" } });
}

function essentials({ method, path, body, headers }) {
  // curl keeps a Content-Type on the GET that follows a 303, where it means nothing.
  const type = method === "GET" ? null : headers.get("Content-Type");
  return { method, path, body, type, authorization: headers.get("Authorization"), cookie: headers.get("Cookie") };
}

Deno.test("a copied curl line makes the requests that its step made, redirects and cookies included", async () => {
  await using server = wireServer();
  const steps = WIRE_PLAN.steps.slice(WIRE_PLAN.steps.findIndex(({ id }) => id === "login"));
  using folder = new Folder({
    "wire.yaml": { steps },
    "env.yaml": { environments: { test: { apiBaseUrl: server.url, settings: { cookies: true } } } },
  });
  const ran = await folder.aat("run plan wire.yaml --env-config env.yaml --env test --output runs");
  assert.equal(ran.code, 0, ran.output);
  const sent = server.requests.splice(0).map(essentials);
  await using web = site(folder.at("runs"));
  for (const { id } of steps) {
    const { curl } = await web.ask(`/runs/latest/steps/${id}`);
    await inShell(
      curl.replace("Bearer [REDACTED]", `Bearer ${TOKEN}`).replaceAll("sid=[REDACTED]", "sid=s3ss10n-0123"),
    );
  }
  assert.equal(sent.length, 7);
  assert.equal(sent.at(-1).cookie, "sid=s3ss10n-0123");
  assert.deepEqual(server.requests.map(essentials), sent);
});

Deno.test("a copied grpcurl line calls a server that has no reflection", async () => {
  await using etcd = await startEtcd();
  using project = new Folder().copy(`${ROOT}/examples/etcd`);
  const ran = await project.aat(`run plan put --output runs --var target=${etcd.grpcUrl}`);
  assert.equal(ran.code, 0, ran.output);
  await using web = site(project.at("runs"));
  const { opensOn } = await web.ask("/runs/latest");
  const { curl, request } = await web.ask(`/runs/latest/steps/${opensOn}`);
  await inShell(curl);
  const { key, value } = JSON.parse(request.body.text);
  const stored = await fetch(`${etcd.url}/v3/kv/range`, { method: "POST", body: JSON.stringify({ key }) });
  assert.equal((await stored.json()).kvs[0].value, value);
});
