/** Criterion Objects: simple, regex, JSONPath and XPath. One that cannot be evaluated fails, and says why. */
import { boundedTest } from "../../../core/deadline.ts";
import { collecting, messageOf, Problem, problem, type Span } from "../../../core/diagnostic.ts";
import { isObject, type Json } from "../../../core/json.ts";
import { spanOf } from "../../../core/shape/mod.ts";
import { asText, showValue } from "../../../core/text.ts";
import { compileRe2 } from "../../../query/re2.ts";
import type { ExpressionType, WrittenCriterion } from "../format/shapes.ts";
import { truth } from "./comparison.ts";
import type { Compiler, Value } from "./compiler.ts";
import { parseCondition, type ParsedCondition } from "./condition.ts";
import { filtersRootObject, isComparison, PathComparisonParser } from "./jsonpath.ts";
import type { Scope } from "./scope.ts";
import { fill } from "./template.ts";

export type Judgement =
  | { passed: true }
  | {
    passed: false;
    /** What was found instead. */
    reason: string;
    /** It could not be evaluated. */
    isBroken: boolean;
  };

export interface Criterion {
  type: string;
  condition: string;
  context?: string;
  span?: Span;
  /** An action's criteria are judged leniently: see `ComparisonRules`. */
  judge(scope: Scope, isLenient?: boolean): Judgement;
}

/** Gives what was found instead, or nothing when the criterion holds. */
type Test = (scope: Scope, isLenient?: boolean) => string | undefined;

/** Stands for a criterion with an error, whose document is never run. */
const INVALID: Test = () => "it is not valid";

function conditionTest(parsed: ParsedCondition | undefined, compiler: Compiler, span?: Span): Test {
  if (!parsed) return INVALID;
  for (const expression of parsed.expressions) compiler.noteUse(expression, span);
  return (scope, isLenient) => {
    const seen = new Map<string, Json | undefined>();
    if (truth(parsed.condition({ scope, isLenient, seen }))) return undefined;
    const values = [...seen].map(([text, value]) => `${text} is ${value === undefined ? "absent" : showValue(value)}`);
    return values.join(", ") || "it is false";
  };
}

function simpleTest({ condition }: WrittenCriterion, compiler: Compiler, span?: Span): Test {
  const parsed = compiler.conditions.get(condition) ??
    collecting(compiler.problems, () => parseCondition(condition), span);
  if (parsed) compiler.conditions.set(condition, parsed);
  for (const { written, standard } of parsed?.looseSpellings ?? []) compiler.warnLoose(written, standard, span);
  return conditionTest(parsed, compiler, span);
}

/** What JavaScript's strict mode refuses, such as `[[:digit:]]`, `\A` or `\-`, is read as arazzo-cli's engine reads it. */
function regexOf(pattern: string): RegExp {
  const flags = /^\(\?([ims]+)\)/.exec(pattern);
  try {
    return new RegExp(pattern.slice(flags?.[0].length).replaceAll("(?P<", "(?<"), `${flags?.[1] ?? ""}u`);
  } catch { /* The second reading names the fault, if it is one. */ }
  try {
    return compileRe2(pattern);
  } catch (thrown) {
    throw problem("invalid-expression", messageOf(thrown));
  }
}

/** The pattern inside `/^a$/` or `/a/i`. With no anchor and no flag the slashes are literal, as in the path `/pets/`. */
function insideSlashes(condition: string): string | undefined {
  const match = /^\/(.+)\/([gimsu]*)$/s.exec(condition);
  if (!match || (match[2] === "" && !/^\^|\$$/.test(match[1]))) return undefined;
  const flags = [...new Set(match[2].replace(/[gu]/g, ""))].join("");
  return (flags && `(?${flags})`) + match[1];
}

/** A test of the context's value. */
type ContextTest = (value: Json, scope: Scope, isLenient?: boolean) => string | undefined;

