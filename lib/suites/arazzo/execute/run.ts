/** Runs one workflow of a document as one `Run`. */
import { type Diagnostic, Problem, problem, throwErrors } from "../../../core/diagnostic.ts";
import { formatDuration } from "../../../core/duration.ts";
import { type JsonObject, mapStrings } from "../../../core/json.ts";
import { resolve } from "../../../core/path.ts";
import { Secrets } from "../../../core/secrets.ts";
import { suggestion } from "../../../core/suggest.ts";
import type { Verdict } from "../../../run/outcome.ts";
import type { Run, RunReport } from "../../../run/run.ts";
import { Body } from "../../../transport/body.ts";
import type { Description, Workflow } from "../document/model.ts";
import { link } from "../link/link.ts";
import { Sources } from "../link/sources.ts";
import { type Attempt, type Execution, type ExecutionOptions, runtimeCode } from "./context.ts";
import { callWorkflow } from "./workflow.ts";

export interface WorkflowRun {
  /** Redacted. Its `result.errorCode` is arazzo-cli's. */
  report: RunReport;
  /** What the workflow declares, hiding only the credentials that it was given. */
  outputs: JsonObject;
  /** Set when a source or an operation could not be found, so that nothing was sent. */
  refusal?: Problem;
  /** Raw, like the two after it: `record/` makes what may be shown of them. */
  inputs: JsonObject;
  attempts: Attempt[];
  execution: Execution;
  startedAt: number;
}

export function workflowIn({ workflows }: Description, id: string): Workflow {
  const workflow = workflows.get(id);
  if (workflow) return workflow;
  throw problem("workflow-not-found", `workflow "${id}" not found${suggestion(id, workflows.keys(), "workflows")}`);
}

const pretend = () => ({ status: 200, headers: { "Content-Type": "application/json" }, body: new Body("{}") });

/** Each host's "unused" warning is withdrawn when a request goes to it. */
function insecureWarnings(hosts: readonly string[]): Execution["transportWarnings"] {
  const warnings: Execution["transportWarnings"] = new Map();
  if (hosts.includes("*")) {
    return warnings.set("all", { kind: "insecureAllHosts", message: "no certificate is checked" });
  }
  for (const host of hosts) {
    const about = { hosts: [host], message: `the certificate of ${host} is not checked` };
    warnings.set(`active ${host}`, { kind: "insecureHostsActive", ...about });
    warnings.set(`unused ${host}`, {
      kind: "unusedInsecureHosts",
      ...about,
      message: `no https request went to ${host}`,
    });
  }
  return warnings;
}

/** A pipeline may want a token that the workflow fetched, but has no use for one that it supplied. */
function withoutGiven(outputs: JsonObject, given: JsonObject[], run: Run): JsonObject {
  const secrets = new Secrets();
  mapStrings(given, (text) => {
    if (run.secrets.hide(text) !== text) secrets.addHeaders({ Authorization: text });
    return text;
  });
  return mapStrings(outputs, (text) => secrets.hide(text)) as JsonObject;
}

const DEFAULT_EXECUTION_MS = 5 * 60_000;

/** Never throws for a fault in the document or the API: the result tells of it. */
export async function runWorkflow(
  run: Run,
  description: Description,
  workflowId: string,
  inputs: JsonObject,
  options: ExecutionOptions = {},
  sources: Sources = new Sources(),
): Promise<WorkflowRun> {
  if (options.dryRun) options = { ...options, answer: pretend, keepAttempts: true };
  const execution: Execution = {
    run,
    options,
    workflows: new Map(),
    completed: new Set(),
    visits: new Map(),
    warnings: new Set(),
    transportWarnings: insecureWarnings(options.answer ? [] : options.insecureHosts ?? []),
    fallbacks: new Map(),
  };
  run.redactor.learn(inputs);
  run.secrets.addHeaders(options.headers ?? {});
  for (const url of Object.values(sources.options.servers ?? {})) run.secrets.addUrl(url);
  const result = { outputs: {}, inputs, attempts: [], execution, startedAt: run.clock.now() } as Omit<
    WorkflowRun,
    "report"
  >;

  async function linked(): Promise<Workflow> {
    try {
      const workflow = workflowIn(description, workflowId);
      const needed = (found: Diagnostic) => found.code === "no-server" && !options.answer;
      throwErrors(
        (await link([workflow], sources)).map((found) => needed(found) ? { ...found, severity: "error" } : found),
      );
      return workflow;
    } catch (thrown) {
      if (thrown instanceof Problem) result.refusal = thrown;
      throw thrown;
    }
  }

  async function work(): Promise<Verdict> {
    const timeoutMs = options.executionTimeoutMs ?? DEFAULT_EXECUTION_MS;
    const message = `the workflow did not end within ${formatDuration(timeoutMs)}; raise it with --execution-timeout`;
    // Time spent paused in a debugger is not the workflow's.
    const at = run.debugger ? Infinity : run.clock.now() + timeoutMs;
    const deadline = { at, failure: { code: "execution-timeout", message, unanswered: true } };
    try {
      const first = { execution, depth: 0, prefix: "", deadline, log: result.attempts };
      const { outputs, failure } = await callWorkflow(await linked(), inputs, first);
      if (failure) {
        return {
          outcome: failure.unanswered ? "error" : "failed",
          error: failure.message,
          errorCode: runtimeCode(failure.code),
        };
      }
      options.finalCheck?.();
      result.outputs = withoutGiven(outputs, [inputs, options.headers ?? {}], run);
      return { outcome: "passed", outputs };
    } catch (thrown) {
      if (run.signal.aborted) return { outcome: "aborted", errorCode: runtimeCode("interrupted") };
      if (!(thrown instanceof Problem)) throw thrown;
      return { outcome: "error", error: thrown.message, errorCode: runtimeCode(thrown.code) };
    }
  }

  const steps = description.workflows.get(workflowId)?.steps ?? [];
  const straight = !options.step &&
    steps.every((step) => !step.call && step.onSuccess.length + step.onFailure.length === 0);
  const report = await run.perform({
    language: "arazzo",
    planName: workflowId,
    file: description.source.path,
    plannedSteps: straight && !description.workflows.get(workflowId)?.dependsOn.length ? steps.length : undefined,
    oasValidation: options.oasValidate ? "strict" : undefined,
    invocation: {
      step: options.step,
      parallel: options.parallel,
      headers: options.headers,
      servers: sources.options.servers,
      noDeps: options.noDeps || undefined,
      provided: sources.options.provided?.length ? sources.options.provided.map((path) => resolve(path)) : undefined,
    },
  }, async () => ({ ...await work(), inputs: result.refusal ? undefined : inputs }));
  return { ...result, report };
}
