/** Hands the pointer and the keyboard to a tool, and keeps them from the app meanwhile. */
import { boxOf, OVERLAY_ATTRIBUTE } from "../elements.ts";
import { button, h } from "./html.ts";
import type { Mark } from "./marks.ts";
import type { Outline } from "./outlines.ts";
import type { Tool } from "./tools.ts";

const CLICKS = ["click", "dblclick", "auxclick", "submit", "dragstart"];
const PRESSES = ["mousedown", "mouseup"];

function isInOverlay({ target }: Event): boolean {
  return target instanceof Element && target.hasAttribute(OVERLAY_ATTRIBUTE);
}

export class Picking {
  /** It says what to do, and for a screen reader what is aimed at. */
  readonly bar: HTMLElement;
  readonly #aimedName = h("span", { class: "unseen", role: "status" });
  readonly #stop = new AbortController();
  #isOver = false;

  /** `onEnd` gets nothing if the person gave up. */
  constructor(readonly tool: Tool, readonly onEnd: (mark?: Mark) => void) {
    const done = tool.chosen && button("Done", () => this.#endWith(tool.finish()), "primary");
    const attributes = { class: "bar", role: "application", "aria-label": tool.hint, tabindex: "-1" };
    this.bar = h(
      "div",
      attributes,
      h("span", {}, tool.hint),
      this.#aimedName,
      done,
      button("Cancel", () => this.end()),
    );
    for (const type of CLICKS) this.#onPage(type, true, () => {});
    for (const type of PRESSES) this.#onPage(type, !tool.letsPointerThrough, () => {});
    this.#onPage("pointerdown", !tool.letsPointerThrough, (event) => tool.press?.(event));
    this.#onPage("pointermove", false, (event, element) => tool.move(event, element));
    this.#onPage("pointerup", !tool.letsPointerThrough, (_, element) => this.#endWith(tool.release(element)));
    addEventListener("keydown", (event) => this.#onKey(event), { capture: true, signal: this.#stop.signal });
  }

  outlines(): Outline[] {
    const { chosen = [] } = this.tool;
    const aimed = this.tool.aimed();
    const numbered = chosen.map((element, at) => ({ box: boxOf(element), style: "busy", label: `${at + 1}` }));
    return aimed ? [...numbered, { box: aimed.box, style: "aimed", label: aimed.name }] : numbered;
  }

  end(mark?: Mark): void {
    if (this.#isOver) return;
    this.#isOver = true;
    // The click that follows the pointer's release must not reach the app either.
    setTimeout(() => this.#stop.abort());
    this.bar.remove();
    this.onEnd(mark);
  }

  #endWith(mark: Mark | undefined): void {
    if (mark) this.end(mark);
  }

  /** The app never hears of the event. With `isCancelled`, the browser does not act on it either. */
  #onPage(type: string, isCancelled: boolean, handle: (event: PointerEvent, element: Element) => void): void {
    const listener = (event: Event): void => {
      if (isInOverlay(event)) return;
      const [element] = event.composedPath();
      event.stopImmediatePropagation();
      if (isCancelled) event.preventDefault();
      if (!this.#isOver && event instanceof PointerEvent && element instanceof Element) handle(event, element);
    };
    addEventListener(type, listener, { capture: true, signal: this.#stop.signal });
  }

  #onKey(event: KeyboardEvent): void {
    const { key, ctrlKey, metaKey, altKey } = event;
    if (this.#isOver || ctrlKey || metaKey || altKey || !/^(?:Arrow\w+|Tab|Enter|Escape| )$/.test(key)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    if (key === "Escape") return this.end();
    if (key === "Enter") return this.#endWith(this.tool.finish());
    this.tool.key(event);
    const count = this.tool.chosen && `${this.tool.chosen.length} chosen`;
    this.#aimedName.textContent = [this.tool.aimed()?.name, count].filter(Boolean).join(", ");
  }
}
