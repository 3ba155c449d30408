/** Keeps a dev session's pages and its ledger in step, and reports each finding once it can be claimed. */
import { systemClock } from "../../../core/clock.ts";
import { webProblem } from "../../../transport/browser/failure.ts";
import type { AgentSession } from "../agent/session.ts";
import { claimable, type Queue, queueOf } from "../ledger/batches.ts";

const PAUSE_MS = 250;
const ROUNDS_BEFORE_WARNING = 40;

export interface RelayListener {
  /** A finding comes again each time that it is queued again. */
  onQueue(queue: Queue): void;
  /** Something that a page sent was not taken, or a page has been out of reach for a while. */
  onWarning(message: string): void;
}

/** Resolves when the session ends. A page that is loading or has no kit is waited for; a browser that is gone is not. */
export async function relay(session: AgentSession, signal: AbortSignal, listener: RelayListener): Promise<void> {
  const { ledger, surface: { browser } } = session;
  const reported = new Map<string, number>();
  let troubledRounds = 0;
  try {
    while (true) {
      const { synced } = await session.handle({ kind: "review", job: "sync" }, signal);
      if (browser.connection.lost || browser.tabs.length === 0) {
        throw webProblem("command_unavailable", "the browser crashed or was closed");
      }
      synced?.refused.forEach(listener.onWarning);
      troubledRounds = synced?.trouble ? troubledRounds + 1 : 0;
      if (synced?.trouble && troubledRounds === ROUNDS_BEFORE_WARNING) {
        listener.onWarning(`findings are held up: ${synced.trouble.message}`);
      }
      const news = claimable(ledger).filter(({ finding, sequence }) => reported.get(finding.id) !== sequence);
      for (const { finding, sequence } of news) reported.set(finding.id, sequence);
      if (news.length > 0) listener.onQueue(queueOf(ledger, news, true));
      await systemClock.sleep(PAUSE_MS, signal);
    }
  } catch (thrown) {
    if (!signal.aborted && !session.isEnding) throw thrown;
  }
}
