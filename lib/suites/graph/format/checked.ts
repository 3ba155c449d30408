/** Shapes of text that has a syntax of its own, so that a mistake in it is found at its line when the file loads. */
import { collecting, type Diagnostic, error } from "../../../core/diagnostic.ts";
import { listOf, refine, scalar, type Shape, spanOf, text } from "../../../core/shape/mod.ts";
import { compileRe2 } from "../../../query/re2.ts";
import { lowestStatus, type StatusPattern } from "../../../transport/status.ts";
import { expressionsIn } from "../language/expression.ts";
import { literalsIn, parsePredicate } from "../language/predicate.ts";

/** Text that `check` accepts without throwing a `Problem`. */
export function checkedText(label: string, check: (text: string) => unknown): Shape<string> {
  const shape = refine(text, (value, node, problems) => (collecting(problems, () => check(value), node), value));
  return { ...shape, label };
}

/** A rule about a decoded mapping: `complain` reports an error at one of its keys. */
export function withRules<T extends object>(
  shape: Shape<T>,
  rules: (value: T, complain: (key: string | undefined, message: string) => void, problems: Diagnostic[]) => void,
): Shape<T> {
  return refine(shape, (value, _node, problems) => {
    rules(value, (key, message) => problems.push(error("invalid-value", message, spanOf(value, key))), problems);
    return value;
  });
}

export const texts: Shape<string[]> = listOf(text);

/** A predicate whose quoted strings may hold expressions. */
export const predicate: Shape<string> = checkedText("predicate", (source) => {
  expressionsIn(literalsIn(parsePredicate(source)));
});

/** A predicate whose quoted strings are plain text. */
export const plainPredicate: Shape<string> = checkedText("predicate", parsePredicate);

export const regex: Shape<string> = checkedText("RE2 pattern", compileRe2);

const STATUS_SCHEMA = { type: ["integer", "string"] };

/** A code, a class or a gRPC name, standing for no status below `least` or above `most`. */
export function statusFrom(least: number, most: number = 599): Shape<StatusPattern> {
  const label = `an unquoted status from ${least} to ${most}, a class such as 4xx, or a gRPC status name in that range`;
  return scalar(label, STATUS_SCHEMA, (value) => {
    const lowest = typeof value === "number" || typeof value === "string" ? lowestStatus(value) : undefined;
    return lowest !== undefined && lowest >= least && lowest <= most ? value as StatusPattern : undefined;
  });
}

export const failureStatuses: Shape<StatusPattern[]> = refine(listOf(statusFrom(400)), (statuses, node, problems) => {
  if (statuses.length === 0) problems.push(error("invalid-value", "list at least one status", node));
  return statuses;
});
