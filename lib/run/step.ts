/** A step in progress. An interpreter sends through it, fills in its record, and ends it. */
import { messageOf, Problem, type Span } from "../core/diagnostic.ts";
import type { Json } from "../core/json.ts";
import { laggingSignal } from "../core/lagging.ts";
import { type Place, placeOf, shortPlaceOf } from "../core/place.ts";
import { REDACTED } from "../core/secrets.ts";
import { isSecretField } from "../core/sensitive/names.ts";
import { mergeHeaders, type Request, type Response, type SendOptions } from "../transport/message.ts";
import { droppedWrite } from "../transport/redirect.ts";
import { contentOf, type StreamMessage } from "../transport/stream/stream.ts";
import { abridgedCheck } from "./abridge.ts";
import type { RunContext } from "./context.ts";
import { failsOnHiddenValue, withoutHiddenViolations } from "./hidden.ts";
import type { Attempt, Check, ContractVerdict, Iteration, MessageRecord, StepOpening, StepRecord } from "./record.ts";
import { sentWithOf, withScheme } from "./sent_with.ts";

/** How long a request that creates something may go on after an interrupt. Cut short, it could not be cleaned up. */
const GRACE_MS = 2000;

export interface StepSendOptions extends SendOptions {
  /** The request creates something that cleanup will need the response to remove. */
  creates?: boolean;
  /** For gRPC, the files that describe the method. */
  protoFiles?: string[];
}

export class Step {
  /** Raw values. Listeners get a redacted copy when the step ends. */
  readonly record: StepRecord;
  /** Aborts on an interrupt, or for a cleanup step when the time for cleanup is up. */
  readonly signal: AbortSignal;
  /** Why the last request fails the step whatever is checked: it was a write, and got a 301 or 302 unasked. */
  redirectFailure?: string;
  readonly #started = performance.now();
  #exchangeMs = 0;
  #credentialOutputs: readonly string[] = [];

  /** `span` is the line to show if the step fails; an interpreter may narrow it. */
  constructor(readonly run: RunContext, opening: StepOpening, public span: Span | undefined) {
    const startTime = new Date(run.clock.now()).toISOString();
    this.record = { ...opening, passed: true, startTime, durationMs: 0 };
    this.signal = opening.phase === "cleanup" ? run.cleanupSignal : run.signal;
  }

