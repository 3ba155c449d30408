import assert from "node:assert/strict";
import { Folder, ROOT } from "../support/mod.ts";
import { startEtcd } from "./servers/etcd.ts";
import { findProgram, freePorts, runProgram, startServer } from "./servers/programs.ts";

Deno.test("examples/etcd against a real etcd", async () => {
  await using etcd = await startEtcd();
  using project = new Folder().copy(`${ROOT}/examples/etcd`);
  const validated = await project.aat("validate --strict");
  assert.equal(validated.code, 0, validated.output);
  const { json, output } = await project.aat(`run batch --json --var target=${etcd.grpcUrl}`);
  assert.deepEqual(json.runs.map((run) => `${run.plan_name} ${run.outcome}`), [
    "lease passed",
    "put passed",
    "refusal passed",
    "watch passed",
  ], output);
  const protoc = [findProgram("protoc"), "--include_imports", "--descriptor_set_out=etcd.protoset", "etcd.proto"];
  await runProgram(protoc, { cwd: project.path });
  project.write({ "graph.yaml": project.read("graph.yaml").replace("etcd.proto", "etcd.protoset") });
  const compiled = await project.aat(`run batch --var target=${etcd.grpcUrl}`);
  assert.equal(compiled.code, 0, compiled.output);
  const ask = async (path, body) => await (await fetch(`${etcd.url}/v3/${path}`, { method: "POST", body })).json();
  const keys = await ask("kv/range", '{"key":"AA==","range_end":"AA=="}');
  const leases = await ask("lease/leases", "{}");
  assert.equal(Number(keys.header.revision) > 1, true);
  assert.equal(keys.kvs, undefined);
  assert.equal("header" in leases, true);
  assert.equal(leases.leases, undefined);
});

Deno.test("TLS and client certificates against a real etcd", async () => {
  using project = new Folder().copy(`${ROOT}/examples/etcd`);
  const issue = (name, ...rest) =>
    runProgram([
      findProgram("openssl"),
      ..."req -x509 -newkey rsa:2048 -nodes -days 2".split(" "),
      "-subj",
      `/CN=${name}`,
      "-keyout",
      `${name}.key`,
      "-out",
      `${name}.pem`,
      ...rest,
    ], { cwd: project.path });
  const signed = ["-CA", "ca.pem", "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE"];
  await issue("ca");
  await issue("server", ...signed, "-addext", "subjectAltName=DNS:etcd.test,IP:127.0.0.1");
  await issue("client", ...signed);
  const [secure, plain, peer] = freePorts(3).map((port) => `127.0.0.1:${port}`);
  const flags = {
    "listen-client-urls": `https://${secure},http://${plain}`,
    "advertise-client-urls": `https://${secure}`,
    "listen-peer-urls": `http://${peer}`,
    "initial-advertise-peer-urls": `http://${peer}`,
    "initial-cluster": `default=http://${peer}`,
    "cert-file": project.at("server.pem"),
    "key-file": project.at("server.key"),
    "trusted-ca-file": project.at("ca.pem"),
    "client-cert-auth": true,
  };
  const command = [findProgram("etcd"), ...Object.entries(flags).map(([name, value]) => `--${name}=${value}`)];
  await using _etcd = await startServer("etcd", () => ({ command, readyUrl: `http://${plain}/health` }));
  const trust = { caFile: "ca.pem" };
  const identity = { certFile: "client.pem", keyFile: "client.key" };
  const cases = [
    [{ ...trust, ...identity }, /PASSED/],
    [{ ...trust, ...identity, serverName: "etcd.test" }, /PASSED/],
    [{ ...identity, insecureSkipVerify: true }, /PASSED/],
    [{ ...trust, ...identity, serverName: "other.test" }, /ERROR: .*TLS handshake .* does not match/],
    [identity, /ERROR: .*TLS handshake .* unable to verify/],
    [trust, /ERROR: .*certificate/],
  ];
  for (const [tls, expected] of cases) {
    project.write({ "env.yaml": { environments: { local: { apiBaseUrl: `grpcs://${secure}`, grpc: { tls } } } } });
    assert.match((await project.aat("run plan put --quiet")).output, expected);
  }
});
