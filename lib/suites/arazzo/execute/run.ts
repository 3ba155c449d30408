/** Runs one workflow of a document as one `Run`. */
import { Problem, throwErrors } from "../../../core/diagnostic.ts";
import { formatDuration } from "../../../core/duration.ts";
import { type JsonObject, mapStrings } from "../../../core/json.ts";
import { resolve } from "../../../core/path.ts";
import { diagnosticsText } from "../../../core/place.ts";
import { Secrets } from "../../../core/secrets.ts";
import type { RunDescription, Verdict } from "../../../run/outcome.ts";
import type { Run, RunReport } from "../../../run/run.ts";
import { Body } from "../../../transport/body.ts";
import type { Response } from "../../../transport/message.ts";
import { type Description, type Workflow, workflowIn } from "../document/model.ts";
import { asErrors } from "../document/read.ts";
import { Originals } from "../expression/originals.ts";
import { Links, NO_SERVER } from "../link/link.ts";
import { Sources } from "../link/sources.ts";
import { runtimeCode } from "./codes.ts";
import type { Attempt, Deadline, Execution, ExecutionOptions } from "./context.ts";
import { credentialOutputs } from "./credentials.ts";
import { TransportWarnings } from "./warnings.ts";
import { callWorkflow } from "./workflow.ts";

export interface WorkflowRun {
  /** Redacted. Its `result.errorCode` is arazzo-cli's. */
  report: RunReport;
  /** What the workflow declares, hiding only the credentials that it was given. */
  outputs: JsonObject;
  /** Set when a source or an operation could not be found, so that nothing was sent. */
  refusal?: Problem;
  /** `inputs`, `attempts` and `execution` are not redacted. The code in `record/` redacts them. */
  inputs: JsonObject;
  attempts: Attempt[];
  execution: Execution;
  startedAt: number;
}

const DEFAULT_EXECUTION_MS = 5 * 60_000;

function pretendResponse(): Response {
  return { status: 200, headers: { "Content-Type": "application/json" }, body: new Body("{}") };
}

function newExecution(run: Run, options: ExecutionOptions): Execution {
  return {
    run,
    options,
    originals: options.originals ?? new Originals(),
    workflowStates: new Map(),
    completed: new Set(),
    visits: new Map(),
    warnings: new Set(),
    transportWarnings: new TransportWarnings(options.answer ? [] : options.insecureHosts),
    fallbacks: new Map(),
  };
}

/** Throws what rules the run out, and shows the other problems as warnings. */
async function linked(workflow: Workflow, sources: Sources, { run, options, warnings }: Execution): Promise<Links> {
  const links = await Links.of([workflow], sources);
  const serverless = links.problems.filter(({ code }) => code === NO_SERVER);
  const others = links.problems.filter(({ code }) => code !== NO_SERVER);
  // A dry run and a replay send nothing, so they need no server.
  const isOffline = options.answer !== undefined;
  const serverErrors = isOffline ? [] : asErrors(serverless);
  const otherErrors = options.strict ? asErrors(others) : others;
  throwErrors([...otherErrors, ...serverErrors]);
  for (const found of others) {
    run.warn(found);
    warnings.add(diagnosticsText([found]));
  }
  return links;
}

function deadlineOf({ run, options }: Execution): Deadline {
  const timeoutMs = options.executionTimeoutMs ?? DEFAULT_EXECUTION_MS;
  const message = `the workflow did not end within ${formatDuration(timeoutMs)}; raise it with --execution-timeout`;
  // Time spent paused in a debugger is not the workflow's.
  const at = run.debugger ? Infinity : run.clock.now() + timeoutMs;
  return { at, failure: { code: "execution-timeout", message, unanswered: true } };
}

/** A pipeline may want a token that the workflow fetched, but has no use for one that it supplied. */
function withoutGivenSecrets(outputs: JsonObject, given: JsonObject[], run: Run): JsonObject {
  const secrets = new Secrets();
  mapStrings(given, (text) => {
    // As a header, `Bearer abc` registers both itself and `abc`.
    if (run.secrets.occurIn(text)) secrets.addHeaders({ Authorization: text });
    return text;
  });
  return mapStrings(outputs, (text) => secrets.hide(text)) as JsonObject;
}

/** How many steps will run, where that is known beforehand. */
function plannedSteps(workflow: Workflow | undefined, options: ExecutionOptions): number | undefined {
  if (!workflow || options.step || workflow.dependsOn.length > 0) return undefined;
  const branches = workflow.steps.some((step) => step.subWorkflow || step.onSuccess.length + step.onFailure.length > 0);
  return branches ? undefined : workflow.steps.length;
}

function describeRun(
  description: Description,
  id: string,
  options: ExecutionOptions,
  sources: Sources,
): RunDescription {
  const { servers, provided = [] } = sources.options;
  return {
    language: "arazzo",
    planName: id,
    file: description.source.path,
    plannedSteps: plannedSteps(description.workflows.get(id), options),
    oasValidation: options.oasValidate ? "strict" : undefined,
    invocation: {
      step: options.step,
      parallel: options.parallel,
      headers: options.headers,
      servers,
      noDeps: options.noDeps || undefined,
      provided: provided.length > 0 ? provided.map((path) => resolve(path)) : undefined,
    },
  };
}

/** Never throws for a fault in the document or the API: the result tells of it. */
export async function runWorkflow(
  run: Run,
  description: Description,
  workflowId: string,
  inputs: JsonObject,
  givenOptions: ExecutionOptions = {},
  sources: Sources = new Sources(),
): Promise<WorkflowRun> {
  const options = givenOptions.dryRun ? { ...givenOptions, answer: pretendResponse, keepAttempts: true } : givenOptions;
  const execution = newExecution(run, options);
  run.redactor.learn(inputs);
  run.secrets.addHeaders(options.headers ?? {});
  for (const url of Object.values(sources.options.servers ?? {})) run.secrets.addUrl(url);
  const startedAt = run.clock.now();
  const attempts: Attempt[] = [];
  let outputs: JsonObject = {};
  let refusal: Problem | undefined;

  async function work(): Promise<Verdict> {
    let links: Links | undefined;
    try {
      const workflow = workflowIn(description, workflowId);
      links = await linked(workflow, sources, execution);
      const site = {
        execution,
        links,
        credentialOutputs: credentialOutputs(links, run.redactor),
        idPrefix: "",
        deadline: deadlineOf(execution),
        log: attempts,
      };
      const { shownOutputs = {}, failure } = await callWorkflow(workflow, inputs, site);
      if (failure) {
        const outcome = failure.unanswered ? "error" : "failed";
        return { outcome, error: failure.message, errorCode: runtimeCode(failure.code) };
      }
      options.finalCheck?.();
      outputs = withoutGivenSecrets(shownOutputs, [inputs, options.headers ?? {}], run);
      return { outcome: "passed", outputs: shownOutputs };
    } catch (thrown) {
      if (run.signal.aborted) return { outcome: "aborted", errorCode: runtimeCode("interrupted") };
      if (!(thrown instanceof Problem)) throw thrown;
      if (!links) refusal = thrown;
      return { outcome: "error", error: thrown.message, errorCode: runtimeCode(thrown.code) };
    }
  }

  const report = await run.perform(describeRun(description, workflowId, options, sources), async () => {
    const verdict = await work();
    return { ...verdict, inputs: refusal ? undefined : inputs };
  });
  return { report, outputs, refusal, inputs, attempts, execution, startedAt };
}
