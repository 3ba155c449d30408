/** What every command that runs tests shares: its flags, the listeners of each run, batches and the exit code. */
import { scratchFolder } from "../../lib/core/files.ts";
import { join, resolve } from "../../lib/core/path.ts";
import { runReporter, sideChannel } from "../../lib/report/terminal/run.ts";
import type { Screen } from "../../lib/report/terminal/screen.ts";
import type { BatchOptions, BatchReport, Job } from "../../lib/run/batch/schedule.ts";
import type { Listener } from "../../lib/run/events.ts";
import { newId } from "../../lib/run/id.ts";
import { journalFolder, unfinishedCleanupWarnings } from "../../lib/run/journal.ts";
import { EXIT_CODES, type Outcome } from "../../lib/run/outcome.ts";
import { Run, type RunOptions, type RunReport } from "../../lib/run/run.ts";
import type { BATCH_FLAGS } from "./batch.ts";
import { flag, type FlagValues, FORCE_FLAG } from "./command.ts";
import { showProblem, showWarnings } from "./dispatch.ts";
import { emit, EVENTS_FLAG, REPORT_FLAG, reportExtras } from "./evidence.ts";

/** Spread into the flags of every command that runs tests. */
export const RUNNING_FLAGS = {
  "redact-fields": {
    ...flag.boolean("hide values by their field's name, such as password; on unless you give --redact-fields=false"),
    initial: true,
  },
  "allow-leftovers": flag.boolean("pass even if a cleanup fails or a resource may remain"),
  report: REPORT_FLAG,
  ...FORCE_FLAG,
  events: EVENTS_FLAG,
  triage: flag.boolean("give each failure a class, a cause and an action"),
};

export interface RunningOptions {
  flags: FlagValues<typeof RUNNING_FLAGS> & Partial<FlagValues<typeof BATCH_FLAGS>>;
  signal: AbortSignal;
  /** Where progress is drawn. With none, as under `--json`, only warnings are printed. */
  screen?: Screen;
  quiet?: boolean;
  /** The archive folder for the journals of runs that are not archived. Without it, they keep none. */
  journalsIn?: string;
}

export class Running {
  #reporter?: () => Listener;
  /** By run id, where the reports will find each archive. */
  #folders = new Map<string, string>();
  /** The archive folder itself, even when runs are kept in a batch's folder. */
  #archives?: string;

  constructor(readonly options: RunningOptions) {
    const { screen, quiet } = options;
    this.#reporter = screen && (() => runReporter(screen, { quiet }));
  }

  get #journals(): string | undefined {
    const archives = this.#archives ?? this.options.journalsIn;
    return archives && journalFolder(resolve(archives));
  }

  /** A run that is archived, drawn, redacted and interruptible as the command line asks. */
  newRun({ id = newId("run"), listeners = [], ...options }: Omit<RunOptions, "signal"> = {}): Run {
    const { flags, signal } = this.options;
    const scratchArchives = !options.archives && (flags.report?.length || flags.triage) ? scratchFolder() : undefined;
    const archives = options.archives || scratchArchives;
    if (archives) this.#folders.set(id, join(archives, id));
    this.#archives ??= options.archives;
    const standard = [flags.events ? emit : undefined, sideChannel, this.#reporter?.()];
    return new Run({
      journals: this.#journals,
      redactFields: flags["redact-fields"],
      allowLeftovers: flags["allow-leftovers"],
      ...options,
      id,
      scratchArchives,
      signal,
      listeners: [...standard.filter((listener) => listener !== undefined), ...listeners],
    });
  }

  /** Runs jobs, each of which gets its run from {@link newRun}. */
  async batch(jobs: readonly Job[], options: Omit<BatchOptions, "signal">): Promise<BatchReport> {
    const { flags, screen, quiet = false, signal } = this.options;
    const { runBatch } = await import("../../lib/run/batch/schedule.ts");
    const { batchOptionsFrom } = await import("./batch.ts");
    const reporter = screen && (await import("../../lib/report/terminal/batch.ts")).batchReporter(screen, quiet);
    this.#reporter = reporter?.forRun;
    this.#archives = options.archives;
    return await runBatch(jobs, {
      ...options,
      ...await batchOptionsFrom(flags, jobs),
      description: { ...options.description, shard: flags.shard },
      signal,
      listener(event) {
        if (flags.events) emit(event.type === "job-end" ? { type: event.type, row: event.row } : event);
        reporter?.listener(event);
        options.listener?.(event);
      },
    });
  }

  /** Call it last. Gives the exit code: the outcome's in `codes`, or 2 if evidence could not be written. */
  async finish(report: RunReport | BatchReport, codes: Record<Outcome, number> = EXIT_CODES): Promise<number> {
    const { outcome } = "batch" in report ? report.batch.result : report.result;
    const { flags, screen, signal } = this.options;
    const faults = report.faults.slice(0, 1);
    if (flags.triage) {
      const { triageReport } = await import("../../lib/assist/triage/session.ts");
      await triageReport(report, this.#folders, this.#archives, { screen, signal, warn: showWarnings });
    }
    if (flags.report?.length) {
      const { writeReports } = await import("../../lib/report/write.ts");
      const { reportSubject } = await import("../../lib/report/subject.ts");
      const options = { force: flags.force, extrasOf: reportExtras };
      faults.push(...await writeReports(reportSubject(report, this.#folders), flags.report, options));
    }
    faults.forEach(showProblem);
    if (this.#journals) showWarnings(unfinishedCleanupWarnings(this.#journals));
    return faults.length > 0 && outcome !== "aborted" ? 2 : codes[outcome];
  }
}
