/** Splits a command line into words, as a POSIX shell, cmd.exe or PowerShell would. */
import { problem } from "../../core/diagnostic.ts";
import { fromByteString, toByteString, utf8 } from "../../core/text.ts";

/** A shell variable in a word stands between two of these, which no command line can hold. */
export const VARIABLE_MARK = "\0";

const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t", b: "\b", f: "\f", v: "\v", a: "\x07", e: "\x1b" };

/** The inside of `$'…'`, whose escapes stand for bytes or for characters. */
function unescaped(text: string): string {
  const bytes = toByteString(utf8(text)).replace(/\\(x[\da-f]{1,2}|u[\da-f]{4}|[0-7]{1,3}|.)/gis, (_, code: string) => {
    if (/^u./i.test(code)) return toByteString(utf8(JSON.parse(`"\\u${code.slice(1)}"`)));
    if (/^x./.test(code)) return String.fromCharCode(parseInt(code.slice(1), 16));
    return /^[0-7]/.test(code) ? String.fromCharCode(parseInt(code, 8)) : ESCAPES[code] ?? code;
  });
  return new TextDecoder().decode(fromByteString(bytes));
}

/** Undoes the backslashes that `escapable` allows, and marks the variables. */
function expanded(text: string, escapable: RegExp): string {
  return text.replace(/\\(.)|\$\{(\w+)\}|\$([A-Za-z_]\w*)|(\$\(|`)/gs, (whole, escaped, braced, bare, command) => {
    if (command) {
      throw problem("bad-curl", `the line runs another command, with ${command}`, {
        advice: "put its result in a variable",
      });
    }
    if (escaped === undefined) return VARIABLE_MARK + (braced ?? bare) + VARIABLE_MARK;
    if (escaped === "\n") return "";
    return escapable.test(escaped) ? escaped : whole;
  });
}

/** Each way to write a piece of a word, with what its inside stands for. */
const PIECES: { pattern: RegExp; read(inside: string): string }[] = [
  { pattern: /\$'((?:[^'\\]|\\.)*)'/sy, read: unescaped },
  { pattern: /'([^']*)'/y, read: String },
  { pattern: /"((?:[^"\\]|\\.)*)"/sy, read: (inside) => expanded(inside, /["\\$`]/) },
  { pattern: /((?:[^\s'"\\$|;]|\\.|\$(?!'))+)/sy, read: (inside) => expanded(inside, /./s) },
];

/** cmd.exe has `^` as its escape. Browsers put it before every quote, and break a line in a value with `^` and two breaks. */
function fromCmd(line: string): string {
  const plain = line.replace(/\^\n\n|\^\n|\^(.)/g, (whole, escaped) => escaped ?? (whole.length > 2 ? "\n" : " "));
  return plain.replace(/[$`]/g, "\\$&");
}

/** The words up to the first pipe or redirection. */
export function shellWords(commandLine: string): string[] {
  const typed = commandLine.replaceAll("\r\n", "\n").replace(/^\s*[$>%] /, "");
  const line = /\^"| \^\n/.test(typed) && !/ (?:\$?'|\\\n)/.test(typed)
    ? fromCmd(typed)
    : typed.replace(/ [\\`] *\n/g, " ");
  const words: string[] = [];
  let word: string | undefined;
  for (let at = 0; at < line.length;) {
    if (/[|;]/.test(line[at]) || (word === undefined && /^(?:[#>]|2>|&&)/.test(line.slice(at, at + 2)))) break;
    if (/\s/.test(line[at])) {
      if (word !== undefined) words.push(word);
      word = undefined;
      at++;
      continue;
    }
    const piece = pieceAt(line, at);
    word = (word ?? "") + piece.text;
    at = piece.end;
  }
  return word === undefined ? words : [...words, word];
}

function pieceAt(line: string, at: number): { text: string; end: number } {
  for (const { pattern, read } of PIECES) {
    pattern.lastIndex = at;
    const match = pattern.exec(line);
    if (match) return { text: read(match[1]), end: at + match[0].length };
  }
  throw problem("bad-curl", `the ${line[at]} at character ${at + 1} of the line is never closed`);
}
