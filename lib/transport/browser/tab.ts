/** One tab: its commands, its loading, its dialog, and the frame that steps act in. */
import type { Problem } from "../../core/diagnostic.ts";
import { type Patience, poll, within } from "../patience.ts";
import type { Connection } from "./connection.ts";
import { webProblem } from "./failure.ts";
import { Frame } from "./frame.ts";

export interface Dialog {
  type: string;
  message: string;
  defaultPrompt?: string;
}

export interface TabHost {
  readonly connection: Connection;
  readonly patience: Patience;
}

const QUIET_MS = 500;
/** A navigation that is asked for may never start, as with `mailto:`. */
const LONGEST_START_MS = 1000;

function blockedBy({ type, message }: Dialog): Problem {
  const advice = "answer it with a dialog step";
  return webProblem("dialog_open", `a ${type} dialog is open (${JSON.stringify(message)}); ${advice}`);
}

export class Tab {
  label?: string;
  dialog?: Dialog;
  /** Why it can no longer be used. */
  gone?: Problem;
  /** It is gone because it was closed, and not because it crashed. */
  isClosed = false;
  readonly main: Frame;
  frame: Frame;
  /** The frames that are loading, each with the time until which that is believed. */
  readonly #loading = new Map<string, number>();
  /** The requests in flight, each with the document that made it. */
  readonly #requests = new Map<string, string>();
  #lastTraffic = 0;
  readonly #interruptions = new Set<(reason: Problem) => void>();

  constructor(readonly host: TabHost, readonly id: string, readonly targetId: string, readonly sessionId: string) {
    this.main = new Frame(this, targetId);
    this.frame = this.main;
    this.#followLoading();
    this.#followTraffic();
    this.on<Dialog>("Page.javascriptDialogOpening", ({ type, message, defaultPrompt }) => {
      if (type === "beforeunload") return this.tell("Page.handleJavaScriptDialog", { accept: true });
      const dialog = this.dialog = { type, message, defaultPrompt };
      for (const interrupt of this.#interruptions) interrupt(blockedBy(dialog));
    });
    this.on("Page.javascriptDialogClosed", () => this.dialog = undefined);
    this.on("Inspector.targetCrashed", () => this.#end("the page crashed"));
  }

  on<T>(method: string, listener: (event: T) => void): () => void {
    return this.host.connection.on<T>(
      method,
      (event, sessionId) => void (sessionId === this.sessionId && listener(event)),
    );
  }

  tell(method: string, params?: object): void {
    this.host.connection.tell(method, params, this.sessionId);
  }

  /** A page answers nothing while a dialog is open, so that fails at once, with `dialog_open`. */
  async send<T = unknown>(method: string, params?: object, patience: Patience = this.host.patience): Promise<T> {
    if (this.gone) throw this.gone;
    if (this.dialog?.type === "alert") await this.answerDialog(true);
    if (this.dialog) throw blockedBy(this.dialog);
    const { promise, resolve, reject } = Promise.withResolvers<T>();
    this.#interruptions.add(reject);
    this.host.connection.send<T>(method, params, this.sessionId).then(resolve, reject);
    const late = (): Problem => webProblem("command_failed", `the page did not answer within ${patience.timeoutMs} ms`);
    return await within(patience, promise, late).finally(() => this.#interruptions.delete(reject));
  }

  noteClosed(): void {
    this.isClosed = !this.gone;
    this.#end("the tab was closed");
  }

  async answerDialog(accept: boolean, promptText: string | undefined = this.dialog?.defaultPrompt): Promise<void> {
    this.dialog = undefined;
    await this.send("Page.handleJavaScriptDialog", { accept, promptText });
  }

  async navigate(url: string): Promise<void> {
    this.frame = this.main;
    const { errorText } = await this.send<{ errorText?: string }>("Page.navigate", { url });
    // A status such as 404 with an empty body is an answer, not a fault.
    if (errorText && !errorText.includes("HTTP_RESPONSE_CODE")) {
      throw webProblem("command_failed", `cannot open ${url}: ${errorText}`);
    }
    const isLoaded = async (): Promise<unknown> => this.dialog ?? await this.main.ask("readyState") === "complete";
    if (await poll(this.host.patience, () => unlessDialog(isLoaded()).then((loaded) => loaded ?? true))) return;
    throw webProblem("command_failed", `${url} did not finish loading within ${this.host.patience.timeoutMs} ms`);
  }

  /** Lets the page take in some input, and if that leads to another page, waits for its document. */
  async settle(): Promise<void> {
    if (this.dialog || this.gone) return;
    await this.frame.ask("idle", false).catch(() => {});
    const isLoading = ({ id }: Frame): boolean => (this.#loading.get(id) ?? 0) > performance.now();
    const isOver = (): unknown => this.dialog ?? this.gone ?? this.host.connection.lost;
    await poll(this.host.patience, () => isOver() ?? !(isLoading(this.frame) || isLoading(this.main)));
  }

  /** No request for half a second. */
  get isNetworkIdle(): boolean {
    return this.#requests.size === 0 && performance.now() - this.#lastTraffic >= QUIET_MS;
  }

  #end(why: string): void {
    this.gone ??= webProblem("command_unavailable", why);
    for (const interrupt of this.#interruptions) interrupt(this.gone);
  }

  #followLoading(): void {
    type Event = { frameId: string; disposition?: string; name?: string };
    this.on<Event>("Page.frameRequestedNavigation", ({ frameId, disposition }) => {
      if (disposition === "currentTab") this.#loading.set(frameId, performance.now() + LONGEST_START_MS);
    });
    this.on<Event>("Page.frameStartedLoading", ({ frameId }) => this.#loading.set(frameId, Infinity));
    for (const method of ["Page.frameStoppedLoading", "Page.frameDetached"]) {
      this.on<Event>(method, ({ frameId }) => this.#loading.delete(frameId));
    }
    this.on("Page.domContentEventFired", () => this.#loading.delete(this.main.id));
    this.on<{ frame: { id: string; loaderId: string } }>("Page.frameNavigated", ({ frame: { id, loaderId } }) => {
      if (id === this.frame.id) this.frame.forgetDocument();
      if (id !== this.main.id) return;
      this.frame = this.main;
      this.main.forgetDocument();
      for (const [request, loader] of this.#requests) if (loader !== loaderId) this.#requests.delete(request);
    });
  }

  #followTraffic(): void {
    type Event = { requestId: string; loaderId: string; type?: string };
    this.on<Event>("Network.requestWillBeSent", ({ requestId, loaderId, type }) => {
      // An event stream never ends, and the end of a worker's script is reported to the worker.
      if (type !== "EventSource" && loaderId) this.#requests.set(requestId, loaderId);
    });
    for (const method of ["Network.loadingFinished", "Network.loadingFailed"]) {
      this.on<Event>(method, ({ requestId }) => {
        if (this.#requests.delete(requestId)) this.#lastTraffic = performance.now();
      });
    }
  }
}

/** For work that may open a dialog, which is then left for the next step. */
export function unlessDialog<T>(work: Promise<T>): Promise<T | undefined> {
  return work.catch((thrown) => thrown?.code === "test.driver.web.dialog_open" ? undefined : Promise.reject(thrown));
}
