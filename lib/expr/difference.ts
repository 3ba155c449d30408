/** Where two JSON values differ, a line for each place. */
import { jsonEquals } from "../core/decimal.ts";
import { isObject, type Json, own } from "../core/json.ts";
import { describe } from "./values.ts";

const MOST_DIFFERENCES = 10;

export interface DifferenceOptions {
  /** What only `actual` has is no difference. */
  mayHaveMore?: boolean;
}

function* differencesAt(
  path: string,
  expected: Json | undefined,
  actual: Json | undefined,
  options: DifferenceOptions,
): Generator<string> {
  if (Array.isArray(expected) && Array.isArray(actual) && !options.mayHaveMore) {
    for (let index = 0; index < Math.max(expected.length, actual.length); index++) {
      yield* differencesAt(`${path}[${index}]`, expected[index], actual[index], options);
    }
  } else if (isObject(expected) && isObject(actual)) {
    for (const key of new Set([...Object.keys(expected), ...Object.keys(actual)])) {
      const step = /^[A-Za-z_]\w*$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
      yield* differencesAt(path + step, own(expected, key), own(actual, key), options);
    }
  } else if (expected === undefined) {
    if (!options.mayHaveMore) yield `at ${path}: expected nothing, got ${describe(actual ?? null)}`;
  } else if (actual === undefined || !jsonEquals(expected, actual)) {
    const got = actual === undefined ? "nothing" : describe(actual);
    yield `${path && `at ${path}: `}expected ${describe(expected)}, got ${got}`;
  }
}

/** The first few, such as `at .items[2].price: expected 5, got 7`. */
export function differences(expected: Json, actual: Json, options: DifferenceOptions = {}): string[] {
  return differencesAt("", expected, actual, options).take(MOST_DIFFERENCES).toArray();
}
