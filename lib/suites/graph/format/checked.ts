/** Shapes of text that has a syntax of its own, so that a mistake in it is found at its line when the file loads. */
import { checkedText, type Shape } from "../../../core/shape/mod.ts";
import { compileRe2 } from "../../../query/re2.ts";
import { expressionsIn } from "../language/expression.ts";
import { literalsIn, parsePredicate } from "../language/predicate.ts";

/** A predicate whose quoted strings may hold expressions. */
export const predicate: Shape<string> = checkedText("predicate", (source) => {
  expressionsIn(literalsIn(parsePredicate(source)));
});

/** A predicate whose quoted strings are plain text. */
export const plainPredicate: Shape<string> = checkedText("predicate", parsePredicate);

export const regex: Shape<string> = checkedText("RE2 pattern", compileRe2);
