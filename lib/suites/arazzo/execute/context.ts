/** What one execution of a workflow is given, and the state that its steps share. */
import { type Span, warning } from "../../../core/diagnostic.ts";
import type { JsonObject } from "../../../core/json.ts";
import type { PausePoint } from "../../../run/pause.ts";
import type { Run } from "../../../run/run.ts";
import type { Step as RunStep } from "../../../run/step.ts";
import type { HeaderMap, Request, Response, SendOptions } from "../../../transport/message.ts";
import type { Action, Description, Step, Workflow } from "../document/model.ts";
import type { Criterion, Judgement } from "../expression/criterion.ts";
import type { Originals } from "../expression/originals.ts";
import type { Exchange, Scope } from "../expression/scope.ts";
import type { Links } from "../link/link.ts";
import type { TransportWarnings } from "./warnings.ts";

export interface ExecutionOptions {
  /** For every request, under a step's own. */
  headers?: HeaderMap;
  /** Run only this step, after those that it needs. */
  step?: string;
  noDeps?: boolean;
  parallel?: boolean;
  dryRun?: boolean;
  /** Refuse what linking only warns of, such as a loose spelling. */
  strict?: boolean;
  /** Refuse any input that breaks the schema, and not only a required one that is missing. */
  strictInputs?: boolean;
  /** What to do about any expression that has no value, even where that does no harm. Default: `off`. */
  expressionDiagnostics?: "off" | "warn" | "error";
  /** Fail a step whose exchange breaks its OpenAPI description. */
  oasValidate?: boolean;
  /** Default: 5 minutes. */
  executionTimeoutMs?: number;
  /** Over arazzo-cli's defaults: 30 s, 10 MiB, 10 redirects, none from https to http. */
  transport?: SendOptions;
  /** `HOST` or `HOST:PORT` entries whose certificates are not checked; `*` is every host. */
  insecureHosts?: readonly string[];
  /** Requests a second, to any host; 0 for no limit. Default: 10, and no limit for loopback. */
  rate?: number;
  /** Keep every attempt with its bodies, for a trace, an export or a dry run. */
  keepAttempts?: boolean;
  /** The inputs are meant for several workflows, so one that this workflow does not declare is no mistake. */
  sharedInputs?: boolean;
  /** The bytes behind the inputs that were read from files. */
  originals?: Originals;
  /** Called once the workflow has passed. A `Problem` that it throws fails the run. */
  finalCheck?(): void;
  /** Stands in for the network. */
  answer?(request: Request, workflowId: string, stepId: string): Response | Promise<Response>;
}

/** Why a step or a workflow did not pass. `code` is a diagnostic's; see `runtimeCode`. */
export interface Failure {
  code: string;
  message: string;
  /** The API did not answer, so the outcome is `error` rather than `failed`. */
  unanswered?: boolean;
}

/** One try of one step, with raw values. */
export interface Attempt {
  workflow: Workflow;
  step: Step;
  /** From 1. */
  number: number;
  durationMs: number;
  request?: Request;
  response?: Response;
  judgements: (Judgement & { criterion: Criterion })[];
  warnings: string[];
  /** With null for each that has no value. */
  outputs?: JsonObject;
  failure?: Failure;
  /** What was done next. */
  action?: Action;
  /** Nothing follows it in its workflow. */
  isLast?: boolean;
}

/** What all the workflows of one run share. */
export interface Execution {
  run: Run;
  options: ExecutionOptions;
  originals: Originals;
  /** For each document, what `$workflows` reads. */
  workflowStates: Map<Description, Scope["workflows"]>;
  /** The workflows and steps that have passed. */
  completed: Set<Workflow | Step>;
  /** How often each record's id has been used. */
  visits: Map<string, number>;
  warnings: Set<string>;
  transportWarnings: TransportWarnings;
  /** Why a workflow ran in sequence in spite of `parallel`. */
  fallbacks: Map<Workflow, { workflowId: string; stepId?: string; reason: string; message: string }>;
}

/** Shows a warning about the run as a whole, once. */
export function warnOnce({ warnings, run }: Execution, code: string, message: string): void {
  if (!warnings.has(message)) run.warn(warning(code, message));
  warnings.add(message);
}

/** When time runs out, and what is reported then. */
export interface Deadline {
  at: number;
  failure: Failure;
}

export interface WorkflowResult {
  /** Those that have a value. */
  outputs: JsonObject;
  /** All that are declared, with null for each that has no value. */
  shownOutputs?: JsonObject;
  failure?: Failure;
  /** The last one made. */
  exchange?: Exchange;
}

/** Where a workflow is called from, and what the call takes over from there. */
export interface CallSite {
  execution: Execution;
  links: Links;
  /** For each step, the outputs that will be sent as credentials. */
  credentialOutputs: Map<Step, string[]>;
  /** Absent for the workflow that the user asked for. */
  caller?: WorkflowCall;
  /** The id of the record of the step that makes the call. */
  parentStepId?: string;
  /** Goes before a step's id in its record. */
  idPrefix: string;
  deadline: Deadline;
  /** Where attempts go, in the order of the trace. */
  log: Attempt[];
}

/** One call of a workflow. */
export interface WorkflowCall extends CallSite {
  workflow: Workflow;
  /** 0 for the workflow that the user asked for. */
  depth: number;
  scope: Scope;
  /** The inputs that the workflow's schema lists. */
  declaredInputs: string[];
  /** Counts towards the limit on steps. It is an object so that parallel steps share it. */
  tries: { count: number };
  /** Calls another workflow from this one. */
  callWorkflow(workflow: Workflow, inputs: JsonObject, changes: Partial<CallSite>): Promise<WorkflowResult>;
  /** For a debugger: what this call is at. */
  position?: { stepId: string; span?: Span; scope: Scope };
}

/** Offers a debugger the chance to stop. Without a debugger there is no such function. */
export type Pause = (kind: PausePoint["kind"], span?: Span) => Promise<void>;

/** An attempt under way, with all that it works with. */
export interface AttemptContext {
  call: WorkflowCall;
  attempt: Attempt;
  /** The step as the run records it, which all its attempts share. */
  runStep: RunStep;
  scope: Scope;
  pause?: Pause;
}
