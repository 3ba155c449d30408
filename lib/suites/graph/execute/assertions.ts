/** What each type of assertion checks. */
import { jsonEquals } from "../../../core/decimal.ts";
import { Problem } from "../../../core/diagnostic.ts";
import { isObject, type Json, type JsonObject, own, typeOf } from "../../../core/json.ts";
import { suggestion } from "../../../core/suggest.ts";
import { showValue } from "../../../core/text.ts";
import { judgeCondition, type Judgement } from "../../../expr/explain.ts";
import { parsePredicate } from "../../../expr/parse.ts";
import { dataScope } from "../../../expr/scope.ts";
import { kindName, refuse } from "../../../expr/values.ts";
import { fromDollarPath, gjson } from "../../../query/gjson/mod.ts";
import type { Check, ContractVerdict } from "../../../run/record.ts";
import type { Response } from "../../../transport/message.ts";
import { grpcStatusNamed, statusMatches } from "../../../transport/status.ts";
import type { Assertion, AssertionType } from "../format/assertion.ts";
import type { StepScope } from "../resolve/scope.ts";
import { bodyValue } from "./outputs.ts";

/** What a step's assertions are judged on. */
export interface Subject {
  response: Response;
  /** The response's status, or the one that its body's error stands for. */
  status: number;
  /** Absent after a refusal, when assertions read the body. */
  outputs?: JsonObject;
  contract?: ContractVerdict;
  scope: StepScope;
}

type Result = Omit<Check, "type">;

function read({ path = "", raw }: Assertion, { outputs, response }: Subject): Json | undefined {
  if (raw || !outputs) return bodyValue(response, path);
  return /^\w+$/.test(path) ? own(outputs, path) : gjson(JSON.stringify(outputs), fromDollarPath(path));
}

/** Says that a path is absent, and where it was looked for. */
function whyAbsent({ path = "", raw }: Assertion, { outputs, response }: Subject): string {
  if (raw || !outputs) {
    return `${path} is absent from the response${response.body?.isJson ? "" : ", which is not JSON"}`;
  }
  if (own(outputs, path.split(".")[0]) !== undefined) return `${path} is absent from the outputs`;
  const inBody = bodyValue(response, path) !== undefined;
  const hint = inBody
    ? "; the response body has it, so add raw: true"
    : suggestion(path, Object.keys(outputs), "outputs");
  return `${path} is absent from the outputs${hint}`;
}

/** ` (status = "pending")`: what a predicate's parts stood for. */
export function readingsText(readings: Judgement["readings"]): string {
  const values = readings.map(({ part, value }) => `${part.replace(/^["'](.*)["']$/s, "$1")} = ${value}`);
  return values.length > 0 ? ` (${values.join(", ")})` : "";
}

const ASSERTIONS: Record<AssertionType, (assertion: Assertion, subject: Subject) => Result> = {
  status({ expect = "" }, { status, response }) {
    const name = status === response.status ? response.grpcCode : undefined;
    const isMisplaced = !response.grpcCode && typeof expect === "string" && grpcStatusNamed(expect) !== undefined;
    const passed = !isMisplaced && statusMatches(expect, status, name);
    const actual = name ?? status;
    const why = isMisplaced ? ": a gRPC status name cannot match an HTTP response" : "";
    return passed
      ? { passed, message: `status is ${actual}` }
      : { passed, message: `expected status ${expect}, got ${actual}${why}`, expected: expect, actual };
  },
  fieldExists(assertion, subject) {
    const value = read(assertion, subject);
    if (value === undefined) return { passed: false, message: whyAbsent(assertion, subject) };
    return { passed: value !== null, message: `${assertion.path} ${value === null ? "is null" : "exists"}` };
  },
  fieldAbsent(assertion, subject) {
    const { body } = subject.response;
    if ((assertion.raw || !subject.outputs) && !body?.isJson) {
      const why = body ? "the body is not JSON" : "the response has no body";
      return { passed: false, message: `cannot tell whether ${assertion.path} is absent: ${why}` };
    }
    const actual = read(assertion, subject) ?? null;
    if (actual === null) return { passed: true, message: `${assertion.path} is absent` };
    return { passed: false, message: `expected ${assertion.path} to be absent, got ${showValue(actual)}`, actual };
  },
  fieldEquals(assertion, subject) {
    const expected = subject.scope.expand(assertion.value ?? null);
    // Two values that are both missing are not thereby the same.
    if (expected === null && typeof assertion.value === "string") {
      refuse(`${assertion.value} is null, so there is nothing to compare with`);
    }
    const actual = read(assertion, subject);
    if (actual === undefined) {
      return {
        passed: false,
        message: `expected ${showValue(expected)}, but ${whyAbsent(assertion, subject)}`,
        expected,
      };
    }
    if (jsonEquals(expected, actual)) return { passed: true, message: `${assertion.path} is ${showValue(actual)}` };
    const types = typeOf(expected) === typeOf(actual) ? "" : ` (${kindName(actual)}, not ${kindName(expected)})`;
    return {
      passed: false,
      message: `${assertion.path}: expected ${showValue(expected)}, got ${showValue(actual)}${types}`,
      expected,
      actual,
    };
  },
  predicate({ expr = "", raw }, { outputs, response, scope }) {
    const data = raw || !outputs ? response.body?.json : outputs;
    const text = expr.replace(/\s*\n\s*/g, " ").trim();
    if (!isObject(data)) return { passed: false, message: `${text}: the response is not a JSON object` };
    const { passed, error, readings } = judgeCondition(expr, parsePredicate(expr), dataScope(data), scope);
    return {
      passed,
      message: error === undefined ? `${text} is ${passed}${readingsText(readings)}` : `${text}: ${error}`,
    };
  },
  schema(_, { contract, response: { body } }) {
    const response = contract?.response;
    if (!contract) return { passed: false, message: "not validated: the node is linked to no OpenAPI operation" };
    const skipReason = contract.skipReason ?? response?.skipReason;
    if (skipReason) return { passed: false, message: `not validated: ${skipReason}` };
    if (!response && body) return { passed: false, message: "not validated: the spec gives this response no schema" };
    if (!response) return { passed: true, message: "the response has no body, which its spec allows" };
    const violations = response.errors?.map(({ path, message }) => `${path}: ${message}`).join("; ");
    return {
      passed: response.valid,
      message: response.valid ? "the response matches its schema" : `the response breaks its schema: ${violations}`,
    };
  },
};

/** An assertion that cannot be evaluated fails, and says why. */
export function judge(assertion: Assertion, subject: Subject): Check {
  const { type, path, expr, raw } = assertion;
  try {
    return { type, ...ASSERTIONS[type](assertion, subject), path, expr, raw };
  } catch (thrown) {
    if (!(thrown instanceof Problem)) throw thrown;
    return { type, passed: false, message: `${expr?.trim() ?? path}: ${thrown.message}`, path, expr, raw };
  }
}
