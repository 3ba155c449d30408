/**
 * Run AAT plans and Arazzo workflows from a program. This file is the whole public API.
 *
 * ```ts
 * const { passed, error, outputs } = await loadPlan("plans/checkout.yaml").run();
 * ```
 * @module
 */
import { collecting, type Diagnostic, Problem } from "./core/diagnostic.ts";
import { Json, JsonObject } from "./core/json.ts";
import { diagnosticsText, Notice, noticeOf } from "./core/place.ts";
import { compileXPath, parseXml, stringValue } from "./query/xpath/mod.ts";
import { RunEvent } from "./run/events.ts";
import { Outcome } from "./run/outcome.ts";
import { openPlan, openWorkflow, type Runnable } from "./serve/runnable.ts";
import { locateManifest, noManifest } from "./suites/graph/project/mod.ts";

export { Problem } from "./core/diagnostic.ts";
export { ExactNumber, parseJson } from "./core/json.ts";
export { gjson } from "./query/gjson/mod.ts";
export { jsonPath } from "./query/jsonpath/mod.ts";
export type { Json, JsonObject, Notice, Outcome, RunEvent };

export interface PlanOptions {
  /** A manifest or its folder. Default: the nearest above the plan's path, else above the working directory. */
  manifest?: string;
  env?: string;
  vars?: Record<string, string>;
  layers?: string[];
  overlay?: string;
}

export interface WorkflowOptions {
  inputs?: JsonObject;
  /** A base URL for each source, by its name. */
  servers?: Record<string, string>;
  headers?: Record<string, string>;
  /** Fetch sources whose URL is http or https. */
  allowRemote?: boolean;
}

export interface RunOptions {
  /** Stops the run. It still cleans up, and then ends as `aborted`. */
  signal?: AbortSignal;
  seed?: number;
  /** Keep the run's archive, and its cleanup journal, under this folder. Default: nothing is written. */
  archives?: string;
}

export interface Result {
  passed: boolean;
  outcome: Outcome;
  error?: string;
  /** A plan's outputs by step id, or a workflow's declared outputs. They are not redacted. */
  outputs: JsonObject;
  /** The run's folder, if it was kept. */
  archive?: string;
}

/** Await it for the result. `events` has every event from the start, redacted, and ends when the run does. */
export type Execution = Promise<Result> & { events: AsyncIterable<RunEvent> };

/** A plan or a workflow that has loaded. It can be run many times, also at once. */
export interface Test {
  readonly name: string;
  readonly warnings: readonly Notice[];
  /** A failed test is a result. It rejects only if the run could not start, or its archive could not be written. */
  run(options?: RunOptions): Execution;
}

function start(runnable: Runnable, { signal, seed, archives }: RunOptions): Execution {
  let queue: ReadableStreamDefaultController<RunEvent> | undefined;
  const events = new ReadableStream<RunEvent>({
    start: (opened) => void (queue = opened),
    cancel: () => (queue = undefined),
  });
  const result = runnable.run({ signal, seed, listeners: [(event) => queue?.enqueue(event)] }, archives)
    .then(({ report: { result: { outcome, error }, directory: archive, faults }, outputs }): Result => {
      if (faults.length > 0) throw faults[0];
      return { passed: outcome === "passed", outcome, error, outputs, archive };
    }, placed);
  // The result is awaited only after the events, so a rejection must not count as unhandled before then.
  result.catch(() => {}).finally(() => queue?.close());
  return Object.assign(result, { events });
}

/** An uncaught error shows only its message, so that must name the file and the line. */
function placed(thrown: unknown): never {
  if (thrown instanceof Problem) thrown.stack = `Problem: ${thrown.message = diagnosticsText(thrown.diagnostics)}`;
  throw thrown;
}

function testOf(runnable: Runnable): Test {
  return {
    name: runnable.name,
    warnings: runnable.warnings.map(noticeOf),
    run: (options = {}) => start(runnable, options),
  };
}

/** Loads a plan or a recipe, by its path or its name. Throws a {@link Problem} with all that is wrong. */
export function loadPlan(plan: string, { manifest, env, vars, layers, overlay }: PlanOptions = {}): Test {
  try {
    return testOf(openPlan(plan, { manifest, env, vars, layers, overlay, autoOverlay: false }));
  } catch (thrown) {
    placed(thrown);
  }
}

/** Loads a workflow of an Arazzo document. Rejects with a {@link Problem} with all that is wrong. */
export function loadWorkflow(path: string, workflowId: string, options: WorkflowOptions = {}): Promise<Test> {
  const { inputs, servers, headers, allowRemote } = options;
  return import("./suites/arazzo/mod.ts").then(({ loadDescription }) => loadDescription(path))
    .then((description) => openWorkflow(description, workflowId, { inputs, servers, headers, allowRemote }))
    .then(testOf, placed);
}

/** The errors and warnings that `aat validate` would print for a project. */
export async function validateProject(manifest?: string, vars: Record<string, string> = {}): Promise<Notice[]> {
  const found: Diagnostic[] = [];
  const path = collecting(found, () => locateManifest(manifest) ?? placed(noManifest()));
  const sections = path ? await (await import("./suites/graph/check/mod.ts")).validateProject(path, vars) : [];
  return [...found, ...sections.flatMap(({ diagnostics }) => diagnostics)].map(noticeOf);
}

/** The errors and warnings that `aat arazzo validate` would print for a document. */
export async function validateDocument(path: string): Promise<Notice[]> {
  return (await (await import("./suites/arazzo/mod.ts")).validateDocument(path)).problems.map(noticeOf);
}

/** The value of an XPath 1.0 expression over XML text. Nodes are given as their text. */
export function xpath(xml: string, expression: string): string[] | string | number | boolean {
  const value = compileXPath(expression)(parseXml(xml));
  return typeof value === "object" ? value.map(stringValue) : value;
}
