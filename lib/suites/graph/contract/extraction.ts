/** Follows an extract path through the types that a contract declares. */
import { fromDollarPath } from "../../../query/gjson/mod.ts";

/** The key that stands for any element of a list. */
export const EACH = "#";

const COMPONENT = /(#\((?:"(?:[^"\\]|\\.)*"|\([^()]*\)|[^()"])*\)#?|(?:\\.|[^.|\\])+)([.|]|$)/gy;

/** The keys of a GJSON path, as far as they can be told without data: up to a wildcard, a pipe or a reshaping modifier. */
export function keysOf(path: string): { keys: string[]; complete: boolean } {
  const keys: string[] = [];
  for (const [, part, separator] of fromDollarPath(path).matchAll(COMPONENT)) {
    if (part.startsWith("#")) keys.push(EACH);
    else if (part !== "@this" && part !== "@reverse") {
      if (/^[@[{!]|(?<!\\)[*?]/.test(part)) return { keys, complete: false };
      keys.push(part.replace(/\\(.)/gs, "$1"));
    }
    if (separator === "|") return { keys, complete: false };
  }
  return { keys, complete: true };
}

/** The first fault along `keys`, if there is one. */
export function faultAlong<T extends object, K>(
  start: T,
  keys: readonly K[],
  move: (from: T, key: K) => T | string | undefined,
): string | undefined {
  let at: T | string | undefined = start;
  for (const key of keys) {
    if (typeof at !== "object") break;
    at = move(at, key);
  }
  return typeof at === "string" ? at : undefined;
}
