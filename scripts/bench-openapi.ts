/**
 * A strict one-step run against GitHub's description, next to the least that any reader of that file must spend.
 * Usage: deno run -A scripts/bench-openapi.ts [DIST], after `deno task build`.
 */
import { exampleOf, loadSpec, preferredMedia } from "../lib/contract/openapi/mod.ts";
import { writeOutputs } from "../lib/core/output.ts";
import { join, resolve } from "../lib/core/path.ts";
import { npmFolder } from "./npm-folder.ts";
import { ROOT } from "./root.ts";

const PACKAGE = "@octokit/openapi@24.0.0";
const OPERATION = "repos/get";
const ROUNDS = 15;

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

async function time([program, ...args]: string[]): Promise<number> {
  const start = performance.now();
  const { success, stdout, stderr } = await new Deno.Command(program, { args, cwd }).output();
  if (!success) throw new Error(new TextDecoder().decode(stdout) + new TextDecoder().decode(stderr));
  return performance.now() - start;
}

const deno = [Deno.execPath(), "run", "-q", "-A", "--no-config", "--no-lock", "--no-npm", "--no-remote"];
const aat = [...deno, join(dist, "main.js")];
const commands = {
  "start and JSON.parse": [...deno, "floor.js"],
  "strict one-step run": [...aat, "run", "plan", "one", "--oas-validate", "strict"],
};

try {
  await time([
    ...aat,
    "generate",
    "--oas",
    path,
    "--operation",
    OPERATION,
    "--project",
    ".",
    "--server",
    `http://127.0.0.1:${server.addr.port}`,
  ]);
  writeOutputs(cwd, {
    "floor.js": `JSON.parse(Deno.readTextFileSync(${JSON.stringify(path)}));`,
    "plans/one.yaml":
      "execution: {steps: [{node: reposGet, values: {owner: o, repo: r}, assertions: [{type: schema}]}]}",
  }, { force: false });
  // The two take turns, so that other load on the machine weighs on both.
  const rounds: number[][] = [];
  for (let round = 0; round <= ROUNDS; round++) {
    const times = [];
    for (const command of Object.values(commands)) times.push(await time(command));
    if (round > 0) rounds.push(times);
  }
  const medians = Object.keys(commands).map((_, column) =>
    rounds.map((row) => row[column]).sort((a, b) => a - b)[ROUNDS >> 1]
  );
  console.log(`${PACKAGE}, ${(Deno.statSync(path).size / 1e6).toFixed(1)} MB, median of ${ROUNDS}`);
  Object.keys(commands).forEach((name, index) =>
    console.log(
      `${name.padEnd(22)} ${medians[index].toFixed(0).padStart(5)} ms  ${(medians[index] / medians[0]).toFixed(2)}x`,
    )
  );
} finally {
  await server.shutdown();
  Deno.removeSync(cwd, { recursive: true });
}
