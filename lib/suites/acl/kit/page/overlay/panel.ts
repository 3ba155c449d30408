/** The review overlay: a button in the corner, and the panel that it opens. */
import type { Repairs } from "../repairs.ts";
import { keep, recall } from "../storage.ts";
import type { Suggestions } from "../suggestions.ts";
import { needsAPerson, STATES } from "./cards.ts";
import { composer } from "./composer.ts";
import { Desk } from "./desk.ts";
import { Host } from "./host.ts";
import { button, h } from "./html.ts";
import { CardList } from "./list.ts";
import type { Note } from "./marks.ts";
import { Outlines } from "./outlines.ts";
import { Announcer, header, launcher, toolButton, welcome } from "./parts.ts";
import { Picking } from "./picking.ts";
import { type ToolName, TOOLS } from "./tools.ts";

const TOOL_NAMES = Object.keys(TOOLS) as ToolName[];

export class Panel {
  readonly #view = recall<{ isOpen: boolean; isLeft: boolean }>("view") ?? { isOpen: false, isLeft: false };
  readonly #host = new Host();
  readonly #desk: Desk;
  readonly #stop = new AbortController();
  readonly #outlines = new Outlines(() => this.#view.isOpen ? (this.#picking ?? this.#desk).outlines() : undefined);
  readonly #list = new CardList();
  readonly #badge = h("span", { class: "badge" });
  readonly #launcher = launcher(this.#badge, () => this.#toggle());
  readonly #tools = TOOL_NAMES.map((name) => toolButton(name, () => this.#pick(name)));
  readonly #form = h("div");
  readonly #news = h("p", { class: "news", role: "alert" });
  readonly #announcer = new Announcer();
  readonly #empty = welcome();
  readonly #sendAll = button("Send all drafts", () => this.#desk.send(this.#desk.state.drafts), "primary");
  readonly #panel: HTMLElement;
  #picking?: Picking;
  /** The note that the form is showing. */
  #written?: Note;

  constructor(readonly repairs: Repairs, suggestions: Suggestions) {
    this.#desk = new Desk(repairs, suggestions, (news) => this.#onDeskChange(news));
    this.#panel = h(
      "section",
      { class: "panel", "aria-label": "Review", onkeydown: (event) => this.#onPanelKey(event) },
      header(() => this.#change({ isLeft: !this.#view.isLeft }), () => this.#toggle()),
      h("div", { class: "tools", role: "group", "aria-label": "Mark" }, ...this.#tools),
      h("div", { class: "body" }, this.#news, this.#form, this.#sendAll, this.#empty, this.#list.element),
    );
    this.#host.surface.append(this.#outlines.layer, this.#launcher, this.#panel, this.#announcer.element);
    addEventListener("keydown", (event) => this.#onPageKey(event), { capture: true, signal: this.#stop.signal });
    suggestions.onChange = () => this.#render();
    repairs.onChange(() => this.#render());
    this.mount();
    this.#render();
    // A reload in the middle of a sentence must not send the rest of it to the app.
    if (this.#view.isOpen && this.#written) this.#focus();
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
    const field = this.#form.querySelector("textarea");
    (this.#view.isOpen ? field ?? this.#tools[0] : this.#launcher).focus();
    field?.setSelectionRange(field.value.length, field.value.length);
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
    this.#announcer.say(this.repairs.list().map(({ status }, at) => `Finding ${at + 1}: ${STATES[status].label}.`));
    this.#renderForm();
    this.#list.show(items);
    this.#outlines.follow();
  }
}
