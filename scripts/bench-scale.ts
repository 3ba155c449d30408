/**
 * How time and memory grow at ten times the size: `deno run -A scripts/bench-scale.ts dist/aat [WORKLOAD…]`. Needs GNU time.
 */
import { writeOutputs } from "../lib/core/output.ts";
import { resolve } from "../lib/core/path.ts";
import { toYaml } from "../lib/core/yaml/write.ts";
import { median, runToEnd } from "./timing.ts";

/** The files of a project, and the body of each answer. */
interface Job {
  files: Record<string, object>;
  answer(): string;
  contentType?: string;
}

const ROUNDS = 3;

function listOf<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

/** A graph project whose plans are chains of calls, each taking the id of the last item in the answer before. */
function graphJob({ steps = 1, plans = 1, nodes = 1, items = 1 }): Job {
  const id = [{ name: "id", type: "string" }];
  const chain = listOf(steps, (index) => ({
    id: `s${index}`,
    node: "n0",
    values: { id: index > 0 ? { from: `s${index - 1}.id` } : "first" },
    assertions: [{ type: "status", expect: 200 }],
  }));
  const names = listOf(nodes, (index) => `n${index}`);
  const graph = Object.fromEntries(names.map((name) => [name, { adapter: name, inputs: id, outputs: id }]));
  const template = { request: { method: "GET", path: "/{{id}}" }, response: { extract: { id: `${items - 1}.id` } } };
  const body = JSON.stringify(listOf(items, (index) => ({ id: `id-${index}`, text: "x".repeat(170) })));
  return {
    files: {
      "graph.yaml": { version: "1.0.0", nodes: graph },
      ...Object.fromEntries(names.map((name) => [`templates/${name}.yaml`, { adapter: name, ...template }])),
      ...Object.fromEntries(listOf(plans, (index) => [`plans/p${index}.yaml`, { steps: chain }])),
    },
    answer: () => body,
  };
}

/** A project with one plan, which writes its own requests. */
function inlineJob(plan: object, answer: Job["answer"], contentType?: string): Job {
  return { files: { ...graphJob({}).files, "plans/p0.yaml": plan }, answer, contentType };
}

function rowsJob(count: number): Job {
  const each = listOf(count, (index) => ({ name: `row${index}` }));
  return inlineJob({ each, steps: [{ request: "GET /{{row.name}}" }] }, () => "{}");
}

function streamJob(count: number): Job {
  const events = listOf(count, (index) => `data: {"n":${index}}\n\n`).join("");
  const steps = [{ id: "feed", connect: "GET /" }, {
    via: "feed",
    receive: { until: `message.data.n == ${count - 1}` },
  }];
  return inlineJob({ steps }, () => events, "text/event-stream");
}

/** Each answer brings a new secret, which must then be looked for in every step, earlier ones too. */
function secretsJob(count: number): Job {
  const steps = [{ request: "GET /{{item}}", each: listOf(count, (index) => index) }];
  return inlineJob({ steps }, () => JSON.stringify({ access_token: crypto.randomUUID() }));
}

const WORKLOADS: Record<string, { count: number; job(count: number): Job }> = {
  steps: { count: 500, job: (steps) => graphJob({ steps }) },
  plans: { count: 100, job: (plans) => graphJob({ plans, steps: 5 }) },
  items: { count: 40_000, job: (items) => graphJob({ items }) },
  nodes: { count: 500, job: (nodes) => graphJob({ nodes }) },
  rows: { count: 200, job: rowsJob },
  messages: { count: 5000, job: streamJob },
  secrets: { count: 500, job: secretsJob },
};

const [given = "dist/aat", ...chosen] = Deno.args;
const aat = resolve(given);

async function measure({ files, answer, contentType }: Job): Promise<{ seconds: number; kilobytes: number }> {
  const headers = { "content-type": contentType ?? "application/json" };
  const address = { hostname: "127.0.0.1", port: 0, onListen() {} };
  await using server = Deno.serve(address, () => new Response(answer(), { headers }));
  const project = {
    "aat-project.yaml": { graph: "graph.yaml", templates: "templates", environment: "env.yaml", plans: "plans" },
    "env.yaml": { environment: "bench", apiBaseUrl: `http://127.0.0.1:${server.addr.port}` },
    ...files,
  };
  const cwd = Deno.makeTempDirSync();
  const texts = Object.entries(project).map(([name, content]) => [name, toYaml(content)]);
  writeOutputs(cwd, Object.fromEntries(texts), { force: false });
  const seconds: number[] = [];
  const kilobytes: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const printed = await runToEnd(["time", "-f", "%e %M", aat, "run", "batch", "--parallel", "16", "--quiet"], cwd);
    const [elapsed, peak] = printed.trim().split(" ").map(Number);
    seconds.push(elapsed);
    kilobytes.push(peak);
  }
  Deno.removeSync(cwd, { recursive: true });
  return { seconds: median(seconds), kilobytes: median(kilobytes) };
}

for (const [name, { count, job }] of Object.entries(WORKLOADS)) {
  if (chosen.length > 0 && !chosen.includes(name)) continue;
  const small = await measure(job(count));
  const large = await measure(job(count * 10));
  const time = (large.seconds / small.seconds).toFixed(1);
  const memory = (large.kilobytes / small.kilobytes).toFixed(1);
  console.log(`${count} → ${count * 10} ${name}: ${time} times the time, ${memory} times the memory`);
}
