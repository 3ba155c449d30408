/** A step's `check`, `save` and `when`. */
import { collecting, Problem, problem, type Span } from "../../../core/diagnostic.ts";
import { isNumber, type Json, type JsonObject, toDouble } from "../../../core/json.ts";
import { isSensitiveName } from "../../../core/sensitive/names.ts";
import { spanOf } from "../../../core/shape/mod.ts";
import { shorten } from "../../../core/text.ts";
import type { ExpectFailure } from "../../../environment/format.ts";
import { evaluate } from "../../../expr/evaluate.ts";
import { judgeCondition, type Judgement } from "../../../expr/explain.ts";
import { parseExpression, parsePredicate } from "../../../expr/parse.ts";
import { kindName } from "../../../expr/values.ts";
import type { RunContext } from "../../../run/context.ts";
import type { Check } from "../../../run/record.ts";
import type { StatusPattern } from "../../../transport/status.ts";
import type { PlannedStep } from "../compose/plan.ts";
import { statusTargets } from "../format/statuses.ts";
import type { SavedValue } from "../format/step.ts";
import { outputOf } from "../project/graph.ts";
import type { StepScope } from "../resolve/scope.ts";

export interface FailedCheck {
  check: Check;
  span?: Span;
}

function oneLine(source: string): string {
  return source.replace(/\s*\n\s*/g, " ").trim();
}

/** Such as `body.total > 5 is false`, and beneath it `body.total was 3`. */
export function explained(source: string, { passed, error, readings, details }: Judgement): string {
  const verdict = error === undefined
    ? `${oneLine(source)} is ${passed}`
    : `${shorten(oneLine(source), 200)}: ${error}`;
  return [verdict, ...readings.map(({ part, value }) => `${oneLine(part)} was ${value}`), ...details].join("\n  ");
}

export function judgeCheck(source: string, scope: StepScope): Check {
  const judgement = judgeCondition(source, parseExpression(source), scope, scope);
  const { passed, sides } = judgement;
  // The sides are kept for views that show them apart. Containers are in the message, as their differences.
  const isSingle = sides && !["list", "map"].includes(kindName(sides.actual));
  return { type: "check", passed, message: explained(source, judgement), expr: source, ...isSingle && sides };
}

/** A value is a secret if the step says so, or if its name or its source's does. */
function isSecret(name: string, { value, secret }: SavedValue): boolean {
  const source = /(\w[\w-]*)["'\]]*\s*$/.exec(value)?.[1] ?? "";
  return secret ?? (isSensitiveName(name) || isSensitiveName(source) || /^\s*cookies\b/.test(value));
}

/** Adds a step's saved values to its `outputs`, each of which may read those before it. Gives those that failed. */
export function saveOutputs(save: PlannedStep["save"], scope: StepScope, outputs: JsonObject): FailedCheck[] {
  const failed: FailedCheck[] = [];
  scope.outputs = outputs;
  for (const [name, saved] of Object.entries(save ?? {})) {
    try {
      const value = scope.evaluate(saved.value);
      outputs[name] = value;
      if (saved.secret) hideWhole(value, scope.step.run);
      else if (isSecret(name, saved)) scope.step.run.redactor.learnCredential(value);
      if (typeof value === "string" || isNumber(value)) scope.state.volatile?.set(String(value), `<${name}>`);
    } catch (thrown) {
      if (!(thrown instanceof Problem)) throw thrown;
      const message = `${name}: ${oneLine(saved.value)}: ${thrown.message}`;
      failed.push({ check: { type: "save", passed: false, message, expr: saved.value }, span: spanOf(saved, "value") });
    }
  }
  return failed;
}

/** However short it is, and every text and number in it. */
function hideWhole(value: Json, run: RunContext): void {
  if (typeof value === "string" || isNumber(value)) run.secrets.add(String(value));
  else if (typeof value === "object") { for (const part of Object.values(value ?? {})) hideWhole(part, run); }
}

/** Why a `when` skips its step, if it does. One that cannot be evaluated is an error, and skips nothing. */
export function skipReason(holder: { when?: string }, scope: StepScope): string | undefined {
  const { when } = holder;
  if (when === undefined) return undefined;
  const { passed, error, readings } = judgeCondition(when, parseExpression(when), scope, scope);
  if (error !== undefined) {
    throw problem("expression-failed", `when ${oneLine(when)}: ${error}`, { span: spanOf(holder, "when") });
  }
  const values = readings.map(({ part, value }) => `${part} was ${value}`).join(", ");
  return passed ? undefined : `${oneLine(when)} is false${values && ` (${values})`}`;
}

/** The statuses that a step names: in `expectFailure`, in `status` assertions, and in what `status` is compared with. */
export function expectedStatuses(
  planned: PlannedStep,
  expectFailure: ExpectFailure | undefined,
  scope: StepScope,
): StatusPattern[] {
  const { check = [], assertions, repeat, node } = planned;
  const conditions = check.map(parseExpression);
  if (repeat?.until && !outputOf(node, "status")) conditions.push(parsePredicate(repeat.until));
  const compared = conditions.flatMap(statusTargets).flatMap((target) =>
    collecting([], () => evaluate(target, scope, scope)) ?? []
  );
  return [
    ...expectFailure?.status ?? [],
    ...assertions?.mechanical?.flatMap(({ type, expect }) => (type === "status" && expect) || []) ?? [],
    ...compared.filter(isNumber).map(toDouble),
  ];
}
