/** Where a JSON template puts its keys and inputs, found without rendering it: every block counts as sent. */

/** Stands in a path for any element of a list, and for a key that is itself a placeholder. */
export const ELEMENT = Symbol("element");
export const COMPUTED = Symbol("computed");
export type Step = string | typeof ELEMENT | typeof COMPUTED;

export interface Placement {
  path: Step[];
  /** The input that goes here. Absent for the key itself. */
  input?: string;
  /** The placeholder is the whole of an unquoted value, so it may stand for an object or a list. */
  bare?: boolean;
}

const TOKEN = /\{\{([?#/]?)([^{}"]*)\}\}|"((?:[^"\\]|\\.)*)"(\s*:)?|[{}[\]]/gs;
const USE = /\{\{(?:#|(?![?/]))\s*([^{}\s.@][^{}]*?)\s*\}\}/g;

/** The inputs whose values a piece of template text sends. */
export function inputsIn(text: string): string[] {
  return [...text.matchAll(USE)].map((match) => match[1]);
}

function keyOf(written: string): Step {
  try {
    return written.includes("{{") ? COMPUTED : JSON.parse(`"${written}"`);
  } catch {
    return written;
  }
}

export function placementsIn(template: string): Placement[] {
  const found: Placement[] = [];
  const path: Step[] = [];
  for (const [token, block, , text, colon] of template.matchAll(TOKEN)) {
    if (token === "{" || token === "[") path.push(token === "[" ? ELEMENT : COMPUTED);
    else if (token === "}" || token === "]") path.pop();
    else if (colon && path.length > 0) {
      found.push({ path: [...path.slice(0, -1), path[path.length - 1] = keyOf(text)] });
    }
    for (const input of inputsIn(token)) found.push({ path: [...path], input, bare: block === "" });
  }
  return found;
}
