/** The fixed parts of the overlay. */
import { type Child, h, icon, iconButton } from "./html.ts";
import { type ToolName, TOOLS } from "./tools.ts";

export function launcher(badge: HTMLElement, onclick: () => void): HTMLElement {
  const attributes = { type: "button", class: "launcher", title: "Ctrl+Shift+F", onclick };
  return h("button", attributes, icon("review"), "Review", badge);
}

export function header(onSwapSides: () => void, onClose: () => void): HTMLElement {
  const buttons = [iconButton("side", "Move to the other side", onSwapSides), iconButton("close", "Close", onClose)];
  return h("header", {}, icon("review"), h("h2", {}, "Review"), ...buttons);
}

export function toolButton(name: ToolName, onclick: () => void): HTMLElement {
  const { label, key } = TOOLS[name];
  const attributes = { type: "button", "aria-label": label, "aria-keyshortcuts": key, onclick };
  return h("button", attributes, icon(name), label, h("kbd", {}, key.toUpperCase()));
}

export function welcome(): HTMLElement {
  const words: Child[] = [
    h("b", {}, "Point at what should change"),
    "Mark it and describe it. An assistant makes the repair, and you review it.",
  ];
  return h("p", { class: "empty" }, ...words);
}

/** Tells a screen reader each sentence that it was not given the last time. */
export class Announcer {
  readonly element = h("p", { class: "unseen", role: "status" });
  #last: string[] = [];

  say(sentences: string[]): void {
    const fresh = sentences.filter((sentence) => !this.#last.includes(sentence));
    if (fresh.length > 0) this.element.textContent = fresh.join(" ");
    this.#last = sentences;
  }
}
