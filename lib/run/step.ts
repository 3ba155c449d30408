/** A step in progress. An interpreter sends through it, fills in its record, and ends it. */
import { clearAlarm, setAlarm } from "../core/alarm.ts";
import { messageOf, Problem, type Span } from "../core/diagnostic.ts";
import type { Json } from "../core/json.ts";
import { placeOf, shortPlaceOf } from "../core/place.ts";
import { REDACTED } from "../core/secrets.ts";
import { mergeHeaders, type Request, type Response, type SendOptions } from "../transport/message.ts";
import { droppedWrite } from "../transport/redirect.ts";
import type { Attempt, Check, Iteration, StepOpening, StepRecord } from "./record.ts";
import type { Run } from "./run.ts";

/** How long a request that creates something may go on after an interrupt. Cut short, it could not be cleaned up. */
const GRACE_MS = 2000;

export interface StepSendOptions extends SendOptions {
  /** The request creates something that cleanup will need the response to remove. */
  creates?: boolean;
}

/** A signal that aborts a little after `interrupt` does. */
function lagging(interrupt: AbortSignal): { signal: AbortSignal; release(): void } {
  const controller = new AbortController();
  const abort = (): void => controller.abort(interrupt.reason);
  const start = (): void => setAlarm(abort, GRACE_MS);
  interrupt.addEventListener("abort", start);
  return {
    signal: controller.signal,
    release: () => (clearAlarm(abort), interrupt.removeEventListener("abort", start)),
  };
}

export class Step {
  /** Raw values. Listeners get a redacted copy when the step ends. */
  readonly record: StepRecord;
  readonly #started = performance.now();
  #exchangeMs = 0;
  /** Why the last request fails the step whatever is checked: it was a write, and got a 301 or 302 unasked. */
  redirectFailure?: string;

  /** `span` is the line to show if the step fails; an interpreter may narrow it. */
  constructor(readonly run: Run, opening: StepOpening, public span: Span | undefined) {
    const startTime = new Date(run.clock.now()).toISOString();
    this.record = { ...opening, passed: true, startTime, durationMs: 0 };
  }

  /** Sends a request and records it. A second call moves the first exchange to `attempts`. */
  async send(request: Request, options: StepSendOptions = {}): Promise<Response> {
    const { record, run } = this;
    if (record.request) (record.attempts ??= []).push(this.#takeAttempt());
    this.redirectFailure = undefined;
    run.secrets.addHeaders(request.headers);
    run.secrets.addUrl(request.url);
    const credential = options.credential && { [options.credential.header]: REDACTED };
    record.request = credential ? { ...request, headers: mergeHeaders(request.headers, credential) } : request;
    const started = performance.now();
    const grace = options.creates && !run.signal.aborted ? lagging(run.signal) : undefined;
    try {
      const context = { ...options, signal: grace?.signal ?? run.signal, secrets: run.secrets, stepId: record.stepId };
      const response = record.response = await run.send(request, context);
      if (options.redirects === undefined) this.redirectFailure = droppedWrite(request, response);
      return response;
    } catch (thrown) {
      this.#noteError(thrown);
      throw thrown;
    } finally {
      grace?.release();
      this.#exchangeMs = Math.round(performance.now() - started);
    }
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
    const value = (this.run.recorded?.(this.record.stepId, kind, generated) as T | undefined) ?? make();
    generated.push({ kind, value });
    return value;
  }

  /** Records a check, and gives back whether it passed. A failed one fails the step. */
  check(check: Check, span?: Span): boolean {
    const validation = this.record.validation ??= { passed: true, results: [] };
    validation.results.push(check);
    if (check.passed) return true;
    if (span) check.source = placeOf(span, (text) => this.run.secrets.hide(text));
    return validation.passed = this.record.passed = false;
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
    if (span) record.source = record.passed ? shortPlaceOf(span) : placeOf(span, (text) => run.secrets.hide(text));
    run.endStep(record);
    return record;
  }

  #noteError(thrown: unknown): void {
    const interrupted = this.run.signal.aborted && !(thrown instanceof Problem);
    this.record.error = interrupted ? "interrupted" : messageOf(thrown);
    this.record.errorCode = interrupted ? "interrupted" : thrown instanceof Problem ? thrown.code : undefined;
  }

  #takeAttempt(): Attempt {
    const { record } = this;
    const { request, response, error, errorCode } = record;
    record.request =
      record.response =
      record.error =
      record.errorCode =
        undefined;
    return { request, response, error, errorCode, durationMs: this.#exchangeMs };
  }
}
