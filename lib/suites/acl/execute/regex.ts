/** The regular expressions of a suite, which are written for Rust's engine. */
import { messageOf } from "../../../core/diagnostic.ts";
import { tuiProblem } from "../../../transport/terminal/control.ts";

const POSIX_CLASSES: Record<string, string> = {
  ...{ alpha: "A-Za-z", digit: "0-9", alnum: "A-Za-z0-9", upper: "A-Z", lower: "a-z", xdigit: "0-9A-Fa-f" },
  ...{ space: "\\s", blank: " \\t", word: "\\w", punct: "!-\\/:-@\\[-`\\{-~" },
};

/** Reads Rust's syntax where it differs: leading flags, `(?P<name>`, `\A`, `\z`, `\x{…}`, POSIX classes and escapes. */
export function regexOf(pattern: string): RegExp {
  const [lead = "", flags = ""] = /^\(\?([ims]+)\)/.exec(pattern) ?? [];
  const source = pattern.slice(lead.length).replace(/\\x\{|\\[pP][A-Z]|\\.|\(\?P<|\[:(\w+):\]/gs, (found, name) => {
    if (name) return POSIX_CLASSES[name] ?? found;
    if (/^\\[pP]./.test(found)) return `${found.slice(0, 2)}{${found[2]}}`;
    if (/^\\[ -/:-@[-`{-~]$/.test(found)) return `\\x${found.charCodeAt(1).toString(16)}`;
    return { "\\A": "(?<![^])", "\\z": "(?![^])", "\\x{": "\\u{", "(?P<": "(?<" }[found] ?? found;
  });
  try {
    // Only without the Unicode flag may a lone bracket or brace stand for itself.
    return new RegExp(source, /\\[pPu]\{|[\ud800-\udfff]/.test(source) ? `${flags}u` : flags);
  } catch (thrown) {
    throw tuiProblem("regex_invalid", messageOf(thrown));
  }
}
