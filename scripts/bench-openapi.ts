/**
 * What contract checks cost on GitHub's description: the first request, next to the least that any reader of that file
 * must spend, and a chain with every step checked, next to the same chain unchecked.
 * Usage: deno run -A scripts/bench-openapi.ts [DIST], after `deno task build`.
 */
import { exampleOf, loadSpec, preferredMedia } from "../lib/contract/openapi/mod.ts";
import { writeOutputs } from "../lib/core/output.ts";
import { join, resolve } from "../lib/core/path.ts";
import { toYaml } from "../lib/core/yaml/write.ts";
import { npmFolder } from "./npm-folder.ts";
import { ROOT } from "./root.ts";
import { compareTimes, runToEnd } from "./timing.ts";

const PACKAGE = "@octokit/openapi@24.0.0";
const OPERATION = "repos/get";
const ROUNDS = 15;
const CHAIN_STEPS = 500;

const dist = resolve(Deno.args[0] ?? join(ROOT, "dist"));
const path = join(await npmFolder(PACKAGE), "generated/api.github.com.json");
const media = preferredMedia(loadSpec(path).operation(OPERATION)?.success?.content ?? []);
if (!media) throw new Error(`${PACKAGE} has no response for ${OPERATION}`);
const reply = JSON.stringify(exampleOf(media.schema));
const server = Deno.serve(
  { hostname: "127.0.0.1", port: 0, onListen() {} },
  () => new Response(reply, { headers: { "content-type": "application/json" } }),
);
const cwd = Deno.makeTempDirSync({ prefix: "aat-bench-" });

const aat = join(dist, Deno.build.os === "windows" ? "aat.cmd" : "aat");
const step = { node: "reposGet", values: { owner: "o", repo: "r" } };
const chain = Array.from({ length: CHAIN_STEPS }, (_, index) => ({ id: `s${index}`, ...step }));

try {
  const url = `http://127.0.0.1:${server.addr.port}`;
  await runToEnd([aat, "generate", "--oas", path, "--operation", OPERATION, "--project", ".", "--server", url], cwd);
  writeOutputs(cwd, {
    "floor.js": `JSON.parse(Deno.readTextFileSync(${JSON.stringify(path)}));`,
    "plans/one.yaml": toYaml({ steps: [step] }),
    "plans/chain.yaml": toYaml({ steps: chain }),
  }, { force: false });
  console.log(`${PACKAGE}, ${(Deno.statSync(path).size / 1e6).toFixed(1)} MB, median of ${ROUNDS}`);
  const firstRequest = {
    "start and JSON.parse": [Deno.execPath(), "run", "-q", "-A", "--no-config", "floor.js"],
    "one step, checked": [aat, "run", "plan", "one"],
  };
  await compareTimes(firstRequest, cwd, ROUNDS);
  const chains = {
    [`${CHAIN_STEPS} steps, unchecked`]: [aat, "run", "plan", "chain", "--oas-validate", "off"],
    [`${CHAIN_STEPS} steps, checked`]: [aat, "run", "plan", "chain"],
  };
  await compareTimes(chains, cwd, ROUNDS);
} finally {
  await server.shutdown();
  Deno.removeSync(cwd, { recursive: true });
}
