/** How the form of a JSON body differs from an earlier one. Values are left out: ids and times always differ. */
import { isObject, type Json, own, typeOf } from "../../core/json.ts";
import { listedUpTo } from "../../core/text.ts";

export interface FormChange {
  /** Such as `items.#.sku`; empty for the body itself. */
  path: string;
  kind: "removed" | "added" | "retyped" | "nulled" | "emptied";
  /** For `retyped`, such as `number to string`. */
  types?: string;
}

const DEEPEST = 12;

export function formChanges(before: Json | undefined, after: Json | undefined, at: string[] = []): FormChange[] {
  const path = at.join(".");
  if (before === undefined) return after === undefined ? [] : [{ path, kind: "added" }];
  if (after === undefined) return [{ path, kind: "removed" }];
  if (before === null || at.length > DEEPEST) return [];
  if (after === null) return [{ path, kind: "nulled" }];
  if (typeOf(before) !== typeOf(after)) {
    return [{ path, kind: "retyped", types: `${typeOf(before)} to ${typeOf(after)}` }];
  }
  if (Array.isArray(before) && Array.isArray(after) && before.length > 0) {
    return after.length === 0 ? [{ path, kind: "emptied" }] : formChanges(before[0], after[0], [...at, "#"]);
  }
  if (!isObject(before) || !isObject(after)) return [];
  const keys = new Set([...Object.keys(before), ...Object.keys(after)]);
  return [...keys].flatMap((key) => formChanges(own(before, key), own(after, key), [...at, key]));
}

const WORDS = { removed: "is gone", added: "is new", retyped: "went from", nulled: "is now null", emptied: "is empty" };
const MOST_LISTED = 6;

export function describeChanges(changes: readonly FormChange[]): string {
  const listed = changes
    .map(({ path, kind, types }) => [path || "the body", WORDS[kind], types].filter(Boolean).join(" "));
  return listedUpTo(listed, MOST_LISTED);
}
