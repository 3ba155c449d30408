/** Key names as the bytes that an xterm sends. */
import { own } from "../../core/json.ts";

const FIXED: Record<string, string> = {
  ...{ Enter: "\r", Tab: "\t", Backspace: "\x7f", Escape: "\x1b", Space: " ", "Shift+Tab": "\x1b[Z" },
  ...{ Insert: "\x1b[2~", Delete: "\x1b[3~", PageUp: "\x1b[5~", PageDown: "\x1b[6~" },
  ...Object.fromEntries([..."PQRS"].map((letter, at) => [`F${at + 1}`, `\x1bO${letter}`])),
  ...Object.fromEntries([15, 17, 18, 19, 20, 21, 23, 24].map((code, at) => [`F${at + 5}`, `\x1b[${code}~`])),
};
const CURSOR: Record<string, string> = { Up: "A", Down: "B", Right: "C", Left: "D", Home: "H", End: "F" };

export const KEY_NAMES: string[] = [...Object.keys(FIXED), ...Object.keys(CURSOR)];

/** Nothing for a name that is no key. */
export function keyBytes(name: string, applicationCursor: boolean): string | undefined {
  if ([...name].length === 1) return name;
  const cursor = own(CURSOR, name.replace(/^Arrow/, ""));
  if (cursor) return `\x1b${applicationCursor ? "O" : "["}${cursor}`;
  const [, letter, character] = /^(?:(?:Control|Ctrl)\+([A-Za-z])|Alt\+(.))$/su.exec(name) ?? [];
  if (letter) return String.fromCharCode(letter.charCodeAt(0) & 31);
  return character ? `\x1b${character}` : own(FIXED, name);
}
