/** The record of one step, as events carry it and archives store it. Keys are only ever added. */
import type { Json, JsonObject } from "../core/json.ts";
import type { Place } from "../core/place.ts";
import type { Request, Response } from "../transport/message.ts";
import type { StatusPattern } from "../transport/status.ts";
import type { StreamEnd, StreamMessage } from "../transport/stream/stream.ts";

/**
 * `workflow` is a step that only holds others, which name it as their `parent`. `stream` is one that sends or reads
 * the messages of a stream that an `http` or `grpc` step opened.
 */
export type StepKind = "http" | "grpc" | "stream" | "workflow" | "browser" | "terminal" | "desktop";
export type StepPhase = "setup" | "main" | "verification" | "cleanup";

/** What is known of a step before it runs. */
export interface StepOpening {
  /** Unique in its run. */
  stepId: string;
  /** The operation or action. */
  node: string;
  kind: StepKind;
  phase: StepPhase;
  parent?: string;
  /** It is a part of its parent, which alone counts among the run's steps. */
  isPart?: boolean;
  /** For a cleanup, the step whose resource it releases, or the cleanup before it in a chain. */
  cleanupFor?: string;
  /** For a cleanup: the server said that the resource is gone, even if the step failed for another reason. */
  removed?: boolean;
  description?: string;
}

/** One request with what became of it. */
export interface Exchange {
  request?: Request;
  response?: Response;
  error?: string;
  /** The `TransportFailure`, or the language's own code. */
  errorCode?: string;
}

/** An exchange that got as far as its request. */
export interface SentExchange extends Exchange {
  request: Request;
}

export interface Attempt extends Exchange {
  durationMs: number;
  /** Why another try followed this one. */
  reason?: string;
}

/** One request of a step that polls or pages. */
export interface Iteration extends Attempt {
  attempts?: Attempt[];
  inputs?: JsonObject;
  outputs?: JsonObject;
  untilMet?: boolean;
}

export interface MessageRecord extends StreamMessage {
  direction: "sent" | "received";
}

export interface Check {
  type: string;
  passed: boolean;
  skipped?: boolean;
  /** On failure, what was expected and what came. */
  message: string;
  path?: string;
  expr?: string;
  raw?: boolean;
  expected?: Json;
  actual?: Json;
  /** Kept for a failed check. */
  source?: Place;
}

/** Where an input's value came from. */
export interface Resolution {
  inputName: string;
  source: string;
  layer?: string;
  rawValue?: Json;
  finalValue?: Json;
  fromStep?: string;
  fromOutput?: string;
  fromInput?: string;
  expression?: string;
  constraint?: string;
  constraintOk?: boolean;
  poolRef?: string;
  poolIndex?: number;
  poolSize?: number;
  tried?: Json[];
  error?: string;
}

/** How an element was picked from a list. */
export interface Selection {
  inputName: string;
  sourceNode: string;
  sourceField: string;
  sourceSize: number;
  filterExpr?: string;
  filteredSize?: number;
  strategy: string;
  selectedIndex: number;
  selectionName?: string;
  field?: string;
  sortField?: string;
  sortValue?: Json;
  ties?: number;
  onTie?: string;
}

export interface PayloadVerdict {
  valid: boolean;
  errors?: { path: string; message: string; rule?: string; property?: string }[];
  /** The violations that the project has pinned as departures. They do not count against `valid`. */
  pinned?: { path: string; message: string }[];
  compilationWarnings?: string[];
  skipped?: boolean;
  skipReason?: string;
}

/** How an exchange measured against its OpenAPI operation. */
export interface ContractVerdict {
  operationId: string;
  skipped?: boolean;
  skipReason?: string;
  request?: PayloadVerdict;
  response?: PayloadVerdict;
}

export interface KnownIssue {
  until: string;
  reason: string;
  url?: string;
  /** It kept this step's failure out of the run's outcome. */
  applied?: boolean;
  expired?: boolean;
  /** The step passed, so the entry can go. */
  resolved?: boolean;
}

export interface FuzzCaseRecord {
  id: string;
  /** The step whose request the case varies. */
  target: string;
  mode: string;
  input?: string;
  strategy?: string;
  value?: Json;
  judgedAs?: string;
  specViolations?: string[];
  finding?: string;
  fails?: boolean;
  /** `fresh`, `reused`, `rebuilt` or `shared`. */
  setup?: string;
  /** For a request made while shrinking, the case that it simplifies. It is not counted as a case. */
  shrinks?: string;
}

/** A file in the run's folder. */
export interface Evidence {
  /** Such as `screenshot` or `console`. */
  kind: string;
  /** Relative to the run's folder. */
  path: string;
  mediaType: string;
}

