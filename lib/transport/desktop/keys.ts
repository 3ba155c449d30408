/** Key names, such as `Control+a`, as xdotool takes them. They are the names that a browser step takes. */
import { own } from "../../core/json.ts";
import { chordOf, type Modifier } from "../browser/keys.ts";

/** Suites for macOS use Meta (Command) where Linux applications use Control. */
const MODIFIERS: Record<Modifier, string> = { alt: "alt", control: "ctrl", meta: "ctrl", shift: "shift" };

/** X's names for the keys that it calls otherwise. */
const KEYSYMS: Record<string, string> = {
  ...{ Backspace: "BackSpace", Enter: "Return", CapsLock: "Caps_Lock", PageUp: "Prior", PageDown: "Next" },
  ...{ ArrowLeft: "Left", ArrowUp: "Up", ArrowRight: "Right", ArrowDown: "Down", ContextMenu: "Menu" },
  ...{ Shift: "Shift_L", Control: "Control_L", Alt: "Alt_L", Meta: "Super_L" },
};

function keysymOf(key: string): string {
  const [character, ...rest] = key;
  if (rest.length > 0) return own(KEYSYMS, key) ?? key;
  return `U${character.codePointAt(0)?.toString(16).padStart(4, "0")}`;
}

/** Any other character needs a key to be mapped to it for a moment, which a busy application can miss. */
export function isOnKeyboard(text: string): boolean {
  return /^[ -~\t\n]*$/.test(text);
}

/** Nothing if it names no key. */
export function keystrokeOf(written: string): string | undefined {
  const chord = chordOf(written);
  return chord && [...new Set(chord.held.map((name) => MODIFIERS[name])), keysymOf(chord.key.key)].join("+");
}
