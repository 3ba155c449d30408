/** Shapes with rules of their own, so that a mistake is found at its line when the file loads. */
import { collecting, type Diagnostic, error } from "../diagnostic.ts";
import { listOf, refine } from "./collections.ts";
import { text } from "./scalars.ts";
import { type Shape, spanOf } from "./shape.ts";

/** Text that `check` accepts without throwing a `Problem`. */
export function checkedText(label: string, check: (text: string) => unknown): Shape<string> {
  const shape = refine(text, (value, node, problems) => {
    collecting(problems, () => check(value), node);
    return value;
  });
  return { ...shape, label };
}

/** Reports an error at one key of a mapping, or with no key at the mapping itself. */
export type Complain = (key: string | undefined, message: string) => void;

/** A mapping whose keys must also agree with each other. */
export function withRules<T extends object>(
  shape: Shape<T>,
  rules: (value: T, complain: Complain, problems: Diagnostic[]) => void,
): Shape<T> {
  return refine(shape, (value, _node, problems) => {
    rules(value, (key, message) => problems.push(error("invalid-value", message, spanOf(value, key))), problems);
    return value;
  });
}

export const texts: Shape<string[]> = listOf(text);