/** An explanation of a failed step. */
export interface Triage {
  classification: string;
  rootCause: string;
  suggestedFix: string;
  evidence: string[];
  by: "rules" | "model";
}

export interface StepRecord extends StepOpening, Exchange {
  passed: boolean;
  /** Not run, and neither passed nor failed; `passed` is true. The text is the reason. */
  skipped?: string;
  startTime: string;
  durationMs: number;
  /** Where the step is written. A failed step also has the line's text. */
  source?: Place;
  /** Why a step that got its answer failed, such as `returned status 409`. With no usable answer, see `error`. */
  failure?: string;
  /** The action that took the run on from this step's failure, which therefore did not end it. */
  handledBy?: string;
  warnings?: string[];
  inputs?: JsonObject;
  resolutions?: Resolution[];
  selections?: Selection[];
  /** Ids, times and variables in the order that they were asked for, so that a replay can repeat them. */
  generated?: { kind: string; value: Json }[];
  /** The tries before the last, oldest first. */
  attempts?: Attempt[];
  /** The time of the last try alone, when there were earlier ones. */
  lastTryMs?: number;
  retryCount?: number;
  retriedOn?: string[];
  errorClassification?: { category: string; detail: string; action: string; retryAttempt: number };
  iterations?: Iteration[];
  repeatStop?: "until" | "exhausted" | "loop" | "max" | "timeout" | "error";
  /** For a `stream` step: the id of the step that opened the stream. */
  via?: string;
  /** What it sent or read, in order. */
  messages?: MessageRecord[];
  /** How the stream ended, if the step read that far. */
  streamEnd?: StreamEnd;
  /** The time ran out while it waited for a message. */
  timedOut?: boolean;
  outputs?: JsonObject;
  displayOutputs?: { label: string; name: string; value: Json }[];
  transformScript?: string;
  validation?: { passed: boolean; results: Check[] };
  oasValidation?: ContractVerdict;
  expectFailure?: { expected: StatusPattern[]; actual: number; actualName?: string; passed: boolean };
  responseBodyError?: {
    rulePath: string;
    rule: string;
    message?: string;
    code?: string;
    category?: string;
    status?: number;
    stale?: boolean;
  };
  knownIssue?: KnownIssue;
  /** Why a cleanup's `when` could not be evaluated; the cleanup ran. */
  whenError?: string;
  fuzz?: FuzzCaseRecord;
  /** For a copy of a step made for fuzzing, the case that it sets up. */
  fuzzSetup?: string;
  evidence?: Evidence[];
  triage?: Triage;
  /** What only one language has, under that language's name. */
  details?: JsonObject;
}

/** Every request of a step, in the order sent. */
export function exchangesOf(step: StepRecord): SentExchange[] {
  const exchanges = (step.iterations ?? [step]).flatMap((last): Exchange[] => [...last.attempts ?? [], last]);
  return exchanges.filter((exchange): exchange is SentExchange => exchange.request !== undefined);
}

/** Every try of a step or of one of its polls, the last included. Nothing if there was only one. */
export function triesOf(last: Iteration & Pick<StepRecord, "lastTryMs">): Attempt[] {
  const { attempts, request, response, error, errorCode, lastTryMs, durationMs } = last;
  return attempts ? [...attempts, { request, response, error, errorCode, durationMs: lastTryMs ?? durationMs }] : [];
}

export function violationsOf(
  step: Pick<StepRecord, "oasValidation">,
): { side: string; path: string; message: string }[] {
  return (["request", "response"] as const).flatMap((side) =>
    (step.oasValidation?.[side]?.errors ?? []).map((violation) => ({ side, ...violation }))
  );
}

/** Why an exchange does not pass its contract: the first violation, or else a check that could not run. */
export function contractFailureOf(step: Pick<StepRecord, "oasValidation">): string | undefined {
  const [first, ...others] = violationsOf(step);
  const more = others.length > 0 ? ` (and ${others.length} more)` : "";
  if (first) return `${first.side} ${first.path}: ${first.message}${more}`;
  const { request, response, skipReason } = step.oasValidation ?? {};
  if (request?.skipped) return `request not validated: ${request.skipReason}`;
  if (response?.skipped) return `response not validated: ${response.skipReason}`;
  return skipReason && `not validated: ${skipReason}`;
}

/** A step that is meant to be refused is meant to send what the contract forbids, so its request's are left out. */
export function unmeantViolationsOf(step: StepRecord): ReturnType<typeof violationsOf> {
  return violationsOf(step).filter(({ side }) => side !== "request" || !step.expectFailure);
}