function regexTest(written: WrittenCriterion, compiler: Compiler, span?: Span): ContextTest {
  const unwrapped = insideSlashes(written.condition);
  if (unwrapped) compiler.warnLoose("a pattern between slashes", unwrapped, span);
  const pattern = unwrapped ?? written.condition;
  const template = compiler.template(pattern, span, true);
  const fixed = template.length === 1 ? collecting(compiler.problems, () => regexOf(pattern), span) : undefined;
  return (value, scope) => {
    const matches = boundedTest(fixed ?? regexOf(fill(template, scope)), asText(value));
    return matches ? undefined : `${written.context} is ${showValue(value)}`;
  };
}

function queryTest(written: WrittenCriterion, kind: ExpressionType, compiler: Compiler, span?: Span): ContextTest {
  const { condition, context } = written;
  const template = compiler.template(condition, span, true);
  const queryOf = compiler.query(kind, template.length === 1 ? condition : undefined, span, spanOf(written, "type"));
  return (value, scope) => {
    const query = queryOf(fill(template, scope, kind.type === "xpath" ? "xpath" : "jsonpath"));
    const meansObject = kind.type === "jsonpath" && filtersRootObject(condition, value);
    if (meansObject) {
      scope.warn(`${condition} is applied to the object itself, though RFC 9535 would apply it to each member`);
    }
    const subject = meansObject ? [value] : value;
    if (query.test?.(subject) ?? query.select(subject).length > 0) return undefined;
    const [found] = query.select(subject);
    if (found !== undefined) return `it is ${showValue(found)} in ${context}`;
    const testedMembers = !meansObject && isObject(value) && condition.startsWith("$[?");
    return `it selects nothing in ${context}${testedMembers ? ", where a filter tests each member of the object" : ""}`;
  };
}

function comparisonTest(
  condition: string,
  kind: ExpressionType,
  context: Value,
  compiler: Compiler,
  span?: Span,
): Test {
  const standard = "a filter, or a simple condition on $response.body#/POINTER";
  compiler.warnLoose("a comparison outside a JSONPath filter", standard, span);
  const parser = new PathComparisonParser(condition, (path) => {
    const template = compiler.template(path, span, true);
    const queryOf = compiler.query(kind, template.length === 1 ? path : undefined, span);
    return (scope) => queryOf(fill(template, scope, "jsonpath")).select(context(scope) ?? null);
  });
  return conditionTest(collecting(compiler.problems, () => parser.parse(), span), compiler, span);
}

function testOf(written: WrittenCriterion, type: string, compiler: Compiler, span?: Span): Test {
  if (type === "simple") return simpleTest(written, compiler, span);
  if (written.context === undefined) {
    compiler.error("missing-required-field", `a ${type} criterion needs a context, such as $response.body`, span);
    return INVALID;
  }
  const context = compiler.expression(written.context, spanOf(written, "context"));
  const kind = { type, version: written.type?.version ?? written.version } as ExpressionType;
  let test: ContextTest;
  if (type === "regex") test = regexTest(written, compiler, span);
  else if (type === "jsonpath" && isComparison(written.condition)) {
    const compares = comparisonTest(written.condition, kind, context, compiler, span);
    test = (_value, scope, isLenient) => compares(scope, isLenient);
  } else test = queryTest(written, kind, compiler, span);
  return (scope, isLenient) => {
    const value = context(scope);
    if (value === undefined || value === null) return `${written.context} is ${value === null ? "null" : "absent"}`;
    return test(value, scope, isLenient);
  };
}

export function compileCriterion(written: WrittenCriterion, compiler: Compiler): Criterion {
  const { condition, context } = written;
  const span = spanOf(written, "condition");
  const lacksJsonPathType = !written.type && context !== undefined && /^\$[.[]/.test(condition);
  if (lacksJsonPathType) compiler.warnLoose("a JSONPath condition with no type", "type: jsonpath", span);
  const type = written.type?.type ?? (lacksJsonPathType ? "jsonpath" : "simple");
  const test = testOf(written, type, compiler, span);
  const judge = (scope: Scope, isLenient?: boolean): Judgement => {
    try {
      const reason = test(scope, isLenient);
      return reason === undefined ? { passed: true } : { passed: false, reason, isBroken: false };
    } catch (thrown) {
      if (!(thrown instanceof Problem)) throw thrown;
      return { passed: false, reason: thrown.message, isBroken: true };
    }
  };
  return { type, condition, context, span, judge };
}
