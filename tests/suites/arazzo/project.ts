/** A small API and an Arazzo document around the steps that a test cares about. */
import { instantClock } from "../../../lib/core/clock.ts";
import { Run } from "../../../lib/run/run.ts";
import { loadDescription, runWorkflow, Sources, validateDocument } from "../../../lib/suites/arazzo/mod.ts";
import { Folder, serve } from "../../support/mod.ts";

const PATHS = {
  "/a": { get: { operationId: "a" } },
  "/b": { get: { operationId: "b" } },
  "/c": { get: { operationId: "c" } },
  "/items": { post: { operationId: "create" } },
  "/items/{id}": { get: { operationId: "read" } },
};

export function api(url, paths = PATHS, more = {}) {
  return { openapi: "3.1.0", info: { title: "API", version: "1" }, servers: [{ url }], paths, ...more };
}

/** `workflows` maps each id to its steps, or to the whole workflow. */
export function document(workflows, more = {}) {
  return {
    arazzo: "1.1.0",
    info: { title: "Flows", version: "1" },
    sourceDescriptions: [{ name: "api", url: "api.yaml", type: "openapi" }],
    workflows: Object.entries(workflows).map(([workflowId, w]) => ({
      workflowId,
      ...Array.isArray(w) ? { steps: w } : w,
    })),
    ...more,
  };
}

export const when = (...conditions) => conditions.map((condition) => ({ condition }));

/** A step that calls the operation of its own name, unless told otherwise, and expects 200. */
export function step(stepId, more = {}) {
  const target = more.workflowId || more.operationPath ? {} : { operationId: stepId };
  return { stepId, ...target, successCriteria: when("$statusCode == 200"), ...more };
}

export function project(url, workflows, { paths, top, files } = {}) {
  return new Folder({ "api.yaml": api(url, paths), "flow.arazzo.yaml": document(workflows, top), ...files });
}

/** Runs the workflow `main` in this process, with a clock that never waits. */
export async function execute(workflows, { handler, inputs = {}, options, run, sources, ...layout } = {}) {
  await using server = serve(handler);
  using folder = project(server.url, workflows, layout);
  const clock = instantClock(0);
  const records = [];
  const listeners = [(event) => event.type === "step-end" && records.push(event.step)];
  const description = await loadDescription(folder.at("flow.arazzo.yaml"));
  const settings = { keepAttempts: true, ...options };
  const ran = await runWorkflow(
    new Run({ clock, listeners, ...run }),
    description,
    "main",
    inputs,
    settings,
    new Sources(sources),
  );
  const { outcome, error, errorCode: code } = ran.report.result;
  const outputs = JSON.parse(JSON.stringify(ran.outputs));
  return {
    ran,
    outcome,
    error,
    code,
    outputs,
    records,
    waited: clock.now(),
    calls: server.calls,
    requests: server.requests,
  };
}

export async function problemsOf(workflows, layout) {
  using folder = project("http://127.0.0.1:1", workflows, layout);
  return (await validateDocument(folder.at("flow.arazzo.yaml"))).problems;
}
