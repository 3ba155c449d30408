/** One run of one test, in any language: its time, chance, secrets, cancellation, cleanup and events. */
import { type Clock, systemClock } from "../core/clock.ts";
import { type Diagnostic, messageOf, Problem, type Span, unforeseen } from "../core/diagnostic.ts";
import { type LaggingSignal, laggingSignal } from "../core/lagging.ts";
import { limit, overLimit } from "../core/limits.ts";
import { join } from "../core/path.ts";
import { noticeOf } from "../core/place.ts";
import { freshSeed, Random } from "../core/random.ts";
import { Secrets } from "../core/secrets.ts";
import { VERSION } from "../core/version.ts";
import type { Request, Response, Send } from "../transport/message.ts";
import { send } from "../transport/send.ts";
import type { Stream } from "../transport/stream/stream.ts";
import { ArchiveWriter } from "./archive/write.ts";
import type { Listener, RunEvent } from "./events.ts";
import { newId } from "./id.ts";
import { journalFolder } from "./journal.ts";
import { ARCHIVE_VERSION, type CleanupSkip, EXIT_CODES, type Leftover, type RunDescription } from "./outcome.ts";
import type { RunEnding, Verdict } from "./outcome.ts";
import type { Debugger } from "./pause.ts";
import type { StepOpening, StepRecord } from "./record.ts";
import { Redactor } from "./redaction.ts";
import { Step } from "./step.ts";
import { type RunSummary, Tally } from "./summary.ts";

export interface RunOptions {
  id?: string;
  /** The archive folder, in which the run gets a folder of its own. Without one, it leaves nothing on disk. */
  archives?: string;
  /** Stands in for `archives` when only reports need the archive. The run then has no `directory` and no journal. */
  scratchArchives?: string;
  /** The folder for its cleanup journal. Default: the one in `archives`. */
  journals?: string;
  listeners?: readonly Listener[];
  signal?: AbortSignal;
  seed?: number;
  clock?: Clock;
  /** Hide values by their field's name, such as `password`. Default: true. */
  redactFields?: boolean;
  /** Lets a run pass that may have left something behind. */
  allowLeftovers?: boolean;
  debugger?: Debugger;
  /** Stands in for the network. */
  send?: Send;
  /** For a replay: a step as it was recorded. */
  recordedStep?(stepId: string): StepRecord | undefined;
  /** For a replay: stands in for the stream that a step opened. */
  recordedStream?(stepId: string): Stream;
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

/** A run that would be green is not, if it may have left something behind. */
function failedByLeftovers(verdict: Verdict, leftovers: readonly Leftover[]): Verdict {
  if (leftovers.length === 0 || EXIT_CODES[verdict.outcome] !== 0) return verdict;
  const more = leftovers.length > 1 ? ` (and ${leftovers.length - 1} more)` : "";
  const error = `resources may remain: ${leftovers[0].reason}${more}`;
  return { ...verdict, outcome: "failed", error, errorCode: "leftovers" };
}

export class Run {
  readonly id: string;
  /** The folder of its archive and its evidence files. */
  readonly directory?: string;
  readonly journals?: string;
  readonly allowLeftovers: boolean;
  readonly seed: number;
  readonly clock: Clock;
  readonly secrets: Secrets = new Secrets();
  readonly redactor: Redactor;
  readonly debugger?: Debugger;
  readonly send: Send;
  readonly recordedStep: RunOptions["recordedStep"];
  readonly recordedStream: RunOptions["recordedStream"];
  /** Aborts on an interrupt. Cleanup goes by {@link cleanupSignal} instead. */
  readonly signal: AbortSignal;
  #cleanupTime?: LaggingSignal;
  #archive?: ArchiveWriter;
  /** What scripts printed during the open step. It waits for the step's end, when its secrets are known. */
  #heldLogs: string[] = [];
  #review: RunOptions["review"];
  #listeners: readonly Listener[];
  #deferred: ((verdict: Verdict) => void | Promise<void>)[] = [];
  #ending: Omit<RunEnding, "result"> = {};
  #faults: unknown[] = [];
  #tally = new Tally();
  #drew = false;
  #leftovers: Leftover[] = [];
  /** A cleanup that removed its resource, and failed all the same. */
  #cleanupFailure?: string;

  constructor(options: RunOptions = {}) {
    this.clock = options.clock ?? systemClock;
    this.id = options.id ?? newId("run");
    this.directory = options.archives ? join(options.archives, this.id) : undefined;
    this.seed = options.seed || freshSeed();
    this.redactor = new Redactor(this.secrets, options.redactFields);
    this.debugger = options.debugger;
    this.send = options.send ?? send;
    this.recordedStep = options.recordedStep;
    this.recordedStream = options.recordedStream;
    this.journals = options.journals ?? (options.archives ? journalFolder(options.archives) : undefined);
    this.#review = options.review;
    this.allowLeftovers = options.allowLeftovers ?? false;
    this.signal = options.signal ?? new AbortController().signal;
    const archives = options.archives || options.scratchArchives;
    this.#archive = archives ? new ArchiveWriter(join(archives, this.id), this.redactor) : undefined;
    this.#listeners = [...this.#archive ? [this.#archive.listener] : [], ...options.listeners ?? []];
  }

