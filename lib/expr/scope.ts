/** What an expression can read. */
import { type Json, type JsonObject, own } from "../core/json.ts";
import type { Value } from "./values.ts";

/** Gives names their values. */
export interface Scope {
  /** Nothing for an unknown name. It may throw a `Problem` for a known one that has no value now. */
  lookup(name: string): Value | undefined;
  /** The value under some keys of a name, if that is quicker to get than the whole. Nothing says only that it is not. */
  shortcut?(name: string, keys: readonly string[]): Value | undefined;
  /** For "did you mean". */
  names(): string[];
}

/** The running step, which placeholders read whatever the scope of the expression around them. */
export interface Context extends Scope {
  input(name: string): Json | undefined;
  /** `{{step.name}}`. Throws a `Problem` if it has no value. */
  output(step: string, name: string): Value;
  /** Milliseconds since 1970; the same for a whole step. */
  now(): number;
  /** A value that differs from run to run, which a replay repeats. */
  generate(kind: string, make: () => string): string;
  /** `path` is as the plan writes it. */
  readFile(path: string): Uint8Array;
  /** Where a value breaks the JSON Schema in a file. */
  schemaViolations(value: Json, path: string): string[];
}

/** A scope whose names are the keys of `data`, and then those of `outer`. */
export function dataScope(data: JsonObject, outer?: Scope): Scope {
  return {
    lookup: (name) => (Object.hasOwn(data, name) ? own(data, name) : outer?.lookup(name)),
    names: () => [...Object.keys(data), ...outer?.names() ?? []],
  };
}
