/** Key names, such as `Control+a`, as the key events of a US keyboard. */
import { own } from "../../core/json.ts";

export const MODIFIERS = ["alt", "control", "meta", "shift"] as const;
export type Modifier = typeof MODIFIERS[number];

/** The DevTools protocol gives each modifier a bit, in the order above. */
export function modifierBits(modifiers: readonly Modifier[]): number {
  return modifiers.reduce((bits, name) => bits | 1 << MODIFIERS.indexOf(name), 0);
}

export interface Key {
  key: string;
  code: string;
  windowsVirtualKeyCode: number;
  text?: string;
  /** 1 for the left one of two keys. */
  location?: number;
}

const NAMED: Record<string, number> = {
  ...{ Backspace: 8, Tab: 9, Enter: 13, Shift: 16, Control: 17, Alt: 18, Pause: 19, CapsLock: 20, Escape: 27 },
  ...{ PageUp: 33, PageDown: 34, End: 35, Home: 36, ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40 },
  ...{ Insert: 45, Delete: 46, Meta: 91, ContextMenu: 93 },
  ...Object.fromEntries(Array.from({ length: 12 }, (_, at) => [`F${at + 1}`, 112 + at])),
};
const ALIASES: Record<string, string> = {
  ...{ ctrl: "Control", cmd: "Meta", command: "Meta", option: "Alt", esc: "Escape", return: "Enter", space: " " },
  ...{ up: "ArrowUp", down: "ArrowDown", left: "ArrowLeft", right: "ArrowRight", "\n": "Enter" },
  ...Object.fromEntries(Object.keys(NAMED).map((name) => [name.toLowerCase(), name])),
};
/** The characters of a key, without and with Shift. */
const PRINTED: [characters: string, code: string, number: number][] = [
  ...[..."abcdefghijklmnopqrstuvwxyz"].map((letter, at): [string, string, number] => {
    return [letter + letter.toUpperCase(), `Key${letter.toUpperCase()}`, 65 + at];
  }),
  ...[...")!@#$%^&*("].map((sign, digit): [string, string, number] => [digit + sign, `Digit${digit}`, 48 + digit]),
  ["  ", "Space", 32],
  [";:", "Semicolon", 186],
  ["=+", "Equal", 187],
  [",<", "Comma", 188],
  ["-_", "Minus", 189],
  [".>", "Period", 190],
  ["/?", "Slash", 191],
  ["`~", "Backquote", 192],
  ["[{", "BracketLeft", 219],
  ["\\|", "Backslash", 220],
  ["]}", "BracketRight", 221],
  ["'\"", "Quote", 222],
];

export const KEY_NAMES: string[] = [...Object.keys(NAMED), "Space"];

/** One character, or a named key. */
export function keyOf(written: string, shifted: boolean = false): Key | undefined {
  const name = own(ALIASES, written.toLowerCase()) ?? written;
  if (own(NAMED, name)) {
    const key = { key: name, code: name, windowsVirtualKeyCode: NAMED[name] };
    if (MODIFIERS.some((modifier) => modifier === name.toLowerCase())) {
      return { ...key, code: `${name}Left`, location: 1 };
    }
    return name === "Enter" ? { ...key, text: "\r" } : key;
  }
  if ([...name].length !== 1) return undefined;
  const [characters, code, number] = PRINTED.find(([characters]) => characters.includes(name)) ?? [name, "", 0];
  const key = shifted && code ? characters[1] : name;
  return { key, code, windowsVirtualKeyCode: number, text: key };
}

/** `Control+Shift+a`, or nothing if it names no key. */
export function chordOf(written: string): { held: Modifier[]; key: Key } | undefined {
  const parts = written.split(/(?<=[^+])\+/);
  const held = parts.slice(0, -1).map((part) => keyOf(part)?.key.toLowerCase() as Modifier);
  const key = keyOf(parts[parts.length - 1], held.includes("shift"));
  return key && held.every((name) => MODIFIERS.includes(name)) ? { held, key } : undefined;
}
