/** Finds the items in the body of a list. */
import { isObject, type Json } from "../../core/json.ts";

export interface Page {
  items: Json[];
  /** Where the body holds them. */
  keys: string[];
}

const DEEPEST = 2;

function listsIn(value: Json | undefined, keys: string[]): Page[] {
  if (Array.isArray(value)) return [{ keys, items: value }];
  if (!isObject(value) || keys.length === DEEPEST) return [];
  return Object.entries(value).flatMap(([key, inner]) => listsIn(inner, [...keys, key]));
}

/** Higher for a list that is more likely to hold the items. */
function rank({ keys, items }: Page): number {
  const hasUsualName = /^(?:data|items|results|values?|records|content|entries)$/.test(keys.at(-1) ?? "");
  const isAside = /link|error|warning|sort/i.test(keys.join());
  return Number(hasUsualName) * 4 + Number(items.some(isObject)) * 2 - Number(isAside) * 8 - keys.length / 2;
}

/** The items of a body that is a list, or that holds one. */
export function pageOf(body: Json | undefined): Page | undefined {
  return listsIn(body, []).sort((a, b) => rank(b) - rank(a)).at(0);
}
