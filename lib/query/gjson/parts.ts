/** Reads single values out of a large JSON text, without building the rest. */
import { type Json, parseJson } from "../../core/json.ts";
import { nextItem, skipSpace, skipString, skipValue, unquote } from "./scan.ts";

/** After this many passes over the text, parsing it whole is cheaper. */
const MOST_SCANS = 8;

function itemText(array: string, index: number): string | undefined {
  let at = nextItem(array, 1);
  for (let count = 0; at >= 0 && count < index; count++) at = nextItem(array, skipValue(array, at));
  return at < 0 ? undefined : array.slice(at, skipValue(array, at));
}

/** Nothing for a key that stands twice, since the query languages differ on which one counts. */
function memberText(object: string, key: string): string | undefined {
  let found: string | undefined;
  for (let at = nextItem(object, 1); at >= 0;) {
    const nameEnd = skipString(object, at);
    const start = nextItem(object, nameEnd);
    const end = skipValue(object, start);
    if (unquote(object.slice(at, nameEnd)) === key) {
      if (found !== undefined) return undefined;
      found = object.slice(start, end);
    }
    at = nextItem(object, end);
  }
  return found;
}

/** A value as its text, with the parts of it that have been looked up. */
interface Part {
  text: string;
  inner: Map<string, Part | undefined>;
  value?: Json;
}

export class PartFinder {
  #root: Part;
  #scanned = 0;

  /** `text` must be valid JSON. */
  constructor(readonly text: string) {
    this.#root = { text: text.slice(skipSpace(text, 0)), inner: new Map() };
  }

  /** The value under some keys and indexes. Nothing does not say that it is absent, only that it was not found this way. */
  find(keys: readonly string[]): Json | undefined {
    let part: Part | undefined = this.#root;
    for (const key of keys) part &&= this.#innerPart(part, key);
    if (part) part.value ??= parseJson(part.text);
    return part?.value;
  }

  #innerPart({ text, inner }: Part, key: string): Part | undefined {
    if (inner.has(key) || this.#scanned >= MOST_SCANS * this.text.length) return inner.get(key);
    this.#scanned += text.length;
    const isIndex = text[0] === "[" && /^(?:0|[1-9]\d*)$/.test(key);
    const found = isIndex ? itemText(text, Number(key)) : text[0] === "{" ? memberText(text, key) : undefined;
    inner.set(key, found === undefined ? undefined : { text: found, inner: new Map() });
    return inner.get(key);
  }
}
