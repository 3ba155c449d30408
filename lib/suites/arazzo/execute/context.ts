/** What one execution of a workflow is given, and the state that its steps share. */
import type { Span } from "../../../core/diagnostic.ts";
import type { JsonObject } from "../../../core/json.ts";
import type { Run } from "../../../run/run.ts";
import type { HeaderMap, Request, Response, SendOptions } from "../../../transport/message.ts";
import type { Action, Description, Step, Workflow } from "../document/model.ts";
import type { Criterion, Verdict } from "../expression/criterion.ts";
import type { Exchange, Scope } from "../expression/scope.ts";

export interface ExecutionOptions {
  /** For every request, under a step's own. */
  headers?: HeaderMap;
  /** Run only this step, after those that it needs. */
  step?: string;
  noDeps?: boolean;
  parallel?: boolean;
  dryRun?: boolean;
  strictInputs?: boolean;
  /** What to do about an expression that has no value. Default: `off`. */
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
  /** Called once the workflow has passed. A `Problem` that it throws fails the run. */
  finalCheck?(): void;
  /** Stands in for the network. */
  answer?(request: Request, workflowId: string, stepId: string): Response;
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
  verdicts: (Verdict & { criterion: Criterion })[];
  warnings: string[];
  outputs?: JsonObject;
  failure?: Failure;
  /** What was done next. */
  action?: Action;
  /** Nothing follows it in its workflow. */
  last?: boolean;
}

export interface TransportWarning {
  kind: string;
  hosts?: string[];
  message: string;
}

export interface Execution {
  run: Run;
  options: ExecutionOptions;
  /** For each document, what `$workflows` reads. */
  workflows: Map<Description, Scope["workflows"]>;
  /** The workflows and steps that have passed. */
  completed: Set<Workflow | Step>;
  /** How often each record's id has been used. */
  visits: Map<string, number>;
  warnings: Set<string>;
  transportWarnings: Map<string, TransportWarning>;
  fallbacks: Map<Workflow, { workflowId: string; stepId?: string; reason: string; message: string }>;
}

/** When time runs out, and what is reported then. */
export interface Deadline {
  at: number;
  failure: Failure;
}

/** One call of a workflow. */
export interface Call {
  execution: Execution;
  workflow: Workflow;
  caller?: Call;
  depth: number;
  /** The id of the record of the step that made this call. */
  parent?: string;
  /** Goes before a step's id in its record. */
  prefix: string;
  deadline: Deadline;
  scope: Scope;
  /** Counts towards the limit on steps. */
  tries: { count: number };
  /** Where attempts go, in the order of the trace. */
  log: Attempt[];
  /** For a debugger: what this call is at. */
  at?: { stepId: string; span?: Span; scope: Scope };
}

export interface Result {
  outputs: JsonObject;
  failure?: Failure;
  /** The last one made. */
  exchange?: Exchange;
}

const CODES: Record<string, string | undefined> = {
  "response-too-large": "RUNTIME_RESPONSE_TOO_LARGE",
  "too-many-redirects": "RUNTIME_REDIRECT_LIMIT_EXCEEDED",
  "redirect-downgrade": "RUNTIME_REDIRECT_DOWNGRADE_REFUSED",
  "bad-response": "RUNTIME_HTTP_RESPONSE_READ",
  "step-timeout": "RUNTIME_EXECUTION_TIMEOUT",
  "interrupted": "RUNTIME_EXECUTION_CANCELLED",
  "remote-source": "RUNTIME_SOURCE_DESCRIPTION_LOAD",
  "no-server": "RUNTIME_SOURCE_DESCRIPTION_PARSE",
  "dangling-ref": "RUNTIME_SOURCE_DESCRIPTION_PARSE",
  "step-missing-dependency": "STEP_MISSING_DEPENDENCY",
  "replay-request-count-mismatch": "REPLAY_REQUEST_COUNT_MISMATCH",
};
const NETWORK = /^(?:unsendable|connection-\w+|dns|tls|timeout|network)$/;

/** arazzo-cli's name for a failure: `retry-limit-exceeded` is `RUNTIME_RETRY_LIMIT_EXCEEDED`. */
export function runtimeCode(code: string): string {
  return CODES[code] ?? `RUNTIME_${NETWORK.test(code) ? "HTTP_REQUEST" : code.toUpperCase().replaceAll("-", "_")}`;
}
