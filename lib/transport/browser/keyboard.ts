/** The keyboard: real key events and text input. */
import { suggestion } from "../../core/suggest.ts";
import { webProblem } from "./failure.ts";
import { chordOf, type Key, KEY_NAMES, keyOf, type Modifier, modifierBits } from "./keys.ts";
import { type Tab, unlessDialog } from "./tab.ts";

/** On macOS these belong to the menu bar, so the page must be told what they mean. */
const MAC_COMMANDS: Record<string, string> = { a: "selectAll", c: "copy", v: "paste", x: "cut", z: "undo" };

async function stroke(tab: Tab, key: Key, held: Modifier[] = []): Promise<void> {
  const send = (type: string, one: Key, down: Modifier[], more: object = {}): Promise<unknown> =>
    unlessDialog(tab.send("Input.dispatchKeyEvent", { ...one, type, modifiers: modifierBits(down), ...more }));
  const text = held.every((name) => name === "shift") ? key.text : undefined;
  const commands = Deno.build.os === "darwin" && held.includes("meta") && MAC_COMMANDS[key.key]
    ? [MAC_COMMANDS[key.key]]
    : [];
  const heldKeys = held.flatMap((name) => keyOf(name) ?? []);
  await Promise.all([
    ...heldKeys.map((one, at) => send("rawKeyDown", one, held.slice(0, at + 1))),
    send(text ? "keyDown" : "rawKeyDown", key, held, { text, commands }),
    send("keyUp", key, held),
    ...heldKeys.toReversed().map((one, at) => send("keyUp", one, held.slice(0, -at - 1))),
  ]);
}

export async function press(tab: Tab, written: string): Promise<void> {
  const chord = chordOf(written);
  if (!chord) {
    throw webProblem("input_invalid", `unknown key "${written}"${suggestion(written, KEY_NAMES, "one character, or")}`);
  }
  await stroke(tab, chord.key, chord.held);
  await tab.settle();
}

/** Puts text at the caret, as an input method does. */
export async function insertText(tab: Tab, text: string): Promise<void> {
  await unlessDialog(tab.send("Input.insertText", { text }));
  await tab.settle();
}

/** Replaces the content of the field aimed at, or with `append` adds to it key by key. */
export async function enterText(tab: Tab, text: string, append: boolean): Promise<void> {
  if (await tab.frame.ask("edit", text, !append)) {
    if (!append) return await (text ? insertText(tab, text) : press(tab, "Delete"));
    for (const character of text) {
      const key = keyOf(character);
      await (key?.code ? stroke(tab, key) : unlessDialog(tab.send("Input.insertText", { text: character })));
    }
  }
  await tab.settle();
}
