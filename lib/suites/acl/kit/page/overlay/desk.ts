/** What the person is working on: the note being written, the drafts, and the cards for these and for what was sent. */
import type { Repairs } from "../repairs.ts";
import { keep, newId, recall } from "../storage.ts";
import type { Suggestion, Suggestions } from "../suggestions.ts";
import { card, sentCard, STATES } from "./cards.ts";
import { button, h } from "./html.ts";
import type { Item } from "./list.ts";
import { boxesOf, draftOf, type Mark, markIn, type Note, suggestedMark } from "./marks.ts";
import type { Outline } from "./outlines.ts";

const FINISHED = ["resolved", "dismissed", "cancelled"];

function outlinesOf(mark: Mark, style: string, number?: number): Outline[] {
  return boxesOf(mark).map((box, at) => ({ box, style, label: at === 0 ? number?.toString() : undefined }));
}

export class Desk {
  /** An assistant's edit may reload the page at any time, so all of it is kept as it changes. */
  readonly state = recall<{ writing?: Note; drafts: Note[] }>("desk") ?? { drafts: [] };

  /** `onChange` gets what to tell the person, if anything. */
  constructor(
    readonly repairs: Repairs,
    readonly suggestions: Suggestions,
    readonly onChange: (news?: string) => void,
  ) {}

  keep(): void {
    keep("desk", this.state);
  }

  /** Marking again while writing keeps the words. */
  write(mark: Mark): void {
    const blank = { id: newId("finding"), instruction: "", createdAt: new Date().toISOString() };
    this.state.writing = { ...blank, intent: "fix", severity: "important", ...this.state.writing, mark };
    this.#changed();
  }

  saveDraft(): void {
    if (this.state.writing) this.state.drafts.push(this.state.writing);
    this.stopWriting();
  }

  stopWriting(): void {
    this.state.writing = undefined;
    this.#changed();
  }

  send(notes: readonly Note[]): void {
    const drafts = notes.flatMap((note) => draftOf(note) ?? []);
    const isSent = (note: Note): boolean => drafts.some(({ id }) => id === note.id);
    this.state.drafts = this.state.drafts.filter((note) => !isSent(note));
    if (this.state.writing && isSent(this.state.writing)) this.state.writing = undefined;
    this.repairs.submit(drafts);
    const isWhole = drafts.length === notes.length;
    this.#changed(
      isWhole ? undefined : "Not sent: what was marked is not on this page. Go back to it, or mark it again.",
    );
  }

  /** Newest first. */
  items(): Item[] {
    const { repairs, suggestions, state: { drafts } } = this;
    const sent = [...repairs.sent.values()].map((one, at) => ({
      key: one.finding.id,
      version: `${one.sequence} ${one.pending?.requestId}`,
      build: () => sentCard(one, at + 1, repairs),
    }));
    const saved = drafts.map((note) => ({ key: note.id, version: "draft", build: () => this.#draftCard(note) }));
    const suggested = suggestions.all.map((one) => ({ key: one, version: "", build: () => this.#suggestionCard(one) }));
    return [...saved.toReversed(), ...sent.toReversed(), ...suggested];
  }

  outlines(): Outline[] {
    const { writing, drafts } = this.state;
    const sent = this.repairs.list().flatMap((finding, at) =>
      FINISHED.includes(finding.status) ? [] : outlinesOf(markIn(finding), STATES[finding.status].tone, at + 1)
    );
    const saved = drafts.flatMap(({ mark }) => outlinesOf(mark, "idle draft"));
    return [...sent, ...saved, ...writing ? outlinesOf(writing.mark, "aimed") : []];
  }

  #draftCard(note: Note): HTMLElement {
    const remove = (): void => void (this.state.drafts = this.state.drafts.filter((other) => other !== note));
    const edit = (): void => {
      remove();
      if (this.state.writing?.instruction) this.state.drafts.push(this.state.writing);
      this.state.writing = note;
      this.#changed();
    };
    const discard = (): void => {
      remove();
      this.#changed();
    };
    const buttons = [button("Send", () => this.send([note])), button("Edit", edit), button("Delete", discard, "quiet")];
    return card(
      { label: "Draft", tone: "idle", mark: note.mark },
      note.instruction,
      h("div", { class: "actions" }, ...buttons),
    );
  }

  #suggestionCard(suggestion: Suggestion): HTMLElement {
    const drop = (): void => this.suggestions.drop(suggestion);
    const use = (): void => {
      const head = { id: newId("finding"), createdAt: new Date().toISOString(), instruction: suggestion.text };
      this.state.drafts.push({ ...head, intent: "fix", severity: "suggestion", mark: suggestedMark(suggestion) });
      this.keep();
      drop();
    };
    const buttons = h("div", { class: "actions" }, button("Make a draft", use), button("Ignore", drop, "quiet"));
    return card({ label: suggestion.source, tone: "ask" }, suggestion.text, buttons);
  }

  #changed(news?: string): void {
    this.keep();
    this.onChange(news);
  }
}
