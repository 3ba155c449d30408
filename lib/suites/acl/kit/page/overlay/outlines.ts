/** The outlines and numbers that are drawn over the page. They follow it, frame by frame, while there are any. */
import type { Rect } from "../../../context/protocol.ts";
import { h } from "./html.ts";

/** Above an outline this close to the top, its label would be cut off. */
const LABEL_HEIGHT = 26;

export interface Outline {
  box: Rect;
  /** Its classes. */
  style: string;
  label?: string;
}

function drawn({ box, style, label }: Outline): HTMLElement {
  const place = box.y < LABEL_HEIGHT ? "inside" : "";
  const element = h("div", { class: `outline ${style}` }, label !== undefined && h("span", { class: place }, label));
  Object.assign(element.style, {
    left: `${box.x}px`,
    top: `${box.y}px`,
    width: `${box.width}px`,
    height: `${box.height}px`,
  });
  return element;
}

export class Outlines {
  readonly layer = h("div", { class: "outlines", "aria-hidden": "true" });
  #shown = "";
  #frame = 0;

  /** `current` gives nothing when the overlay is closed, which ends the following. */
  constructor(readonly current: () => Outline[] | undefined) {}

  follow(): void {
    cancelAnimationFrame(this.#frame);
    const outlines = this.layer.isConnected ? this.current() : undefined;
    const key = JSON.stringify(outlines ?? []);
    if (key !== this.#shown) this.layer.replaceChildren(...outlines?.map(drawn) ?? []);
    this.#shown = key;
    if (outlines) this.#frame = requestAnimationFrame(() => this.follow());
  }
}
