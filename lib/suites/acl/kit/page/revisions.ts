/** Counts the changes of the page. What happens in the overlay is no change. */
import { OVERLAY_ATTRIBUTE } from "./elements.ts";

const EVENTS = ["resize", "scroll", "input", "change", "toggle", "popstate", "hashchange"];
const EVERYTHING = { subtree: true, childList: true, attributes: true, characterData: true };

function isOverlay(node: EventTarget | null): boolean {
  return node instanceof Element && node.hasAttribute(OVERLAY_ATTRIBUTE);
}

function isOfThePage({ target, addedNodes, removedNodes }: MutationRecord): boolean {
  const moved = [...addedNodes, ...removedNodes];
  return !isOverlay(target) && !(moved.length > 0 && moved.every(isOverlay));
}

export class Revisions {
  #current = 1;
  readonly #listeners = new Set<(revision: number) => void>();
  readonly #stop = new AbortController();
  readonly #watched = new WeakSet<Node>();
  readonly #observer = new MutationObserver((records) => this.#note(records));

  constructor() {
    const options = { capture: true, passive: true, signal: this.#stop.signal };
    const onEvent = ({ target }: Event): void => void (isOverlay(target) || this.#raise());
    this.watch(document);
    for (const type of EVENTS) addEventListener(type, onEvent, options);
    // This one also tells of `pushState`.
    Reflect.get(window, "navigation")?.addEventListener("currententrychange", onEvent, options);
  }

  /** It counts changes that the browser has not reported yet, too. */
  get current(): number {
    this.#note(this.#observer.takeRecords());
    return this.#current;
  }

  /** Each shadow root has to be watched by itself. */
  watch(root: Node): void {
    if (!this.#watched.has(root)) this.#observer.observe(root, EVERYTHING);
    this.#watched.add(root);
  }

  /** Gives a function that stops listening. */
  onChange(listener: (revision: number) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** Gives the first revision after `revision`, or null if none comes in time. */
  after(revision: number, timeoutMs: number): Promise<number | null> {
    if (this.current > revision) return Promise.resolve(this.current);
    const { promise, resolve } = Promise.withResolvers<number | null>();
    const timer = setTimeout(() => resolve(null), timeoutMs);
    const stop = this.onChange((now) => void (now > revision && resolve(now)));
    return promise.finally(() => {
      clearTimeout(timer);
      stop();
    });
  }

  stop(): void {
    this.#observer.disconnect();
    this.#stop.abort();
  }

  #note(records: readonly MutationRecord[]): void {
    if (records.some(isOfThePage)) this.#raise();
  }

  #raise(): void {
    const revision = ++this.#current;
    for (const listener of this.#listeners) listener(revision);
  }
}
