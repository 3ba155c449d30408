/** JSON values as the debugger's variables. References hold only while the run stays stopped. */
import { problem } from "../../core/diagnostic.ts";
import { isObject, type Json, typeOf } from "../../core/json.ts";
import { counted, shorten } from "../../core/text.ts";

const LONGEST_TEXT = 10_000;
const LONGEST_PREVIEW = 80;

export interface Shown {
  value: string;
  type: string;
  /** 0 for a value with no parts. */
  variablesReference: number;
  indexedVariables?: number;
}

function preview(value: Json): string {
  if (Array.isArray(value)) return `[${counted(value.length, "item")}]`;
  if (isObject(value)) return `{${shorten(Object.keys(value).join(", "), LONGEST_PREVIEW)}}`;
  return shorten(JSON.stringify(value), LONGEST_TEXT);
}

export class Variables {
  #held = new Map<number, Json>();
  #last = 0;

  show(value: Json): Shown {
    const hasParts = (Array.isArray(value) || isObject(value)) && Object.keys(value).length > 0;
    if (hasParts) this.#held.set(++this.#last, value);
    const indexedVariables = Array.isArray(value) ? value.length : undefined;
    return {
      value: preview(value),
      type: typeOf(value),
      variablesReference: hasParts ? this.#last : 0,
      indexedVariables,
    };
  }

  /** A scope can be opened even when it is empty. */
  scope(value: Json): number {
    this.#held.set(++this.#last, value);
    return this.#last;
  }

  /** `filter`, `start` and `count` page through a long list. A count of 0 is all. */
  partsOf(reference: number, filter?: string, start: number = 0, count: number = 0): (Shown & { name: string })[] {
    const value = this.#held.get(reference);
    if (value === undefined) throw problem("stale-reference", `there are no variables ${reference} at this stop`);
    if (filter === (Array.isArray(value) ? "named" : "indexed")) return [];
    return Object.entries(value as Record<string, Json>).slice(start, count ? start + count : undefined)
      .map(([name, part]) => ({ name, ...this.show(part ?? null) }));
  }

  forget(): void {
    this.#held.clear();
  }
}
