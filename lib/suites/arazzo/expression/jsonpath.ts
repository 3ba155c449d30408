/** JSONPath criteria as people write them, which RFC 9535 would refuse or read otherwise. */
import { isObject, type Json } from "../../../core/json.ts";
import { type Condition, ConditionParser } from "./condition.ts";
import type { Scope } from "./scope.ts";

const QUOTED = /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"/g;

/** The text with what is inside quotes and square brackets blanked out, and its length kept. */
function outline(text: string): string {
  let depth = 0;
  return text.replace(QUOTED, (quoted) => "_".repeat(quoted.length)).replace(/[^]/g, (character) => {
    if (character === "[") depth++;
    else if (character === "]") depth--;
    else if (depth > 0) return "_";
    return character;
  });
}

/** Whether a condition compares what a query selects, as `$.status == 'ok'` does. */
export function isComparison(condition: string): boolean {
  return /[=!]=|[<>]/.test(outline(condition));
}

/** Compiles a query, and gives the function that selects with it from the criterion's context. */
export type PathCompiler = (path: string) => (scope: Scope) => Json[];

/** A simple condition whose operands may also be queries. Strings compare as in JSONPath, with their case. */
export class PathComparisonParser extends ConditionParser {
  protected override ignoresCase = false;
  readonly #outline: string;

  constructor(text: string, readonly compilePath: PathCompiler) {
    super(text);
    this.#outline = outline(text);
  }

  protected override reference(): Condition | undefined {
    const pattern = /\$(?![A-Za-z])[^\s=!<>&|()]*/y;
    pattern.lastIndex = this.at;
    if (!pattern.test(this.#outline)) return super.reference();
    const path = this.text.slice(this.at, pattern.lastIndex);
    this.at = pattern.lastIndex;
    const select = this.compilePath(path);
    const measure = path.endsWith(".length") ? this.#measure(path.slice(0, -".length".length)) : undefined;
    return ({ scope }) => {
      const found = select(scope);
      if (found.length === 0) return measure?.(scope);
      return found.length === 1 ? found[0] : found;
    };
  }

  /** For `.length`: how many nodes a filter or wildcard selects, or else the length of the one list or string. */
  #measure(path: string): (scope: Scope) => number | undefined {
    const select = this.compilePath(path);
    const selectsMany = /\[\?|\*|\.\./.test(path.replace(QUOTED, ""));
    return (scope) => {
      const found = select(scope);
      if (selectsMany) return found.length;
      const [value] = found;
      return Array.isArray(value) || typeof value === "string" ? [...value].length : undefined;
    };
  }
}

/**
 * Under RFC 9535, `$[?@.status == 'ok']` on an object tests each member of the object. The author meant the object
 * itself if it has a name that the filter reads, and none of its members does.
 */
export function filtersRootObject(query: string, context: Json): boolean {
  if (!/^\$\[\s*\?/.test(query) || !isObject(context)) return false;
  const reads = query.matchAll(/@(?:\.([\p{L}\p{N}_]+)|\['([^']*)'\]|\["([^"]*)"\])/gu);
  const names = [...reads].map((match) => match.slice(1).join(""));
  const hasName = (value: Json): boolean => isObject(value) && names.some((name) => Object.hasOwn(value, name));
  return hasName(context) && !Object.values(context).some(hasName);
}

/** Gössner's draft, the one version that Arazzo 1.0 names, writes `@.items.length` for `length(@.items)`. */
export function fromGoessnerDraft(query: string): string {
  const lengths = new RegExp(`${QUOTED.source}|(@[\\w.]*)\\.length\\b(?=\\s*[=!<>])`, "g");
  return query.replace(lengths, (whole, path?: string) => path === undefined ? whole : `length(${path})`);
}
