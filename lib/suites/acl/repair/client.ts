/** An assistant's hold on one session's repairs. The commands and the MCP tools both work through it. */
import { systemClock } from "../../../core/clock.ts";
import { problem } from "../../../core/diagnostic.ts";
import { inactive, type Reply, type Request } from "../agent/reply.ts";
import { listStates, readState, sessionFolder, type SessionState } from "../agent/store.ts";
import { claimable, type Queue, queueOf } from "../ledger/batches.ts";
import type { Baseline } from "../ledger/entries.ts";
import { Ledger } from "../ledger/ledger.ts";
import { makeMove, type MoveRequest, repeated } from "../ledger/moves.ts";
import type { RepairRecord } from "../ledger/record.ts";
import type { Synced } from "../review/reviewer.ts";
import { PROTOCOL_REVISION } from "../suite/action.ts";
import { environmentRedactor } from "./checks.ts";
import { loopOf } from "./loop.ts";

const POLL_MS = 200;
/** A page that cannot be reached for this long is not merely loading. */
const LONGEST_TROUBLE_MS = 5000;

export interface WatchOptions {
  limit: number;
  timeoutMs: number;
  /** How long to wait for more, once a finding has come. */
  batchWindowMs: number;
}

export interface RepairReply {
  protocol_revision: number;
  session: string;
  repair: RepairRecord;
  loop: ReturnType<typeof loopOf>;
  next: string | null;
}

export class RepairClient {
  readonly state: SessionState;
  readonly ledger: Ledger;

  /** `root` is the workspace, and `ask` reaches the session's browser. */
  constructor(readonly root: string, readonly session: string, readonly ask: (request: Request) => Promise<Reply>) {
    this.state = readState(root, session);
    this.ledger = new Ledger(sessionFolder(root, session));
  }

  /** Has the session exchange news with its pages. */
  async sync(): Promise<Synced | undefined> {
    const { synced } = await this.ask({ kind: "review", job: "sync" });
    this.ledger.refresh();
    return synced;
  }

  async watch(
    { limit, timeoutMs, batchWindowMs }: WatchOptions,
    signal?: AbortSignal,
  ): Promise<Queue & { protocol_revision: number }> {
    const started = performance.now();
    let lastReached = started;
    for (let isFirst = true;; isFirst = false) {
      const trouble = (await this.sync())?.trouble;
      const now = performance.now();
      if (claimable(this.ledger).length > 0) {
        if (!isFirst && batchWindowMs > 0) await systemClock.sleep(batchWindowMs, signal).then(() => this.sync());
        break;
      }
      const left = started + timeoutMs - now;
      if (!trouble) lastReached = now;
      const isGivenUp = left <= 0 || now - lastReached > LONGEST_TROUBLE_MS;
      // An empty queue would say that nobody has asked for anything, which is not known.
      if (trouble && isGivenUp) throw problem(trouble.code, trouble.message);
      if (left <= 0) break;
      await systemClock.sleep(Math.min(POLL_MS, left), signal);
    }
    const repairs = claimable(this.ledger).slice(0, limit);
    return { protocol_revision: PROTOCOL_REVISION, ...queueOf(this.ledger, repairs, false) };
  }

  async move(given: MoveRequest): Promise<RepairReply> {
    const { root, session, ledger } = this;
    // What an assistant says is kept, and is shown in the page.
    const request = { ...given, ...environmentRedactor().record({ summary: given.summary, message: given.message }) };
    const earlier = repeated(ledger, request);
    if (earlier) return await this.concluded(earlier);
    // What an ended session has left can still be cleared out of the inbox.
    if (request.command !== "cancel") this.checkActive();
    const baseline = request.command === "claim" ? await this.#baselineFor(request.findingId) : undefined;
    const others = (): Ledger[] =>
      listStates(root).filter((state) => state.status === "active" && state.session !== session)
        .map((state) => new Ledger(sessionFolder(root, state.session)));
    return await this.concluded(makeMove(ledger, request, { others, baseline }));
  }

  checkActive(): void {
    if (this.state.status === "active") return;
    const { code, message } = inactive(this.state);
    throw problem(code, message, { advice: "if it was the session of aat acl dev, start that again to go on with it" });
  }

  /** Tells the page. The move stands even if that fails, and the page hears of it with the next exchange. */
  async concluded(record: RepairRecord): Promise<RepairReply> {
    const { session } = this;
    const repair = structuredClone(record);
    await this.sync().catch(() => {});
    const loop = loopOf(session, repair);
    return { protocol_revision: PROTOCOL_REVISION, session, repair, loop, next: loop.resume.cli_command };
  }

  /** A claim needs a browser that answers. Any other move is the ledger's alone. */
  async #baselineFor(findingId: string): Promise<Baseline | undefined> {
    await this.sync();
    // No browser is started for a claim that comes too late.
    const isRefused = this.ledger.recordOf(findingId).status !== "queued";
    return isRefused ? undefined : (await this.ask({ kind: "review", job: "baseline", findingId })).baseline;
  }
}