  /** Aborts only when cleanup has had its time after an interrupt: the CLEANUP_MS limit. */
  get cleanupSignal(): AbortSignal {
    this.#cleanupTime ??= laggingSignal(this.signal, limit("CLEANUP_MS"), () => overLimit("CLEANUP_MS", "cleanup"));
    return this.#cleanupTime.signal;
  }

  /** Runs `work`, then the deferred cleanup, whatever happened. Register known secrets before calling it. */
  async perform(description: RunDescription, work: () => Promise<Verdict>): Promise<RunReport> {
    const started = performance.now();
    const { id: runId, directory, seed, signal: interrupt } = this;
    const timestamp = new Date(this.clock.now()).toISOString();
    const about = { version: ARCHIVE_VERSION, runId, timestamp, toolVersion: VERSION, seed, ...description };
    this.#deliver({ type: "run-start", runId, metadata: this.redactor.record(about), directory });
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
    await this.#cleanUp(verdict);
    this.#releaseLogs();
    if (!this.allowLeftovers) verdict = failedByLeftovers(verdict, this.#leftovers);
    if (this.#cleanupFailure && EXIT_CODES[verdict.outcome] === 0) {
      verdict = { ...verdict, outcome: "failed", error: this.#cleanupFailure };
    }
    const result = {
      ...this.#review?.(verdict) ?? verdict,
      ...(interrupt.aborted && { outcome: "aborted" as const, error: "interrupted" }),
      durationMs: Math.round(performance.now() - started),
      leftovers: this.#leftovers.length > 0 ? this.#leftovers : undefined,
      knownIssues: this.#ending.knownIssues?.length,
      seed: this.#drew ? seed : undefined,
    };
    const ending = this.redactor.record({ ...this.#ending, result });
    const summary = this.#tally.summarize(about, ending.result);
    this.#deliver({ type: "run-end", runId, ending, summary });
    return { ...ending, summary, directory, faults: this.#faults };
  }

  /** Opens a step. `span` is where it is written. */
  step(opening: StepOpening, span?: Span): Step {
    this.#emit({ type: "step-start", runId: this.id, step: opening });
    return new Step(this, opening, span);
  }

  /** For {@link Step.send}. Registers the secrets in a message, and hides them in the steps that are already stored. */
  learnFrom(message: Request | Response): void {
    this.redactor.learnMessage(message);
    this.#archive?.hideNewSecrets();
  }

  /** For {@link Step.end}. */
  endStep(step: StepRecord): void {
    this.#tally.add(step);
    const { stepId, node, knownIssue } = step;
    if (step.phase === "cleanup" && !step.passed) {
      const why = step.error ? `failed: ${step.error}` : step.failure ?? "failed";
      const reason = `the cleanup "${stepId}" ${why}`;
      if (step.removed) this.#cleanupFailure ??= reason;
      else this.noteLeftover({ stepId, reason });
    }
    if (knownIssue?.applied) (this.#ending.knownIssues ??= []).push({ stepId, node, ...knownIssue });
    if (knownIssue?.resolved) (this.#ending.knownIssuesResolved ??= []).push({ stepId, node, ...knownIssue });
    this.#releaseLogs();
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

  progress(message: string, stepId?: string): void {
    this.#emit({ type: "progress", runId: this.id, stepId, message });
  }

  warn(diagnostic: Diagnostic): void {
    this.#emit({ type: "warning", runId: this.id, warning: noticeOf(diagnostic) });
  }

  log(text: string): void {
    this.#heldLogs.push(text);
  }

  async #cleanUp(verdict: Verdict): Promise<void> {
    for (let cleanup; (cleanup = this.#deferred.pop());) {
      try {
        await cleanup(verdict);
      } catch (thrown) {
        this.noteLeftover({ reason: `cleanup failed: ${messageOf(thrown)}` });
      }
    }
    this.#cleanupTime?.[Symbol.dispose]();
  }

  #releaseLogs(): void {
    for (const text of this.#heldLogs.splice(0)) this.#emit({ type: "log", runId: this.id, text });
  }

  #emit(event: RunEvent): void {
    if (this.#listeners.length > 0) this.#deliver(this.redactor.record(event));
  }

  #deliver(event: RunEvent): void {
    for (const listener of this.#listeners) {
      try {
        listener(event, this.redactor);
      } catch (thrown) {
        this.#faults.push(thrown);
        this.#listeners = this.#listeners.filter((other) => other !== listener);
      }
    }
  }
}
