/** Changes to a field that go through AT-SPI, and not through the keyboard. */
import { utf8 } from "../../core/text.ts";
import type { Desktop } from "./desktop.ts";
import { ATSPI } from "./element.ts";
import type { Element } from "./tree.ts";

export function isEditable({ states }: Element): boolean {
  return states.has("editable") && !states.has("read_only");
}

/** Chromium, and so Electron, takes text only from the keyboard. */
export function takesTextDirectly({ interfaces }: Element): boolean {
  return interfaces.has("EditableText");
}

/** Tells whether the field took the text. */
export async function setText(desktop: Desktop, { address: to }: Element, text: string): Promise<boolean> {
  const method = `${ATSPI}.EditableText.SetTextContents`;
  return Boolean(await desktop.ask((bus) => bus.call({ to, method, signature: "s", values: [text] })));
}

/** A slider, a spin button and the like. */
export function holdsNumber({ interfaces, role }: Element): boolean {
  return interfaces.has("Value") && role !== "progress bar" && role !== "level bar";
}

/** Gives the number that it holds afterwards, which is another if `number` is outside its range. */
export function setNumber(desktop: Desktop, { address }: Element, number: number): Promise<number> {
  return desktop.ask(async (bus) => {
    await bus.setNumber(address, `${ATSPI}.Value.CurrentValue`, number);
    return await bus.property<number>(address, `${ATSPI}.Value.CurrentValue`);
  });
}

/** Tells whether the field took the text. */
export function appendText(desktop: Desktop, { address: to }: Element, text: string): Promise<boolean> {
  return desktop.ask(async (bus) => {
    const end = await bus.property<number>(to, `${ATSPI}.Text.CharacterCount`);
    const values = [end, text, utf8(text).length];
    return Boolean(await bus.call({ to, method: `${ATSPI}.EditableText.InsertText`, signature: "isi", values }));
  });
}

/** This also drops the selection. */
export function moveCaretToEnd(desktop: Desktop, { address: to }: Element): Promise<void> {
  return desktop.ask(async (bus) => {
    const length = await bus.property<number>(to, `${ATSPI}.Text.CharacterCount`);
    await bus.call({ to, method: `${ATSPI}.Text.SetCaretOffset`, signature: "i", values: [length] });
  });
}
