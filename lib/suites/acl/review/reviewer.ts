/** A session's side of the repair loop: it carries between its pages and its ledger, and captures evidence. */
import { Problem } from "../../../core/diagnostic.ts";
import type { Tab } from "../../../transport/browser/tab.ts";
import { evaluate, PageBridge } from "../context/bridge.ts";
import { type Failure, failureOf } from "../execute/results.ts";
import type { Evidence } from "../ledger/entries.ts";
import type { Ledger } from "../ledger/ledger.ts";
import type { RepairRecord } from "../ledger/record.ts";
import { repairProblem } from "../ledger/states.ts";
import { recoverLeases, settleConflicts } from "../ledger/upkeep.ts";
import type { WebSurface } from "../web/surface.ts";
import { capture } from "./evidence.ts";
import { type Examination, examine, type Examined } from "./examine.ts";
import { type Desk, Exchange } from "./exchange.ts";
import { openFreshBrowser, visit } from "./fresh.ts";

/** After evidence could not be had, as when the server is down, no browser is started for it until this has passed. */
const RETRY_MS = 5000;

export interface Synced {
  /** Why no page could be reached, or a finding not be captured. It may pass, as a page that is loading does. */
  trouble?: Failure;
  /** Why the ledger did not take something that a page sent. */
  refused: string[];
}

/** A page's faults and a person's dialogs come and go. Any other error is the ledger's or ours. */
function pageTrouble(thrown: unknown): Failure {
  if (thrown instanceof Problem && thrown.code.startsWith("test.driver.web.")) return failureOf(thrown);
  throw thrown;
}

export class Reviewer {
  readonly #desk: Desk;
  readonly #exchanges = new WeakMap<Tab, Exchange>();
  readonly #failedCaptures = new Map<string, { at: number; trouble: Failure }>();
  #refused: string[] = [];

  constructor(readonly ledger: Ledger, readonly surface: WebSurface, admits: (url: URL) => boolean) {
    const onRefused = (reason: string): void => void this.#refused.push(reason);
    this.#desk = { ledger, artifacts: surface.artifacts, admits, urls: new Map(), onRefused };
  }

  sync(signal: AbortSignal): Promise<Synced> {
    return this.surface.during(signal, async () => {
      const { ledger } = this;
      let trouble: Failure | undefined;
      const note = (thrown: unknown): undefined => void (trouble = pageTrouble(thrown));
      ledger.update(() => recoverLeases(ledger));
      const reached: Exchange[] = [];
      for (const tab of [...this.surface.browser.tabs]) {
        // Asking would accept an alert before the person has read it.
        const exchange = tab.dialog ? undefined : await this.#exchangeWith(tab).catch(note);
        if (exchange) await exchange.receive().then(() => reached.push(exchange), note);
      }
      if (reached.length > 0) trouble = undefined;
      ledger.update(() => settleConflicts(ledger));
      for (const exchange of reached) await exchange.tell().catch(note);
      for (const record of ledger.records.values()) {
        if (record.status !== "queued" || record.before_evidence) continue;
        trouble = await this.#captureBefore(record, signal) ?? trouble;
      }
      return { trouble, refused: this.#refused.splice(0) };
    });
  }

  examine(examination: Examination, signal: AbortSignal): Promise<Examined> {
    return this.surface.during(signal, async () => {
      this.ledger.refresh();
      const record = this.ledger.recordOf(examination.findingId);
      const { finding: { id }, status, attempt_id, before_evidence: before } = record;
      if (status !== "verifying" || !before) throw repairProblem("state_changed", `"${id}" is now ${status}`);
      const url = this.#urlOf(record);
      const folder = `repairs/${id}/${attempt_id}`;
      const tab = await this.#bridgeAt(url);
      return await examine({ ...examination, record, before, url, folder, live: this.surface, tab }, signal);
    });
  }

  #urlOf({ finding }: RepairRecord): string {
    return this.#desk.urls.get(finding.id) ?? finding.url;
  }

  async #exchangeWith(tab: Tab): Promise<Exchange> {
    const bridge = await PageBridge.require(tab);
    const known = this.#exchanges.get(tab);
    if (known?.bridge.loadedAt === bridge.loadedAt) return known;
    const exchange = new Exchange(bridge, this.#desk);
    this.#exchanges.set(tab, exchange);
    return exchange;
  }

  /** The bridge of a tab that shows this address. */
  async #bridgeAt(url: string): Promise<PageBridge | undefined> {
    for (const tab of this.surface.browser.tabs.filter(({ dialog }) => !dialog)) {
      // A tab that is loading or has crashed shows no address.
      if (await evaluate(tab, "location.href").catch(() => undefined) === url) return await PageBridge.find(tab);
    }
  }

  /** Gives why it could not be done, if so. */
  async #captureBefore(record: RepairRecord, signal: AbortSignal): Promise<Failure | undefined> {
    const { ledger } = this;
    const { finding: { id }, sequence } = record;
    const failed = this.#failedCaptures.get(id);
    if (failed && Date.now() - failed.at < RETRY_MS) return failed.trouble;
    try {
      const name = `repairs/${id}/${sequence === 0 ? "submitted" : `queued-${sequence}`}/before.png`;
      const evidence = await this.#evidenceOf(record, name, signal);
      ledger.update(() => {
        if (record.sequence !== sequence) return;
        ledger.append({ kind: "before_evidence", session: ledger.session, finding_id: id, evidence });
      });
    } catch (thrown) {
      const trouble = pageTrouble(thrown);
      this.#failedCaptures.set(id, { at: Date.now(), trouble });
      return trouble;
    }
  }

  /** The page as the person sees it, or loaded afresh if they have left it. */
  async #evidenceOf(record: RepairRecord, name: string, signal: AbortSignal): Promise<Evidence> {
    const url = this.#urlOf(record);
    const bridge = await this.#bridgeAt(url);
    if (bridge) return await capture(this.surface, bridge, record, name);
    const fresh = await openFreshBrowser(this.surface, url, signal);
    try {
      return await capture(fresh, await visit(fresh, url, record, signal), record, name);
    } finally {
      await fresh.close();
    }
  }
}
