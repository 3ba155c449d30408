/** Reads a `.env` file. Its names and values appear in no message. */
import { positionOf, type Source } from "../../core/diagnostic.ts";

export interface Dotenv {
  values: Map<string, string>;
  ignored: { line: number; reason: string }[];
}

const BLANKS = /[^\S\r\n]*/.source;
const QUOTED = /"(?:[^"\\]|\\[^])*"|'[^']*'|`[^`]*`/.source;
const REST_OF_LINE = /[^\r\n]*/.source;
const QUOTED_ENTRY = `(?<name>[^\\s=#]+)${BLANKS}=${BLANKS}(?<quoted>${QUOTED})${BLANKS}(?:#${REST_OF_LINE})?`;
/** A name with a quoted value, which may span lines, or else one line. */
const ENTRY = new RegExp(
  `${BLANKS}(?:export[ \\t]+)?(?:${QUOTED_ENTRY}|(?<line>${REST_OF_LINE}))(?:\\r\\n?|\\n|$)`,
  "gy",
);

const ESCAPES: Record<string, string> = { n: "\n", r: "\r", '"': '"', "\\": "\\", "$": "$" };

/** Only double quotes have escapes. */
function unquoted(quoted: string): string {
  const text = quoted.slice(1, -1).replaceAll("\r\n", "\n");
  return quoted[0] === '"' ? text.replace(/\\([nr"\\$])/g, (_, letter) => ESCAPES[letter]) : text;
}

/** Gives the name and value of a line with no quoted value, or why it is ignored. */
function plainEntry(line: string): { name: string; value: string } | string {
  const equals = line.indexOf("=");
  if (equals < 0) return 'it has no "="';
  if (equals === 0) return "its name is empty";
  // A `#` starts a comment only after a blank, so that a password or a colour may hold one.
  const value = line.slice(equals + 1).replace(/\s#.*/, "").trim();
  if (/^["']/.test(value)) return "its quotes are not closed at the end of the value";
  return { name: line.slice(0, equals).trim(), value };
}

export function parseDotenv(source: Source): Dotenv {
  const dotenv: Dotenv = { values: new Map(), ignored: [] };
  for (const { 0: whole, groups = {}, index } of source.text.matchAll(ENTRY)) {
    const { name, quoted, line = "" } = groups;
    if (!quoted && (line.trim() === "" || line[0] === "#")) continue;
    const entry = quoted ? { name, value: unquoted(quoted) } : plainEntry(line);
    if (typeof entry !== "string" && !whole.includes("\0")) dotenv.values.set(entry.name, entry.value);
    else {
      const reason = typeof entry === "string" ? entry : "it has a NUL byte";
      dotenv.ignored.push({ line: positionOf({ source, start: index, end: index }).line, reason });
    }
  }
  return dotenv;
}
