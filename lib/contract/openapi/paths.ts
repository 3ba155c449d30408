/** Path templates, such as `/pets/{id}`. */
import { percentDecode } from "../../core/text.ts";

/** The names in a path template, in order. */
export function pathNames(path: string): string[] {
  return [...path.matchAll(/\{([^{}]+)\}/g)].map((match) => match[1]);
}

/** A pattern for fixed text of a path, in which a space or a letter outside ASCII may have been encoded. */
function spellingsOf(text: string): string {
  const spellings = new Set([text, encodeURI(text.toWellFormed())]);
  return `(?:${[...spellings].map((one) => one.replace(/[^\w/]/g, "\\$&")).join("|")})`;
}

function matchWith(valuePattern: string, template: string, pathname: string): Map<string, string> | undefined {
  const literals = template.split(/[?#]/)[0].replace(/\/$/, "").split(/\{[^{}]+\}/);
  const match = new RegExp(`${literals.map(spellingsOf).join(`(${valuePattern})`)}/?$`).exec(pathname);
  return match ? new Map(pathNames(template).map((name, index) => [name, match[index + 1] ?? ""])) : undefined;
}

/** The values of a template's parameters in a real path, which may start with a server's base path. */
export function matchPath(template: string, pathname: string): Map<string, string> | undefined {
  const encoded = matchWith("[^/]*", template, pathname);
  return encoded && new Map([...encoded].map(([name, value]) => [name, percentDecode(value)]));
}

/**
 * The values, still encoded, in a path that is known to call this template. A value may then hold slashes, and a
 * rewrite may have replaced the fixed segments at the start.
 */
export function encodedPathValues(template: string, pathname: string): Map<string, string> | undefined {
  const variablePart = template.replace(/^(?:\/[^/{]*)+(?=\/)/, "");
  return matchWith("[^/]*", template, pathname) ?? matchWith(".*?", template, pathname) ??
    matchWith("[^/]*", variablePart, pathname);
}
