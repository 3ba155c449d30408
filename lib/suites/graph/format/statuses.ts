/** The statuses that a step's checks name. A refusal or a redirect is what the step wants only if it is named. */
import { isNumber, toDouble } from "../../../core/json.ts";
import { parseExpression } from "../../../expr/parse.ts";
import type { Expression } from "../../../expr/tree.ts";
import type { StatusPattern } from "../../../transport/status.ts";

function isStatus(expression: Expression): boolean {
  return expression.kind === "name" && expression.name === "status";
}

function isCloseCode(expression: Expression): boolean {
  if (expression.kind !== "member") return false;
  const { target, key } = expression;
  return target.kind === "name" && target.name === "closed" && key.kind === "literal" && key.value === "code";
}

function constantsIn(expression: Expression): StatusPattern[] {
  if (expression.kind === "list") return expression.items.flatMap(constantsIn);
  return expression.kind === "literal" && isNumber(expression.value) ? [toDouble(expression.value)] : [];
}

/** The expressions that a subject is required to equal or to be in. Under a `!` it is not required to. */
function targetsOf(expression: Expression, isSubject: (part: Expression) => boolean): Expression[] {
  const within = (part: Expression): Expression[] => targetsOf(part, isSubject);
  if (expression.kind === "and" || expression.kind === "or") return expression.operands.flatMap(within);
  if (expression.kind === "choice") return [expression.then, expression.otherwise].flatMap(within);
  if (expression.kind !== "compare") return [];
  const { operator, left, right } = expression;
  if (operator === "==" && isSubject(right)) return [left];
  return (operator === "==" || operator === "in") && isSubject(left) ? [right] : [];
}

/** What `status` is required to be. */
export function statusTargets(expression: Expression): Expression[] {
  return targetsOf(expression, isStatus);
}

/** What `closed.code`, the code that a stream ended with, is required to be. */
export function closeCodeTargets(expression: Expression): Expression[] {
  return targetsOf(expression, isCloseCode);
}

/** Those that are written as numbers, which can be told before anything runs. */
export function statusesNamedBy(checks: readonly string[] = []): StatusPattern[] {
  return checks.flatMap((check) => statusTargets(parseExpression(check))).flatMap(constantsIn);
}
