/** The review overlay: a button in the corner, and the panel that it opens. */
import { boxOf } from "../elements.ts";
import type { Repairs } from "../repairs.ts";
import { keep, recall } from "../storage.ts";
import type { Suggestions } from "../suggestions.ts";
import { needsAPerson, STATES } from "./cards.ts";
import { composer } from "./composer.ts";
import { Desk } from "./desk.ts";
import { Host } from "./host.ts";
import { button, h, icon, iconButton } from "./html.ts";
import { CardList } from "./list.ts";
import type { Note } from "./marks.ts";
import { type Outline, Outlines } from "./outlines.ts";
import { Picking } from "./picking.ts";
import { type ToolName, TOOLS } from "./tools.ts";

const TOOL_NAMES = Object.keys(TOOLS) as ToolName[];

export class Panel {
  readonly #view = recall<{ isOpen: boolean; isLeft: boolean }>("view") ?? { isOpen: false, isLeft: false };
  readonly #host = new Host();
  readonly #desk: Desk;
  readonly #stop = new AbortController();
  readonly #outlines = new Outlines(() => this.#currentOutlines());
  readonly #list = new CardList();
  readonly #badge = h("span", { class: "badge" });
  readonly #launcher = h(
    "button",
    {
      type: "button",
      class: "launcher",
      title: "Ctrl+Shift+F",
      onclick: () => this.#toggle(),
    },
    icon("review"),
    "Review",
    this.#badge,
  );
  readonly #tools = TOOL_NAMES.map((name) => this.#toolButton(name));
  readonly #form = h("div");
  readonly #news = h("p", { class: "news", role: "alert" });
  readonly #spoken = h("p", { class: "unseen", role: "status" });
  readonly #empty = h(
    "p",
    { class: "empty" },
    h("b", {}, "Point at what should change"),
    "Mark it and describe it. An assistant makes the repair, and you review it.",
  );
  readonly #sendAll = button("Send all drafts", () => this.#desk.send(this.#desk.state.drafts), "primary wide");
  readonly #panel: HTMLElement;
  #picking?: Picking;
  #announced: string[] = [];
  /** The note that the form is showing. */
  #written?: Note;

  constructor(readonly repairs: Repairs, suggestions: Suggestions) {
    this.#desk = new Desk(repairs, suggestions, (news) => this.#onDeskChange(news));
    const swap = iconButton("side", "Move to the other side", () => this.#change({ isLeft: !this.#view.isLeft }));
    this.#panel = h(
      "section",
      { class: "panel", "aria-label": "Review", onkeydown: (event) => this.#onPanelKey(event) },
      h("header", {}, icon("review"), h("h2", {}, "Review"), swap, iconButton("close", "Close", () => this.#toggle())),
      h("div", { class: "tools", role: "group", "aria-label": "Mark" }, ...this.#tools),
      h("div", { class: "body" }, this.#news, this.#form, this.#sendAll, this.#empty, this.#list.element),
    );
    this.#host.surface.append(this.#outlines.layer, this.#launcher, this.#panel, this.#spoken);
    addEventListener("keydown", (event) => this.#onPageKey(event), { capture: true, signal: this.#stop.signal });
    suggestions.onChange = () => this.#render();
    repairs.onChange(() => this.#render());
    this.mount();
    this.#render();
  }

  mount(): void {
    this.#host.mount();
    this.#outlines.follow();
  }

  remove(): void {
    this.#picking?.end();
    this.#stop.abort();
    this.#host.element.remove();
  }

  #toolButton(name: ToolName): HTMLElement {
    const { label, key } = TOOLS[name];
    const attributes = {
      type: "button",
      "aria-label": label,
      "aria-keyshortcuts": key,
      onclick: () => this.#pick(name),
    };
    return h("button", attributes, icon(name), label, h("kbd", {}, key.toUpperCase()));
  }

  #change(view: { isOpen?: boolean; isLeft?: boolean }): void {
    keep("view", Object.assign(this.#view, view));
    this.#render();
  }

  #toggle(): void {
    this.#picking?.end();
    this.#change({ isOpen: !this.#view.isOpen });
    this.#focus();
  }

  #focus(): void {
    const inPanel = this.#form.querySelector("textarea") ?? this.#tools[0];
    (this.#view.isOpen ? inPanel : this.#launcher).focus();
  }

  #pick(name: ToolName): void {
    this.#picking = new Picking(TOOLS[name].start(), (mark) => {
      this.#picking = undefined;
      if (mark) this.#desk.write(mark);
      this.#render();
      this.#focus();
    });
    this.#host.surface.append(this.#picking.bar);
    this.#render();
    this.#picking.bar.focus();
  }

  #onDeskChange(news: string | undefined): void {
    this.#news.textContent = news ?? "";
    this.#render();
    this.#focus();
  }

  #onPageKey(event: KeyboardEvent): void {
    if (!(event.ctrlKey || event.metaKey) || !event.shiftKey || event.code !== "KeyF") return;
    event.preventDefault();
    event.stopImmediatePropagation();
    this.#toggle();
  }

  #onPanelKey(event: Event): void {
    if (!(event instanceof KeyboardEvent) || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) {
      return;
    }
    const isTyping = event.target instanceof Element && event.target.matches("input, textarea, select");
    const tool = isTyping ? undefined : TOOL_NAMES.find((name) => TOOLS[name].key === event.key.toLowerCase());
    if (!tool && event.key !== "Escape") return;
    event.preventDefault();
    if (tool) this.#pick(tool);
    else if (this.#written && !this.#written.instruction) this.#desk.stopWriting();
    else this.#toggle();
  }

  #currentOutlines(): Outline[] | undefined {
    if (!this.#picking) return this.#view.isOpen ? this.#desk.outlines() : undefined;
    const { tool } = this.#picking;
    const aimed = tool.aimed();
    const chosen = (tool.chosen ?? []).map((element, at) => ({
      box: boxOf(element),
      style: "busy",
      label: `${at + 1}`,
    }));
    return aimed ? [...chosen, { box: aimed.box, style: "aimed", label: aimed.name }] : chosen;
  }

  /** Tells a screen reader of the findings whose state has changed. */
  #announce(): void {
    const states = this.repairs.list().map(({ status }, at) => `Finding ${at + 1}: ${STATES[status].label}.`);
    const changed = states.filter((state) => !this.#announced.includes(state));
    if (changed.length > 0) this.#spoken.textContent = changed.join(" ");
    this.#announced = states;
  }

  #renderForm(): void {
    const desk = this.#desk;
    const { writing } = desk.state;
    if (writing === this.#written) return;
    this.#written = writing;
    if (!writing) return this.#form.replaceChildren();
    this.#form.replaceChildren(composer(writing, {
      onInput: () => desk.keep(),
      onSend: () => desk.send([writing]),
      onSave: () => desk.saveDraft(),
      onCancel: () => desk.stopWriting(),
    }));
  }

  #render(): void {
    const { writing, drafts } = this.#desk.state;
    const items = this.#desk.items();
    const waiting = [...this.repairs.sent.values()].filter(needsAPerson).length;
    this.#host.surface.classList.toggle("left", this.#view.isLeft);
    this.#panel.hidden = !this.#view.isOpen || this.#picking !== undefined;
    this.#launcher.hidden = this.#view.isOpen;
    this.#badge.textContent = waiting > 0 ? String(waiting) : "";
    this.#empty.hidden = items.length > 0 || writing !== undefined;
    this.#sendAll.hidden = drafts.length < 2;
    this.#announce();
    this.#renderForm();
    this.#list.show(items);
    this.#outlines.follow();
  }
}
