// The manifests of examples/ci, against a real API server. No kubelet is started, so none of their pods runs.
import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { parseYaml, toJson } from "../../lib/core/yaml/mod.ts";
import { fetchOverNode } from "../../lib/transport/https.ts";
import { readConfig } from "../../lib/suites/acl/distributed/config.ts";
import { Folder, ROOT, spawnAat } from "../support/mod.ts";
import { until } from "./acl/support.ts";
import { readUntil } from "./limits/capped.ts";
import { startEtcd } from "./servers/etcd.ts";
import { findProgram, freePorts } from "./servers/programs.ts";

const EXAMPLES = `${ROOT}/examples/ci`;
const COLLECTIONS = {
  ConfigMap: "/api/v1/namespaces/default/configmaps",
  Job: "/apis/batch/v1/namespaces/default/jobs",
  NetworkPolicy: "/apis/networking.k8s.io/v1/namespaces/default/networkpolicies",
  Service: "/api/v1/namespaces/default/services",
  StatefulSet: "/apis/apps/v1/namespaces/default/statefulsets",
};

function manifestsIn(name) {
  const documents = Deno.readTextFileSync(`${EXAMPLES}/${name}`).split(/^---\n/m);
  return documents.map((text) => ({ text, ...toJson(parseYaml({ path: name, text })) }));
}

Deno.test("kube-apiserver accepts every manifest, and the workers' and the coordinator's as restricted pods", async () => {
  await using etcd = await startEtcd();
  const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ type: "pkcs1", format: "pem" });
  using folder = new Folder({ key, tokens: "test-token,admin,1\n" });
  const [port] = freePorts(1);
  const args = [
    `--etcd-servers=${etcd.url.replace(/^grpc/, "http")}`,
    ...["--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", `--secure-port=${port}`],
    ...["--endpoint-reconciler-type=none", "--cert-dir=.", "--token-auth-file=tokens", "--service-account-issuer=test"],
    ...["--service-account-key-file=key", "--service-account-signing-key-file=key"],
    "--service-cluster-ip-range=10.0.0.0/24",
  ];
  const quiet = { stdout: "null", stderr: "null" };
  const child = new Deno.Command(findProgram("kube-apiserver"), { args, cwd: folder.path, ...quiet }).spawn();
  async function send(method, path, text, type = "application/yaml") {
    const url = new URL(`https://127.0.0.1:${port}${path}?fieldValidation=Strict`);
    const headers = [["Authorization", "Bearer test-token"], ["Content-Type", type]];
    const body = new TextEncoder().encode(text);
    const response = await fetchOverNode(url, {
      verify: false,
      method,
      headers,
      body,
      signal: AbortSignal.timeout(20_000),
    });
    return { status: response.status, warning: response.headers.get("Warning"), text: await response.text() };
  }
  try {
    const labels = JSON.stringify({ metadata: { labels: { "pod-security.kubernetes.io/warn": "restricted" } } });
    const label = () => send("PATCH", "/api/v1/namespaces/default", labels, "application/merge-patch+json");
    await until(async () => (await label().catch(() => undefined))?.status === 200, "the API server is up");

    const [indexed] = manifestsIn("kubernetes-job.yaml");
    const first = await send("POST", COLLECTIONS.Job, indexed.text);
    assert.equal(first.status, 201, first.text);
    // Its pod asks for no restrictions, so this shows that the server does warn.
    assert.match(first.warning, /PodSecurity/);
    for (const { kind, text } of ["kubernetes-workers.yaml", "kubernetes-coordinator.yaml"].flatMap(manifestsIn)) {
      const answer = await send("POST", COLLECTIONS[kind], text);
      assert.equal(answer.status, 201, answer.text);
      assert.equal(answer.warning, null);
    }
    assert.equal((await send("POST", COLLECTIONS.Job, indexed.text.replace("parallelism", "paralelism"))).status, 400);
  } finally {
    child.kill("SIGKILL");
    await child.status;
  }
});

Deno.test("the pod's command line starts the worker that distributed.acl expects", async () => {
  const { spec } = manifestsIn("kubernetes-workers.yaml").find(({ kind }) => kind === "StatefulSet");
  const [{ command, args }] = spec.template.spec.containers;
  const { workers } = readConfig(`${EXAMPLES}/distributed.acl`, []);
  assert.equal(workers.length, Number(spec.replicas));
  using folder = new Folder();
  // A later flag wins.
  const here = ["--listen=127.0.0.1:0", "--state-root=state", "--tui-executable=sh", "--compact"];
  const words = [...command.slice(1), ...args.map((arg) => arg.replace("$(POD_NAME)", "aat-worker-0")), ...here];
  const child = spawnAat(words, { cwd: folder.path, env: { A3S_TEST_WORKER_AUTHORIZATION: "Bearer 0123456789" } });
  const line = await readUntil(child.stdout, /\n/);
  child.kill();
  assert.equal((await child.output()).code, 0);
  const { identity, inventory } = JSON.parse(line).worker;
  assert.deepEqual(identity, { instance_id: workers[0].id, image_digest: workers[0].imageDigest });
  assert.equal(inventory.max_parallel_scenarios, workers[0].lanes);
});
