/** The statuses that a step's checks name. A refusal or a redirect is what the step wants only if it is named. */
import { isNumber, toDouble } from "../../../core/json.ts";
import { parseExpression } from "../../../expr/parse.ts";
import type { Expression } from "../../../expr/tree.ts";
import type { StatusPattern } from "../../../transport/status.ts";

function isStatus(expression: Expression): boolean {
  return expression.kind === "name" && expression.name === "status";
}

function constantsIn(expression: Expression): StatusPattern[] {
  if (expression.kind === "list") return expression.items.flatMap(constantsIn);
  return expression.kind === "literal" && isNumber(expression.value) ? [toDouble(expression.value)] : [];
}

/** The expressions that `status` is required to equal or to be in. Under a `!` it is not required to. */
export function statusTargets(expression: Expression): Expression[] {
  if (expression.kind === "and" || expression.kind === "or") return expression.operands.flatMap(statusTargets);
  if (expression.kind === "choice") return [expression.then, expression.otherwise].flatMap(statusTargets);
  if (expression.kind !== "compare") return [];
  const { operator, left, right } = expression;
  if (operator === "==" && isStatus(right)) return [left];
  return (operator === "==" || operator === "in") && isStatus(left) ? [right] : [];
}

/** Those that are written as numbers, which can be told before anything runs. */
export function statusesNamedBy(checks: readonly string[] = []): StatusPattern[] {
  return checks.flatMap((check) => statusTargets(parseExpression(check))).flatMap(constantsIn);
}
