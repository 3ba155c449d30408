/** One frame of a tab, and calls to our script in it. */
import { messageOf } from "../../core/diagnostic.ts";
import { type Patience, poll } from "../patience.ts";
import { Refused, webProblem } from "./failure.ts";
// @ts-types="./script.d.ts"
import { PAGE_SCRIPT } from "./page/mod.ts";
import type { Locator, PageApi, Point, Refusal } from "./page/protocol.ts";

/** What a frame needs of its tab. */
export interface FrameHost {
  readonly host: { readonly patience: Patience };
  readonly dialog?: { type: string };
  send<T = unknown>(method: string, params?: object): Promise<T>;
  tell(method: string, params?: object): void;
}

interface Evaluation<T> {
  result: { value: T; objectId: string };
  exceptionDetails?: { text: string; exception?: { description?: string } };
}

/** What the browser says when the document changed under a call. */
const DOCUMENT_CHANGED = /context|navigated|aat is not defined|Promise was collected/i;

/** These follow a step's own input, and must not accept an alert that the next step may want to answer. */
const LEAVE_ALERTS_OPEN: (keyof PageApi)[] = ["idle", "readyState", "endGuard"];

export class Frame {
  /** The nodes behind the refs of the last snapshot. */
  refs: ReadonlyMap<string, number> = new Map();
  #world?: number;

  /** `owner` is the node of the `<iframe>`. */
  constructor(readonly tab: FrameHost, readonly id: string, readonly owner?: number) {}

  forgetDocument(): void {
    this.#world = undefined;
    this.refs = new Map();
  }

  /** Calls the script in the page. If the page is replaced meanwhile, the new one is asked. */
  async ask<K extends keyof PageApi>(
    name: K,
    ...args: Parameters<PageApi[K]>
  ): Promise<Awaited<ReturnType<PageApi[K]>>> {
    type Answer = { value: Awaited<ReturnType<PageApi[K]>> } | Refusal;
    const answer = await poll(this.tab.host.patience, async () => {
      try {
        for (const one of args as Locator[]) if (one?.type === "ref") await this.#hold(one.value);
        return (await this.#evaluate<Answer>(
          `aat.call("${name}", JSON.parse(${JSON.stringify(JSON.stringify(args))}))`,
        )).value;
      } catch (thrown) {
        if (this.tab.dialog?.type === "alert" && !LEAVE_ALERTS_OPEN.includes(name)) return undefined;
        if (this.tab.dialog || !DOCUMENT_CHANGED.test(messageOf(thrown))) throw thrown;
        this.#world = undefined;
      }
    });
    if (!answer) throw webProblem("command_failed", "the page never stopped navigating");
    if ("refused" in answer) throw new Refused(answer);
    return answer.value;
  }

  /** The browser's handle on the element that was aimed at last. */
  async aimed(): Promise<{ objectId: string }> {
    return { objectId: (await this.#evaluate("aat.aimed()", false)).objectId };
  }

  /** The frame inside the element that was aimed at last. */
  async inner(): Promise<Frame | undefined> {
    type Described = { node: { frameId?: string; backendNodeId: number; localName: string } };
    const { node } = await this.tab.send<Described>("DOM.describeNode", await this.aimed());
    return node.frameId && node.localName !== "html"
      ? new Frame(this.tab, node.frameId, node.backendNodeId)
      : undefined;
  }

  /** Where a point of this frame is in the tab's viewport. */
  async onScreen({ x, y }: Point): Promise<Point> {
    if (this.owner === undefined) return { x, y };
    const { model } = await this.tab.send<{ model: { content: number[]; border: number[]; width: number } }>(
      "DOM.getBoxModel",
      { backendNodeId: this.owner },
    );
    const scale = (model.border[2] - model.border[0]) / model.width;
    return { x: model.content[0] + x * scale, y: model.content[1] + y * scale };
  }

  /** Whether the pointer reaches this frame at a point of the tab's viewport. */
  async isOnTopAt({ x, y }: Point): Promise<boolean> {
    if (this.owner === undefined) return true;
    type Metrics = { cssLayoutViewport: { pageX: number; pageY: number } };
    const { pageX, pageY } = (await this.tab.send<Metrics>("Page.getLayoutMetrics")).cssLayoutViewport;
    // This command takes a point of the document.
    const place = { x: Math.round(x + pageX), y: Math.round(y + pageY) };
    const hit = await this.tab.send<{ frameId: string }>("DOM.getNodeForLocation", place).catch(() => undefined);
    return hit?.frameId === this.id;
  }

  async #enter(): Promise<number> {
    if (this.#world !== undefined) return this.#world;
    const { executionContextId: contextId } = await this.tab.send<{ executionContextId: number }>(
      "Page.createIsolatedWorld",
      { frameId: this.id, worldName: "aat" },
    );
    // Commands run in order, so the next one finds the script there.
    this.tab.tell("Runtime.evaluate", { expression: PAGE_SCRIPT, contextId });
    return this.#world = contextId;
  }

  async #evaluate<T>(expression: string, returnByValue: boolean = true): Promise<Evaluation<T>["result"]> {
    const params = { expression, contextId: await this.#enter(), returnByValue, awaitPromise: true };
    const { result, exceptionDetails: fault } = await this.tab.send<Evaluation<T>>("Runtime.evaluate", params);
    if (!fault) return result;
    throw webProblem(
      "command_failed",
      `cannot read the page: ${(fault.exception?.description ?? fault.text).split("\n")[0]}`,
    );
  }

  async #hold(ref: string): Promise<void> {
    const backendNodeId = this.refs.get(ref);
    if (backendNodeId === undefined) {
      const reason = "is not in the last snapshot of this page";
      throw new Refused({ refused: "target_invalid", reason, locator: { type: "ref", value: ref } });
    }
    const executionContextId = await this.#enter();
    const { object } = await this.tab.send<{ object: { objectId: string } }>("DOM.resolveNode", {
      backendNodeId,
      executionContextId,
    });
    const functionDeclaration = "function (ref) { aat.refs.set(ref, this) }";
    await this.tab.send("Runtime.callFunctionOn", {
      objectId: object.objectId,
      functionDeclaration,
      arguments: [{ value: ref }],
    });
  }
}
