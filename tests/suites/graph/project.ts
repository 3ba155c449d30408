// Writes a small AAT project from a compact description, and runs it.
import assert from "node:assert/strict";
import { instantClock } from "../../../lib/core/clock.ts";
import { parseJson } from "../../../lib/core/json.ts";
import { prepareFuzzing } from "../../../lib/explore/fuzz/mod.ts";
import { Run } from "../../../lib/run/run.ts";
import { Workspace } from "../../../lib/suites/graph/workspace.ts";
import { Folder } from "../../support/mod.ts";

function named(entries = {}) {
  return Object.entries(entries).map(([name, one]) => ({
    name,
    type: "string",
    ...typeof one === "string" ? { type: one } : one,
  }));
}

/**
 * A node is `{call: "POST /path", inputs: {name: type or input}, outputs: {name: type or output}, …}`. An output is
 * extracted from the path of its own name unless it has `rule`. `headers`, `body`, `form`, `multipart` and `transform`
 * go to the template, and any other key to the node.
 */
function projectFiles(url, { nodes, graph, env, plans = {}, manifest, files }) {
  const graphNodes = {};
  const templates = {};
  for (
    const [name, { call, headers, body, form, multipart, transform, inputs, outputs, ...node }] of Object.entries(nodes)
  ) {
    const [method, path] = call.split(/ (.*)/s);
    const extracted = named(outputs).filter(({ rule, fromInput }) => rule !== false && !fromInput);
    const extract = Object.fromEntries(extracted.map(({ name, rule }) => [name, rule ?? name]));
    graphNodes[name] = {
      adapter: name,
      inputs: named(inputs),
      outputs: named(outputs).map(({ rule: _, ...rest }) => rest),
      ...node,
    };
    templates[`templates/${name}.yaml`] = {
      adapter: name,
      request: { method, path, headers, body, form, multipart },
      response: { extract, transform },
    };
  }
  const planFile = (plan) => (Array.isArray(plan) ? { execution: { steps: plan } } : plan);
  return {
    "aat-project.yaml": {
      graph: "graph.yaml",
      templates: "templates",
      environment: "env.yaml",
      plans: "plans",
      layers: "layers",
      archives: "runs",
      ...manifest,
    },
    "graph.yaml": { version: "1.0.0", nodes: graphNodes, ...graph },
    "env.yaml": { environment: "test", apiBaseUrl: url, ...env },
    ...templates,
    ...Object.fromEntries(Object.entries(plans).map(([name, plan]) => [`plans/${name}.yaml`, planFile(plan)])),
    ...files,
  };
}

export class Project extends Folder {
  constructor(server, description) {
    super(projectFiles(server.url ?? server, description));
  }

  /** Runs the command, and checks its exit code. */
  async expect(code, args, options) {
    const result = await this.aat(args, options);
    assert.equal(result.code, code, result.output);
    return result;
  }

  /** Runs one plan, and gives the result with its archive. */
  async runPlan(code, args, options) {
    const result = await this.expect(code, `run plan ${args}`, options);
    return Object.assign(result, {
      archive: JSON.parse(this.read(/Archive: (.*)/.exec(result.output)?.[1] ?? result.json.archive_path)),
    });
  }

  /** Runs every plan in one command, and gives each one's outcome, error and archive by name. */
  async runAll(args = "", options) {
    const { json, output } = await this.aat(`run batch --json ${args}`, options);
    assert.ok(json.runs.length > 0, output);
    const entry = (run) => [run.plan_name, { ...run, ...run.archive_path && parseJson(this.read(run.archive_path)) }];
    return Object.fromEntries(json.runs.map(entry));
  }

  /** Runs a plan in this process on a clock that never waits. Gives its steps, and how long it would have slept. */
  async runInstantly(name, settings = {}, time = Date.now()) {
    const clock = instantClock(time);
    const steps = [];
    const sleeps = [];
    const sleep = (ms, signal) => (sleeps.push(ms), clock.sleep(ms, signal));
    const listeners = [(event) => event.type === "step-end" && steps.push(event.step)];
    const workspace = new Workspace({ manifest: this.path, autoOverlay: false, ...settings }, { prepareFuzzing });
    const { report } = await workspace.run(
      workspace.loadPlan(name),
      () => new Run({ clock: { now: clock.now, sleep }, listeners }),
    );
    return { ...report, steps, sleeps };
  }
}

/** Checks that each named run of `runAll` ended as said: `passed`, or a pattern of its error. */
export function assertOutcomes(runs, expected) {
  for (const [name, want] of Object.entries(expected)) {
    const said = [
      runs[name].error,
      ...runs[name].steps?.flatMap((step) =>
        step.validation?.results.filter((one) => !one.passed).map((one) => one.message) ?? []
      ) ?? [],
    ].join("\n");
    if (want === "passed") assert.equal(runs[name].outcome, "passed", `${name}: ${said}`);
    else {
      assert.notEqual(runs[name].outcome, "passed", name);
      assert.match(said, want, `${name}: ${said}`);
    }
  }
}

/** A store of items for plans to create, read and delete. `items` shows what is left. */
export function itemStore() {
  const items = new Map();
  let next = 1;
  const handler = ({ method, path, json }) => {
    const id = path.split("/")[2];
    if (method === "POST") {
      return Response.json(items.set(`i${next}`, { id: `i${next}`, ...json }).get(`i${next++}`), { status: 201 });
    }
    if (!items.has(id)) return Response.json({ error: { code: "NOT_FOUND" } }, { status: 404 });
    return method === "DELETE" ? (items.delete(id), new Response(null, { status: 204 })) : items.get(id);
  };
  return Object.assign(handler, { items });
}

const ID = { id: { default: { from: "create.id" } } };

export const ITEM_NODES = {
  create: {
    call: "POST /items",
    body: '{"name": "{{name}}"}',
    headers: { "Content-Type": "application/json" },
    inputs: { name: { default: "lamp" } },
    outputs: { id: "string", name: "string" },
    cleanup: "remove",
  },
  read: { call: "GET /items/{{id}}", inputs: ID, outputs: { name: "string" } },
  remove: { call: "DELETE /items/{{id}}", inputs: ID },
};
