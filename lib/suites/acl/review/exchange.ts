/** Keeps one page's overlay and the ledger in step: findings and people's actions come in, and moves go out. */
import { Problem } from "../../../core/diagnostic.ts";
import { shorten } from "../../../core/text.ts";
import { webProblem } from "../../../transport/browser/failure.ts";
import type { PageBridge } from "../context/bridge.ts";
import type { Finding, PageEvent } from "../context/findings.ts";
import type { Transition } from "../ledger/entries.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { applyHumanAction } from "../ledger/people.ts";
import { isTerminal } from "../ledger/states.ts";
import type { Artifacts } from "../surface/artifacts.ts";
import { checkedAction, checkedFinding, store } from "./intake.ts";

/** These run in the page. The first leaves the findings' bulk there. */
const LIST_IDS = "(bridge) => bridge.listRepairs().map(({ id }) => String(id))";
const FETCH = "(bridge, id) => bridge.listRepairs().find((one) => String(one.id) === id)";
const APPLY = "(bridge, events) => void events.forEach((event) => bridge.applyRepairEvent(event))";
/** Test Kit has no way to be handed a finding, but it takes the same draft again. */
const RESTORE = `(bridge, finding) => {
  if (bridge.restoreRepair) return bridge.restoreRepair(finding);
  if (new URL(finding.url).pathname !== location.pathname) return false;
  return bridge.submitRepair({ batchId: finding.batchId, findings: [finding] }).length > 0;
}`;

const MOST_AT_ONCE = 50;

export interface Desk {
  ledger: Ledger;
  artifacts: Artifacts;
  admits(url: URL): boolean;
  /** The addresses of findings as the page gave them, before any secret in them was hidden. */
  urls: Map<string, string>;
  /** Hears of what a page sent and the ledger could not take. */
  onRefused(reason: string): void;
}

/**
 * Test Kit refuses to go from queued to needs_input, and would then never let the person reply. So it is led through
 * claimed, and sequences are doubled to leave room for that.
 */
function pageEvents(event: Transition, previous: Transition | undefined): PageEvent[] {
  const { request_id: requestId, finding_id: findingId, status, actor, summary, message } = event;
  const head = { findingId, actor, timestamp: new Date(event.timestamp_ms).toISOString() };
  const sequence = 2 * event.sequence;
  const words = { summary: summary ?? undefined, message: message ?? summary ?? undefined };
  const told = { ...head, requestId, sequence, status, ...words };
  if (status !== "needs_input" || (previous && previous.status !== "queued")) return [told];
  return [{ ...head, requestId: `${requestId}.via`, sequence: sequence - 1, status: "claimed" }, told];
}

function asList(answer: unknown): unknown[] {
  if (Array.isArray(answer)) return answer;
  throw webProblem("page_context_invalid", "the page's bridge has no repair queue");
}

/** One load of one page. */
export class Exchange {
  /** How many moves of each finding the page has been told of. */
  readonly #told = new Map<string, number>();
  readonly #refused = new Set<string>();
  /** The findings that the page has. */
  #held = new Set<string>();

  constructor(readonly bridge: PageBridge, readonly desk: Desk) {}

  async receive(): Promise<void> {
    const { bridge, desk: { ledger, artifacts } } = this;
    const ids = asList(await bridge.run(LIST_IDS)).map(String);
    this.#held = new Set(ids);
    const unknown = ids.filter((id) => !ledger.records.has(id) && !this.#refused.has(id));
    for (const id of unknown.slice(0, MOST_AT_ONCE)) await this.#take(id);
    const actions = asList(await bridge.call("takeRepairActions", [MOST_AT_ONCE]));
    for (const given of actions) {
      this.#unlessRefused(() => {
        const action = checkedAction(given);
        const message = action.message && artifacts.redactor.text(action.message);
        ledger.update(() => applyHumanAction(ledger, { ...action, message }));
      });
    }
  }

  /** Sends every move that the page has not had, in order, since it refuses one that skips a state. */
  async tell(): Promise<void> {
    const { ledger } = this.desk;
    const events: PageEvent[] = [];
    const told = new Map<string, number>();
    for (const [id, { finding, status }] of ledger.records) {
      if (!this.#held.has(id) && (isTerminal(status) || !await this.#restore(finding))) continue;
      const history = ledger.history.get(id) ?? [];
      for (let at = this.#told.get(id) ?? 0; at < history.length; at++) {
        events.push(...pageEvents(history[at], history[at - 1]));
      }
      told.set(id, history.length);
    }
    if (events.length > 0) await this.bridge.run(APPLY, [events]);
    for (const [id, count] of told) this.#told.set(id, count);
  }

  /** A page that has lost a finding, as a new browser has, gets it back so that a person can still answer. */
  async #restore(finding: Finding): Promise<boolean> {
    const context = { ...finding.context, nearbyNodes: [], ui: undefined };
    const restored = { ...finding, context, designReference: undefined, status: "queued" };
    if (await this.bridge.run(RESTORE, [restored]) !== true) return false;
    this.#held.add(finding.id);
    this.#told.delete(finding.id);
    return true;
  }

  async #take(id: string): Promise<void> {
    const { ledger, artifacts, admits, urls } = this.desk;
    const given = await this.bridge.run(FETCH, [id]);
    const reason = this.#unlessRefused(() => {
      const finding = checkedFinding(given, admits);
      if (finding.id !== id) return;
      ledger.update(() => ledger.records.has(id) || store(ledger, finding, artifacts));
      urls.set(id, finding.url);
    });
    if (ledger.records.has(id)) return;
    this.#refused.add(id);
    const head = { requestId: `refused-${id}`, findingId: id, sequence: 1, timestamp: new Date().toISOString() };
    await this.bridge.run(APPLY, [[{ ...head, status: "failed", actor: "a3s-test", message: reason }]]);
  }

  /** Gives the reason, if the ledger refuses what the page sent. A fault of the ledger itself is thrown. */
  #unlessRefused(work: () => void): string | undefined {
    try {
      work();
    } catch (thrown) {
      const isRefusal = thrown instanceof Problem && /^test\.session\.repair_(?!ledger)/.test(thrown.code);
      if (!isRefusal) throw thrown;
      const reason = shorten(this.desk.artifacts.redactor.text(thrown.message), 300);
      this.desk.onRefused(`not taken from the page: ${reason}`);
      return reason;
    }
  }
}
