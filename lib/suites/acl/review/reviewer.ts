/** A session's side of the repair loop: it carries between its pages and its ledger, and captures evidence. */
import { Problem } from "../../../core/diagnostic.ts";
import type { Tab } from "../../../transport/browser/tab.ts";
import { evaluate, PageBridge } from "../context/bridge.ts";
import { type Failure, failureOf } from "../execute/results.ts";
import type { Baseline, Evidence } from "../ledger/entries.ts";
import type { Ledger } from "../ledger/ledger.ts";
import type { RepairRecord } from "../ledger/record.ts";
import { recoverLeases, settleConflicts } from "../ledger/upkeep.ts";
import type { WebSurface } from "../web/surface.ts";
import { capture, readPage, type Subject } from "./evidence.ts";
import { baselineOf, type Examination, examine, type Examined } from "./examine.ts";
import { type Desk, Exchange } from "./exchange.ts";
import { visit, withFreshBrowser } from "./fresh.ts";

/** After evidence could not be had, as when the server is down, no browser is started for it until this has passed. */
const RETRY_MS = 5000;

export interface Synced {
  /** Why no page could be reached, or a finding not be captured. It may pass, as a page that is loading does. */
  trouble?: Failure;
  /** Why the ledger did not take something that a page sent. */
  refused: string[];
}

export type ReviewRequest =
  | { kind: "review"; job: "sync" }
  | { kind: "review"; job: "baseline"; findingId: string }
  | { kind: "review"; job: "examine"; examination: Examination };

/** These go to the repair commands, and are never printed. */
export interface ReviewAnswer {
  synced?: Synced;
  baseline?: Baseline;
  examined?: Examined;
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

  answer(request: ReviewRequest, signal: AbortSignal): Promise<ReviewAnswer> {
    return this.surface.during(signal, async (): Promise<ReviewAnswer> => {
      if (request.job === "sync") return { synced: await this.#sync(signal) };
      const subject = await this.#subjectOf(
        request.job === "baseline" ? request.findingId : request.examination.findingId,
      );
      if (request.job === "examine") return { examined: await examine(subject, request.examination, signal) };
      // A page that does not load may be the very fault that is to be repaired.
      return { baseline: await baselineOf(subject, signal).catch((thrown) => void pageTrouble(thrown)) };
    });
  }

  async #sync(signal: AbortSignal): Promise<Synced> {
    const { ledger } = this;
    let trouble: Failure | undefined;
    const note = (thrown: unknown): undefined => void (trouble = pageTrouble(thrown));
    ledger.update(() => recoverLeases(ledger));
    const reached: Exchange[] = [];
    // Asking a tab with an alert would accept that before the person has read it.
    for (const tab of this.surface.browser.tabs.filter(({ dialog }) => !dialog)) {
      const exchange = await this.#exchangeWith(tab).catch(note);
      await exchange?.receive().then(() => reached.push(exchange), note);
    }
    if (reached.length > 0) trouble = undefined;
    ledger.update(() => settleConflicts(ledger));
    for (const exchange of reached) await exchange.tell().catch(note);
    for (const record of ledger.records.values()) {
      if (record.status !== "queued" || record.before_evidence) continue;
      trouble = await this.#captureBefore(record, signal) ?? trouble;
    }
    return { trouble, refused: this.#refused.splice(0) };
  }

  async #subjectOf(findingId: string): Promise<Subject> {
    this.ledger.refresh();
    const record = this.ledger.recordOf(findingId);
    const url = this.#desk.urls.get(findingId) ?? record.finding.url;
    return { record, url, live: this.surface, tab: await this.#bridgeAt(url) };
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
      const address = await evaluate(tab, "location.href").catch(() => undefined);
      if (address === url) return await PageBridge.find(tab);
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
      const evidence = await this.#evidenceOf(id, name, signal);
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
  async #evidenceOf(findingId: string, name: string, signal: AbortSignal): Promise<Evidence> {
    const subject = await this.#subjectOf(findingId);
    const { tab, record } = subject;
    if (tab) return await capture(subject, this.surface, await readPage(tab, record), name);
    return await withFreshBrowser(
      subject,
      signal,
      async (fresh) => capture(subject, fresh, await visit(fresh, subject, signal), name),
    );
  }
}
