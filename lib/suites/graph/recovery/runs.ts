/** Recovers the runs that left journals in an archive folder. */
import { Problem, problem } from "../../../core/diagnostic.ts";
import { basename } from "../../../core/path.ts";
import { suggestion } from "../../../core/suggest.ts";
import type { Listener } from "../../../run/events.ts";
import { findJournals, Journal, type JournalFile, journalFolder } from "../../../run/journal.ts";
import { isLeft, type Recovery } from "../../../run/recovery.ts";
import { Run } from "../../../run/run.ts";
import type { Entry } from "../execute/cleanup/entries.ts";
import { recoverRun, type RecoveryOptions } from "./recover.ts";

export interface RecoverOptions extends RecoveryOptions {
  /** Send nothing, and drop the journals. */
  forget?: boolean;
  signal: AbortSignal;
  listeners: readonly Listener[];
}

async function recoverJournal({ path, runId }: JournalFile, options: RecoverOptions): Promise<Recovery> {
  const journal = Journal.take<Entry>(path);
  if (!journal) return { run: runId, state: "live", items: [] };
  let isDone = options.forget ?? false;
  try {
    if (options.forget) return { run: runId, state: "forgotten", items: [] };
    const run = new Run({ signal: options.signal, listeners: options.listeners, allowLeftovers: true });
    const { plan, items } = await recoverRun(journal, runId, run, options);
    isDone = !options.dryRun && !items.some(isLeft);
    return { run: runId, plan, items, state: options.dryRun ? "owed" : isDone ? "recovered" : "incomplete" };
  } catch (thrown) {
    if (!(thrown instanceof Problem)) throw thrown;
    return { run: runId, state: "error", items: [], problem: thrown };
  } finally {
    journal.close(isDone ? "done" : "owed");
  }
}

/** `references` are run ids, their folders, or `latest`. With none, every run is recovered but the checkpoints. */
export async function* recoverRuns(
  archives: string,
  references: readonly string[],
  options: RecoverOptions,
): AsyncGenerator<Recovery> {
  const all = findJournals(journalFolder(archives));
  const named = references.map((
    one,
  ) => (one === "latest" ? all[0]?.runId : basename(one.replace(/archive\.\w+$/, ""))));
  const stray = named.find((id) => id && !/^run-\d{8}-\d{6}-[\da-f]{8}$/.test(id));
  if (stray) {
    throw problem(
      "unknown-run",
      `"${stray}" is not a run id${suggestion(stray, all.map(({ runId }) => runId), "runs")}`,
    );
  }
  for (const file of all.filter(({ runId }) => references.length === 0 || named.includes(runId))) {
    if (options.signal.aborted) return;
    if (file.state === "checkpoint" && references.length === 0) {
      yield { run: file.runId, state: "checkpoint", items: [] };
    } else yield await recoverJournal(file, options);
  }
}
