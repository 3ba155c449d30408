/** Criterion Objects: simple, regex, JSONPath and XPath. One that cannot be evaluated fails, and says why. */
import { boundedTest } from "../../../core/deadline.ts";
import { collecting, messageOf, Problem, problem, type Span } from "../../../core/diagnostic.ts";
import type { Json } from "../../../core/json.ts";
import { spanOf } from "../../../core/shape/mod.ts";
import { asText, showValue } from "../../../core/text.ts";
import { compileRe2 } from "../../../query/re2.ts";
import type { WrittenCriterion } from "../document/shapes.ts";
import type { Compiler } from "./compiler.ts";
import { parseCondition, truth } from "./condition.ts";
import { fill } from "./embed.ts";
import type { Scope } from "./scope.ts";

export interface Verdict {
  passed: boolean;
  /** For a failure: what was found instead. */
  reason?: string;
  /** It could not be evaluated, and `reason` says why. */
  broken?: boolean;
}

export interface Criterion {
  type: string;
  condition: string;
  context?: string;
  span?: Span;
  judge(scope: Scope): Verdict;
}

/** Gives what was found instead, or nothing when the criterion holds. */
type Test = (scope: Scope) => string | undefined;

function simple(written: WrittenCriterion, compiler: Compiler, span?: Span): Test {
  const text = written.condition;
  const parsed = compiler.conditions.get(text) ?? collecting(compiler.problems, () => parseCondition(text), span);
  if (parsed) compiler.conditions.set(text, parsed);
  for (const expression of parsed?.expressions ?? []) compiler.uses.push({ expression, span });
  return (scope) => {
    const seen = new Map<string, Json | undefined>();
    if (truth(parsed!.condition(scope, seen))) return undefined;
    const values = [...seen].map(([text, value]) => `${text} is ${value === undefined ? "absent" : showValue(value)}`);
    return values.join(", ") || "it is false";
  };
}

/** What JavaScript's strict mode refuses, such as `[[:digit:]]`, `\A` or `\-`, is read as arazzo-cli's engine reads it. */
function regexOf(pattern: string): RegExp {
  const [, flags = "", rest] = /^(?:\(\?([ims]+)\))?(.*)$/s.exec(pattern.replaceAll("(?P<", "(?<"))!;
  try {
    return new RegExp(rest, `${flags}u`);
  } catch { /* The second reading names the fault, if it is one. */ }
  try {
    return compileRe2(pattern);
  } catch (thrown) {
    throw problem("invalid-expression", messageOf(thrown));
  }
}

function typed(written: WrittenCriterion, compiler: Compiler, span?: Span): Test {
  const { type } = written.type!;
  if (written.context === undefined) {
    compiler.error("missing-required-field", `a ${type} criterion needs a context, such as $response.body`, span);
    return () => "";
  }
  const context = compiler.expression(written.context, spanOf(written, "context"));
  const template = compiler.template(written.condition, span);
  const fixed = template.length === 1 ? written.condition : undefined;
  let test: (value: Json, scope: Scope) => string | undefined;
  if (type === "regex") {
    if (/^\/\^.*\/[a-z]*$/.test(written.condition)) {
      compiler.warn(
        "invalid-expression",
        "the slashes are part of this pattern; leave them out, and write (?i) for /i",
        span,
      );
    }
    const pattern = fixed === undefined ? undefined : collecting(compiler.problems, () => regexOf(fixed), span);
    test = (value, scope) =>
      boundedTest(pattern ?? regexOf(fill(template, scope)), asText(value))
        ? undefined
        : `${written.context} is ${showValue(value)}`;
  } else {
    const queryOf = compiler.query(written.type!, fixed, span, spanOf(written, "type"));
    const filled = (scope: Scope) => fill(template, scope, type === "xpath" ? "xpath" : "jsonpath");
    test = (value, scope) => {
      const query = queryOf(fixed ?? filled(scope));
      if (query.test?.(value) ?? query.select(value).length > 0) return undefined;
      const [found] = query.select(value);
      return `it ${found === undefined ? "selects nothing" : `is ${showValue(found)}`} in ${written.context}`;
    };
  }
  return (scope) => {
    const value = context(scope);
    if (value === undefined || value === null) return `${written.context} is ${value === null ? "null" : "absent"}`;
    return test(value, scope);
  };
}

export function compileCriterion(written: WrittenCriterion, compiler: Compiler): Criterion {
  const type = written.type?.type ?? "simple";
  const span = spanOf(written, "condition");
  const test = (type === "simple" ? simple : typed)(written, compiler, span);
  const judge = (scope: Scope): Verdict => {
    try {
      const reason = test(scope);
      return { passed: reason === undefined, reason };
    } catch (thrown) {
      if (!(thrown instanceof Problem)) throw thrown;
      return { passed: false, reason: thrown.message, broken: true };
    }
  };
  return { type, condition: written.condition, context: written.context, span, judge };
}
