/** One run of one test, in any language: its time, chance, secrets, cancellation, cleanup and events. */
import { clearAlarm, setAlarm } from "../core/alarm.ts";
import { type Clock, localTimestamp, systemClock } from "../core/clock.ts";
import { type Diagnostic, messageOf, Problem, type Span, unforeseen } from "../core/diagnostic.ts";
import type { Json } from "../core/json.ts";
import { limit, overLimit } from "../core/limits.ts";
import { noticeOf } from "../core/place.ts";
import { freshSeed, Random, uniqueText } from "../core/random.ts";
import { Secrets } from "../core/secrets.ts";
import { VERSION } from "../core/version.ts";
import type { Send } from "../transport/message.ts";
import { send } from "../transport/send.ts";
import type { Listener, RunEvent } from "./events.ts";
import { ARCHIVE_VERSION, type CleanupSkip, EXIT_CODES, type Leftover, type RunDescription } from "./outcome.ts";
import type { RunEnding, Verdict } from "./outcome.ts";
import type { Debugger } from "./pause.ts";
import type { StepOpening, StepRecord } from "./record.ts";
import { Redactor } from "./redaction.ts";
import { Step } from "./step.ts";
import { type RunSummary, Tally } from "./summary.ts";

/** The folder of cleanup journals, inside an archive folder. */
export const JOURNALS = ".journals";

export interface RunOptions {
  id?: string;
  /** The run's own folder, for evidence files. */
  directory?: string;
  /** The folder for its cleanup journal. Without one, a killed run cannot be recovered. */
  journals?: string;
  listeners?: readonly Listener[];
  signal?: AbortSignal;
  seed?: number;
  clock?: Clock;
  /** Also hide values by their field's name. */
  redactFields?: boolean;
  /** Lets a run pass that may have left something behind. */
  allowLeftovers?: boolean;
  debugger?: Debugger;
  /** Stands in for the network. */
  send?: Send;
  /** For a replay: the value that a step generated next, after `earlier`. */
  recorded?(stepId: string, kind: string, earlier: readonly { kind: string }[]): Json | undefined;
  /** Has the last word on the verdict, once cleanup is done. */
  review?(verdict: Verdict): Verdict;
}

/** A finished run, redacted. */
export interface RunReport extends RunEnding {
  summary: RunSummary;
  directory?: string;
  /** What listeners threw, such as a full disk under the archive. The command must not pass in silence. */
  faults: unknown[];
}

/** `run-20310506-070000-1a2b3c4d`, in local time. */
export function newId(prefix: "run" | "batch" | "trace", time: number = Date.now()): string {
  return `${prefix}-${localTimestamp(new Date(time)).replace(/[-:]/g, "").replace("T", "-")}-${uniqueText(8, 16)}`;
}

/** A run that would be green is not, if it may have left something behind. */
function failedByLeftovers(verdict: Verdict, leftovers: readonly Leftover[]): Verdict {
  if (leftovers.length === 0 || EXIT_CODES[verdict.outcome] !== 0) return verdict;
  const more = leftovers.length > 1 ? ` (and ${leftovers.length - 1} more)` : "";
  const error = `resources may remain: ${leftovers[0].reason}${more}`;
  return { ...verdict, outcome: "failed", error, errorCode: "leftovers" };
}

export class Run {
  readonly id: string;
  readonly directory?: string;
  readonly journals?: string;
  readonly seed: number;
  readonly clock: Clock;
  readonly secrets: Secrets = new Secrets();
  readonly redactor: Redactor;
  readonly debugger?: Debugger;
  readonly send: Send;
  readonly recorded: RunOptions["recorded"];
  /** Aborts on an interrupt. During cleanup it is a new signal, which aborts only when cleanup's time is up. */
  signal: AbortSignal;
  #review: RunOptions["review"];
  #listeners: readonly Listener[];
  #deferred: ((verdict: Verdict) => void | Promise<void>)[] = [];
  #ending: Omit<RunEnding, "result"> = {};
  #faults: unknown[] = [];
  #tally = new Tally();
  #drew = false;
  #leftovers: Leftover[] = [];
  #allowLeftovers: boolean;

  constructor(options: RunOptions = {}) {
    this.clock = options.clock ?? systemClock;
    this.id = options.id ?? newId("run");
    this.directory = options.directory;
    this.seed = options.seed || freshSeed();
    this.redactor = new Redactor(this.secrets, options.redactFields);
    this.debugger = options.debugger;
    this.send = options.send ?? send;
    this.recorded = options.recorded;
    this.journals = options.journals;
    this.#review = options.review;
    this.#allowLeftovers = options.allowLeftovers ?? false;
    this.signal = options.signal ?? new AbortController().signal;
    this.#listeners = options.listeners ?? [];
  }

