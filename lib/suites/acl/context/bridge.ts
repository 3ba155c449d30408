/** Calls to the bridge that Test Kit, or our own kit, puts into a tab's top document. */
import { messageOf } from "../../../core/diagnostic.ts";
import { shorten } from "../../../core/text.ts";
import { webProblem } from "../../../transport/browser/failure.ts";
import type { Tab } from "../../../transport/browser/tab.ts";
import { poll } from "../../../transport/patience.ts";
import type { ContextSnapshot, SnapshotRequest } from "./protocol.ts";
import { checkedSnapshot } from "./shapes.ts";

export const CONTEXT_PROTOCOL = "a3s.test.page-context/1";
export const BRIDGE = 'window[Symbol.for("a3s.test.page-context")]';

/** What the browser says when the document changed under a call. */
const DOCUMENT_CHANGED = /context was destroyed|find (?:default execution )?context|navigated|Promise was collected/i;
/** A bridge that offers more pages than this has lost its way. */
const MOST_PAGES = 200;
const MOST_TRIES = 3;

interface Evaluation<T> {
  result: { value: T; objectId?: string };
  exceptionDetails?: { text: string; exception?: { description?: string } };
}

/** Evaluates in the page's own world. `waitMs` is time that the expression may take on top of a command's. */
export async function evaluate<T>(tab: Tab, expression: string, waitMs: number = 0): Promise<T> {
  const { signal, timeoutMs } = tab.host.patience;
  const params = { expression, returnByValue: true, awaitPromise: true };
  const answer = await tab.send<Evaluation<T>>("Runtime.evaluate", params, { signal, timeoutMs: timeoutMs + waitMs })
    .catch((thrown) => {
      throw DOCUMENT_CHANGED.test(messageOf(thrown)) ? replaced() : thrown;
    });
  if (!answer.exceptionDetails) return answer.result.value;
  const { exception, text } = answer.exceptionDetails;
  const reason = shorten((exception?.description ?? text).split("\n")[0], 300);
  throw webProblem("page_context_failed", `the page's bridge says: ${reason}`);
}

function replaced(): Error {
  return webProblem("page_context_changed", "the page was replaced while it was being read");
}

/** Whether the page changed under a call, so that asking again may work. */
export function isPageChange(thrown: unknown): boolean {
  return (thrown as { code?: string } | undefined)?.code === "test.driver.web.page_context_changed";
}

export class PageBridge {
  /** `loadedAt` tells one load of the page from another. Node ids and revisions hold within one load only. */
  private constructor(readonly tab: Tab, readonly loadedAt: number) {}

  /** Gives nothing if the page has no bridge. */
  static async find(tab: Tab): Promise<PageBridge | undefined> {
    const probe = `[${BRIDGE}?.probe?.()?.protocol, performance.timeOrigin]`;
    const found = await poll(tab.host.patience, () =>
      evaluate<[unknown, number]>(tab, probe).catch((thrown) => {
        if (!isPageChange(thrown)) throw thrown;
        return undefined;
      }));
    if (!found) throw replaced();
    const [protocol, loadedAt] = found;
    return protocol === CONTEXT_PROTOCOL ? new PageBridge(tab, loadedAt) : undefined;
  }

  /** Throws `page_context_missing` if the page has no bridge. */
  static async require(tab: Tab): Promise<PageBridge> {
    const bridge = await PageBridge.find(tab);
    if (bridge) return bridge;
    throw webProblem(
      "page_context_missing",
      "the page has no Test Kit; embed it, or give --kit when the browser is started",
    );
  }

  /** Gives `undefined` if the bridge has no such method. */
  call<T>(method: string, args: unknown[] = [], waitMs: number = 0): Promise<T | undefined> {
    return this.run<T>("(bridge, method, ...args) => bridge[method]?.(...args)", [method, ...args], waitMs);
  }

  /** `source` is that of a function, which gets the bridge and then `args`. Those and the result cross as JSON. */
  async run<T>(source: string, args: unknown[] = [], waitMs: number = 0): Promise<T | undefined> {
    const call = `(${source})(${BRIDGE}, ...JSON.parse(${JSON.stringify(JSON.stringify(args))}))`;
    const isGone = `performance.timeOrigin !== ${this.loadedAt} || !${BRIDGE}`;
    const expression = `(async () => ${isGone} ? null : JSON.stringify({ value: await ${call} }))()`;
    const text = await evaluate<string | null>(this.tab, expression, waitMs);
    if (typeof text !== "string") throw replaced();
    return JSON.parse(text).value;
  }

  /** One page of nodes. Its `nextCursor` leads to the next. */
  async snapshot(request: SnapshotRequest = {}): Promise<ContextSnapshot> {
    return checkedSnapshot(await this.call("snapshot", [request]));
  }

  /** Every page, joined, and all of one revision. It is `truncated` only if the bridge held nodes back for good. */
  async wholeSnapshot(request: SnapshotRequest = {}): Promise<ContextSnapshot> {
    for (let tries = 0; tries < MOST_TRIES; tries++) {
      const whole = await this.#followCursors(request);
      if (whole) return whole;
    }
    throw webProblem("page_context_changed", "the page kept changing while it was being read");
  }

  /** A snapshot with no nodes, which costs little on any page. */
  overview(): Promise<ContextSnapshot> {
    return this.snapshot({ scope: { kind: "node", nodeId: "none" }, ui: false });
  }

  async revision(): Promise<number> {
    return (await this.overview()).revision;
  }

  /** Shows a contract's findings in the overlay. Tells whether the page took them. */
  async reportQuality(report: object): Promise<boolean> {
    return await this.call("reportQuality", [report]) === true;
  }

  /** The same for a design audit, which must be of the page's current revision. */
  async reportDesignAudit(report: object): Promise<boolean> {
    return await this.call("reportDesignAudit", [report]) === true;
  }

  /** The browser's id for a node's element, if that is still in the page. */
  async backendNodeId(nodeId: string): Promise<number | undefined> {
    const expression = `${BRIDGE}.resolve(${JSON.stringify(nodeId)})`;
    const { result: { objectId } } = await this.tab.send<Evaluation<never>>("Runtime.evaluate", { expression });
    if (objectId === undefined) return undefined;
    const { node } = await this.tab.send<{ node: { backendNodeId: number } }>("DOM.describeNode", { objectId });
    return node.backendNodeId;
  }

  /** Gives nothing if the page changed between two pages, which voids the cursor. */
  async #followCursors(request: SnapshotRequest): Promise<ContextSnapshot | undefined> {
    const first = await this.snapshot(request);
    const nodes = [...first.nodes];
    let last = first;
    for (let pages = 1; last.nextCursor && pages < MOST_PAGES; pages++) {
      try {
        last = await this.snapshot({ ...request, cursor: last.nextCursor });
      } catch (thrown) {
        if (await this.revision() === first.revision) throw thrown;
        return undefined;
      }
      if (last.revision !== first.revision) return undefined;
      nodes.push(...last.nodes);
    }
    return { ...first, nodes, truncated: last.truncated, nextCursor: null };
  }
}
