/** The form in which a person says what should change. */
import { button, h } from "./html.ts";
import { markName, type Note } from "./marks.ts";

/** In characters. The ledger takes 8192 bytes of a reply, and a character has up to four. */
export const LONGEST_TEXT = 2000;
const INTENTS = { fix: "Fix", change: "Change", question: "Question", approve: "Approve" };
const SEVERITIES = { blocking: "Blocking", important: "Important", suggestion: "Suggestion" };

export interface ComposerActions {
  onInput(): void;
  onSend(): void;
  onSave(): void;
  onCancel(): void;
}

/** Ctrl+Enter or Cmd+Enter. */
export function isSendKey(event: Event): boolean {
  return event instanceof KeyboardEvent && event.key === "Enter" && (event.ctrlKey || event.metaKey);
}

function choice(label: string, options: Record<string, string>, value: string): [HTMLElement, HTMLSelectElement] {
  const items = Object.entries(options).map(([key, text]) =>
    h("option", { value: key, selected: key === value }, text)
  );
  const select = h("select", {}, ...items);
  return [h("label", {}, label, select), select];
}

/** It writes what is typed straight into `note`. */
export function composer(note: Note, { onInput, onSend, onSave, onCancel }: ComposerActions): HTMLElement {
  const maxlength = String(LONGEST_TEXT);
  const instruction = h("textarea", { rows: "3", maxlength, required: true }, note.instruction);
  const placeholder = 'It says "Pay now"';
  const criteria = h("input", { maxlength, placeholder, value: note.successCriteria, "aria-describedby": "quotes" });
  const [intentField, intent] = choice("Kind", INTENTS, note.intent);
  const [severityField, severity] = choice("Severity", SEVERITIES, note.severity);
  const oninput = (): void => {
    const words = { instruction: instruction.value, successCriteria: criteria.value.trim() || undefined };
    Object.assign(note, words, { intent: intent.value, severity: severity.value });
    onInput();
  };
  const ifWritten = (then: () => void) => (): void => {
    instruction.value = instruction.value.trim();
    oninput();
    if (instruction.reportValidity()) then();
  };
  const onkeydown = (event: Event): void => {
    if (isSendKey(event)) ifWritten(onSend)();
  };
  return h(
    "div",
    { class: "composer", role: "group", "aria-label": "New finding", oninput, onkeydown },
    h("p", { class: "target" }, markName(note.mark)),
    h("label", {}, "What should change?", instruction),
    h("label", {}, "Done when", criteria),
    h("p", { class: "help", id: "quotes" }, "Optional. Quoted words must be on the page."),
    h("div", { class: "pair" }, intentField, severityField),
    h(
      "div",
      { class: "actions" },
      button("Send", ifWritten(onSend), "primary"),
      button("Save draft", ifWritten(onSave)),
      button("Cancel", onCancel, "quiet"),
    ),
  );
}
