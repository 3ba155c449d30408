/** How time and memory grow at ten times the size: `deno run -A scripts/bench-scale.ts dist/aat`. Needs GNU time. */
import { writeOutputs } from "../lib/core/output.ts";
import { resolve } from "../lib/core/path.ts";
import { toYaml } from "../lib/core/yaml/write.ts";

interface Size {
  steps?: number;
  plans?: number;
  nodes?: number;
  /** Elements in each response. */
  items?: number;
}

const SIZES: Record<string, Size> = {
  steps: { steps: 500 },
  plans: { plans: 100, steps: 5 },
  items: { items: 40_000 },
  nodes: { nodes: 500 },
};
const ROUNDS = 3;
const aat = resolve(Deno.args[0] ?? "dist/aat");

function project(url: string, { steps = 1, plans = 1, nodes = 1, items = 1 }: Size): Record<string, string> {
  const times = <T>(count: number, make: (index: number) => T): T[] =>
    Array.from({ length: count }, (_, index) => make(index));
  const node = (name: string) => ({
    adapter: name,
    inputs: [{ name: "id", type: "string" }],
    outputs: [{ name: "id", type: "string" }],
  });
  const step = (n: number) => ({
    id: `s${n}`,
    node: "n0",
    values: { id: n ? { from: `s${n - 1}.id` } : "first" },
    assertions: [{ type: "status", expect: 200 }],
  });
  const files = {
    "aat-project.yaml": { graph: "graph.yaml", templates: "templates", environment: "env.yaml", plans: "plans" },
    "env.yaml": { environment: "bench", apiBaseUrl: url },
    "graph.yaml": { version: "1.0.0", nodes: Object.fromEntries(times(nodes, (n) => [`n${n}`, node(`n${n}`)])) },
    ...Object.fromEntries(
      times(
        nodes,
        (
          n,
        ) => [`templates/n${n}.yaml`, {
          adapter: `n${n}`,
          request: { method: "GET", path: "/{{id}}" },
          response: { extract: { id: `${items - 1}.id` } },
        }],
      ),
    ),
    ...Object.fromEntries(times(plans, (n) => [`plans/p${n}.yaml`, { execution: { steps: times(steps, step) } }])),
  };
  return Object.fromEntries(Object.entries(files).map(([name, content]) => [name, toYaml(content)]));
}

/** The median seconds and peak kilobytes. */
async function measure(size: Size): Promise<number[]> {
  const body = JSON.stringify(
    Array.from({ length: size.items ?? 1 }, (_, n) => ({ id: `id-${n}`, text: "x".repeat(170) })),
  );
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, () => new Response(body));
  const cwd = Deno.makeTempDirSync();
  const samples = [] as number[][];
  writeOutputs(cwd, project(`http://127.0.0.1:${server.addr.port}`, size), { force: false });
  for (let round = 0; round < ROUNDS; round++) {
    const args = ["-f", "%e %M", aat, "run", "batch", "--parallel", "16", "--quiet"];
    const { success, stdout, stderr } = await new Deno.Command("time", { args, cwd }).output();
    if (!success) throw new Error(new TextDecoder().decode(stdout) + new TextDecoder().decode(stderr));
    samples.push(new TextDecoder().decode(stderr).trim().split(" ").map(Number));
  }
  Deno.removeSync(cwd, { recursive: true });
  return [0, 1].map((column) => samples.map((sample) => sample[column]).sort((a, b) => a - b)[ROUNDS >> 1]);
}

for (const [name, size] of Object.entries(SIZES)) {
  const count = size[name as keyof Size];
  if (count === undefined) throw new Error(`the size "${name}" has no count of its own`);
  const small = await measure(size);
  const large = await measure({ ...size, [name]: count * 10 });
  const [time, memory] = large.map((value, column) => (value / small[column]).toFixed(2));
  console.log(`${count} → ${count * 10} ${name}: ${time} times the time, ${memory} times the memory`);
}