  /** Sends a request and records it. A second call moves the first exchange to `attempts`. */
  async send(request: Request, options: StepSendOptions = {}): Promise<Response> {
    const { record, run, signal } = this;
    if (record.request) (record.attempts ??= []).push(this.#takeAttempt());
    this.redirectFailure = undefined;
    run.secrets.addHeaderName(options.credential?.header);
    run.learnFrom(request);
    const header = options.credential?.header;
    const headers = header ? mergeHeaders(request.headers, { [header]: REDACTED }) : request.headers;
    const recorded = { ...request, headers, sentWith: sentWithOf(request, options) };
    record.request = recorded;
    const noteCredential = (value: string): void => {
      if (header) recorded.sentWith = withScheme(recorded.sentWith, header, value);
    };
    const started = performance.now();
    using grace = options.creates && !signal.aborted ? laggingSignal(signal, GRACE_MS, () => signal.reason) : undefined;
    try {
      const { secrets } = run;
      const context = { ...options, signal: grace?.signal ?? signal, secrets, stepId: record.stepId, noteCredential };
      const response = await run.send(request, context);
      record.response = response;
      run.learnFrom(response);
      if (options.redirects === undefined) this.redirectFailure = droppedWrite(request, response);
      return response;
    } catch (thrown) {
      this.#noteError(thrown);
      throw thrown;
    } finally {
      this.#exchangeMs = Math.round(performance.now() - started);
    }
  }

  /** Ends a try, as the next is about to start. `reason` says what was wrong with it, and `category` says so in a word. */
  noteRetry(reason: string, category: string): void {
    const { record } = this;
    (record.attempts ??= []).push({ ...this.#takeAttempt(), reason });
    (record.retriedOn ??= []).push(category);
    record.retryCount = record.retriedOn.length;
  }

  /** Records a message of a stream, and registers the secrets in it. */
  noteMessage(direction: MessageRecord["direction"], message: StreamMessage): void {
    this.run.redactor.learnBody(contentOf(message));
    (this.record.messages ??= []).push({ direction, ...message });
  }

  /** Rejects if the step's signal aborts first. */
  sleep(ms: number): Promise<void> {
    return this.run.clock.sleep(ms, this.signal);
  }

  /** Moves the exchange so far, with its earlier tries, to `iterations`. The last one also stays the step's own. */
  closeIteration(): Iteration {
    const { attempts } = this.record;
    const iteration = { ...this.#takeAttempt(), attempts };
    this.record.attempts = undefined;
    (this.record.iterations ??= []).push(iteration);
    return iteration;
  }

  /** An id, a time or a variable that differs from run to run. A replay gets the recorded one instead. */
  generate<T extends Json>(kind: string, make: () => T): T {
    const generated = this.record.generated ??= [];
    const isOfKind = (one: { kind: string }): boolean => one.kind === kind;
    const recorded = this.#recorded()?.generated?.filter(isOfKind)[generated.filter(isOfKind).length];
    const value = (recorded?.value as T | undefined) ?? make();
    generated.push({ kind, value });
    return value;
  }

  /** Names the outputs that a later step will send as credentials, so that they are hidden from this step on. */
  expectCredentials(outputNames: readonly string[]): void {
    this.#credentialOutputs = outputNames;
  }

  /** Whether a check that failed counts as passed, because this is a replay and the value that it needs is hidden. */
  isExcused(check: Check): boolean {
    const recorded = this.#recorded();
    return recorded !== undefined && failsOnHiddenValue(check, recorded);
  }

  /** Records a check, and gives back whether it passed. A failed one fails the step. */
  check(check: Check, span?: Span): boolean {
    if (!check.passed && this.isExcused(check)) {
      check = { ...check, passed: true, message: "as recorded: the archive hides the value" };
    }
    const validation = this.record.validation ??= { passed: true, results: [] };
    validation.results.push(check);
    if (check.passed) return true;
    // The message quotes both values, and a short one would be known only by the name beside it.
    for (const value of this.run.redactor.byName ? [check.expected, check.actual] : []) {
      if (typeof value === "string" && isSecretField(check.path ?? "", value)) this.run.secrets.add(value);
    }
    if (span) check.source = this.#placeOf(span);
    validation.passed = false;
    this.record.passed = false;
    return false;
  }

  /** Records how the exchange measured against its contract. Whether a violation fails the step is the caller's to say. */
  noteContract(verdict: ContractVerdict | undefined): void {
    const recorded = this.#recorded();
    this.record.oasValidation = verdict && recorded ? withoutHiddenViolations(verdict, recorded) : verdict;
  }

  /** The API answered, but not as the test says. The first reason is kept. */
  fail(reason: string): void {
    this.record.passed = false;
    this.record.failure ??= reason;
  }

  /** The step could not be carried out. */
  error(thrown: unknown): void {
    this.record.passed = false;
    this.#noteError(thrown);
    if (thrown instanceof Problem) this.span = thrown.diagnostics[0].span ?? this.span;
  }

  warn(message: string): void {
    (this.record.warnings ??= []).push(message);
  }

  /** Says what a slow step is doing, such as waiting to retry. */
  progress(message: string): void {
    this.run.progress(message, this.record.stepId);
  }

  /** Hands the record to the listeners. Call it once, whatever happened. */
  end(): StepRecord {
    const { record, span, run } = this;
    if (this.redirectFailure) this.fail(this.redirectFailure);
    const last = record.iterations?.at(-1);
    if (last && !record.request) {
      record.request = last.request;
      record.response = last.response;
    }
    record.durationMs = Math.round(performance.now() - this.#started);
    run.redactor.learn([record.inputs, record.outputs]);
    for (const name of this.#credentialOutputs) run.redactor.learnCredential(record.outputs?.[name]);
    if (record.attempts) record.lastTryMs = this.#exchangeMs;
    const { validation } = record;
    if (validation) validation.results = validation.results.map((check) => abridgedCheck(check, run.redactor));
    if (span) record.source = record.passed ? shortPlaceOf(span) : this.#placeOf(span);
    run.endStep(record);
    return record;
  }

  /** In a replay, this step as it was recorded. */
  #recorded(): StepRecord | undefined {
    return this.run.recordedStep?.(this.record.stepId);
  }

  #placeOf(span: Span): Place {
    return placeOf(span, (text) => this.run.secrets.hide(text));
  }

  #noteError(thrown: unknown): void {
    if (thrown instanceof Problem || !this.signal.aborted) {
      this.record.error = messageOf(thrown);
      this.record.errorCode = thrown instanceof Problem ? thrown.code : undefined;
    } else {
      this.record.error = "interrupted";
      this.record.errorCode = "interrupted";
    }
  }

  #takeAttempt(): Attempt {
    const { request, response, error, errorCode } = this.record;
    Object.assign(this.record, { request: undefined, response: undefined, error: undefined, errorCode: undefined });
    return { request, response, error, errorCode, durationMs: this.#exchangeMs };
  }
}