  /** Runs `work`, then the deferred cleanup, whatever happened. Register known secrets before calling it. */
  async perform(description: RunDescription, work: () => Promise<Verdict>): Promise<RunReport> {
    const started = performance.now();
    const interrupt = this.signal;
    const { id: runId, directory, seed } = this;
    const timestamp = new Date(this.clock.now()).toISOString();
    const about = { version: ARCHIVE_VERSION, runId, timestamp, toolVersion: VERSION, seed, ...description };
    const metadata = this.redactor.record(about);
    this.#deliver({ type: "run-start", runId, metadata, directory });
    let verdict: Verdict;
    try {
      // If the archive cannot be started, nothing is sent: there would be no evidence of it.
      if (this.#faults.length > 0) throw this.#faults.pop();
      verdict = await work();
    } catch (thrown) {
      const error = thrown instanceof Problem ? thrown.message : unforeseen(thrown);
      verdict = { outcome: "error", error, errorCode: thrown instanceof Problem ? thrown.code : "internal" };
    }
    if (interrupt.aborted) verdict = { ...verdict, outcome: "aborted", error: "interrupted" };
    if (this.#deferred.length > 0) await this.shielded(() => this.#cleanUp(verdict));
    if (!this.#allowLeftovers) verdict = failedByLeftovers(verdict, this.#leftovers);
    const result = {
      ...this.#review?.(verdict) ?? verdict,
      ...(interrupt.aborted && { outcome: "aborted" as const, error: "interrupted" }),
      durationMs: Math.round(performance.now() - started),
      leftovers: this.#leftovers.length > 0 ? this.#leftovers : undefined,
      knownIssues: this.#ending.knownIssues?.length,
      seed: this.#drew ? seed : undefined,
    };
    const ending = this.redactor.record({ ...this.#ending, result });
    const summary = this.#tally.summarize(metadata, ending.result);
    this.#deliver({ type: "run-end", runId, ending, summary });
    return { ...ending, summary, directory, faults: this.#faults };
  }

  /** Opens a step. `span` is where it is written. */
  step(opening: StepOpening, span?: Span): Step {
    this.#emit({ type: "step-start", runId: this.id, step: opening });
    return new Step(this, opening, span);
  }

  /** For {@link Step.end}. */
  endStep(step: StepRecord): void {
    this.#tally.add(step);
    const { stepId, node, knownIssue } = step;
    if (step.phase === "cleanup" && !step.passed) {
      const why = step.error ? `failed: ${step.error}` : step.failure ?? "failed";
      this.noteLeftover({ stepId, reason: `the cleanup "${stepId}" ${why}` });
    }
    if (knownIssue?.applied) (this.#ending.knownIssues ??= []).push({ stepId, node, ...knownIssue });
    if (knownIssue?.resolved) (this.#ending.knownIssuesResolved ??= []).push({ stepId, node, ...knownIssue });
    if (this.redactor.byName) this.redactor.learnStep(step);
    this.#emit({ type: "step-end", runId: this.id, step });
  }

  /** Registers cleanup. It runs after the work, newest first. What it throws counts as a leftover. */
  defer(cleanup: (verdict: Verdict) => void | Promise<void>): void {
    this.#deferred.push(cleanup);
  }

  /** Says that something may remain on the server, which fails the run. A failed cleanup step says so by itself. */
  noteLeftover(leftover: Leftover): void {
    this.#leftovers.push(leftover);
  }

  skipCleanup(skip: CleanupSkip): void {
    (this.#ending.cleanupSkipped ??= []).push(skip);
    this.#emit({ type: "cleanup-skipped", runId: this.id, skip });
  }

  /** A source of chance that depends only on the seed and the labels. */
  random(...labels: string[]): Random {
    this.#drew = true;
    return new Random(this.seed, ...labels);
  }

  sleep(ms: number): Promise<void> {
    return this.clock.sleep(ms, this.signal);
  }

  progress(message: string, stepId?: string): void {
    this.#emit({ type: "progress", runId: this.id, stepId, message });
  }

  warn(diagnostic: Diagnostic): void {
    this.#emit({ type: "warning", runId: this.id, warning: noticeOf(diagnostic) });
  }

  log(text: string): void {
    this.#emit({ type: "log", runId: this.id, text });
  }

  /** Runs work that an interrupt must not cut short, as cleanup is. After one, it has the CLEANUP_MS limit left. */
  async shielded(work: () => Promise<void>): Promise<void> {
    const interrupt = this.signal;
    const budget = new AbortController();
    const giveUp = (): void => budget.abort(overLimit("CLEANUP_MS", "cleanup"));
    const countDown = (): void => setAlarm(giveUp, limit("CLEANUP_MS"));
    if (interrupt.aborted) countDown();
    else interrupt.addEventListener("abort", countDown);
    this.signal = budget.signal;
    try {
      await work();
    } finally {
      this.signal = interrupt;
      clearAlarm(giveUp);
      interrupt.removeEventListener("abort", countDown);
    }
  }

  async #cleanUp(verdict: Verdict): Promise<void> {
    for (let cleanup; (cleanup = this.#deferred.pop());) {
      try {
        await cleanup(verdict);
      } catch (thrown) {
        this.noteLeftover({ reason: `cleanup failed: ${messageOf(thrown)}` });
      }
    }
  }

  #emit(event: RunEvent): void {
    if (this.#listeners.length > 0) this.#deliver(this.redactor.record(event));
  }

  #deliver(event: RunEvent): void {
    for (const listener of this.#listeners) {
      try {
        listener(event);
      } catch (thrown) {
        this.#faults.push(thrown);
        this.#listeners = this.#listeners.filter((other) => other !== listener);
      }
    }
  }
}
