/** `errorDetection`: finds the error that a successful response reports in its body. */
import { jsonEquals } from "../../../core/decimal.ts";
import { type Problem, problem } from "../../../core/diagnostic.ts";
import type { Json } from "../../../core/json.ts";
import { valueText } from "../../../expr/values.ts";
import type { StepRecord } from "../../../run/record.ts";
import { headerValue, type Response } from "../../../transport/message.ts";
import type { ErrorRule } from "../format/node.ts";
import type { BoundNode } from "../project/bound.ts";
import { bodyValue } from "./outputs.ts";

export type BodyError = NonNullable<StepRecord["responseBodyError"]>;

const RULES: Record<ErrorRule["rule"], (found: Json, rule: ErrorRule) => boolean> = {
  exists: () => true,
  "non-empty": (found) => !['""', "[]", "{}"].includes(JSON.stringify(found)),
  equals: (found, rule) => jsonEquals(found, rule.value ?? null),
};

function statusFor(
  category: string | undefined,
  mapping: Pick<ErrorRule, "status" | "categories"> = {},
): number | undefined {
  const wanted = category?.trim().toLowerCase();
  return Object.entries(mapping.categories ?? {}).find(([name]) => name.trim().toLowerCase() === wanted)?.[1] ??
    mapping.status;
}

const GRAPHQL_ERRORS: ErrorRule = {
  path: "errors",
  rule: "non-empty",
  details: { message: "errors.0.message", code: "errors.0.extensions.code" },
};

function rulesOf({ errorRules, template: { request: { graphql } } }: BoundNode): readonly ErrorRule[] {
  if (!graphql) return errorRules.rules;
  return graphql.allowErrors ? [] : [...errorRules.rules, GRAPHQL_ERRORS];
}

/** A body that should be JSON and is not may hold an error that no rule could look for. */
export function unreadableBody(node: BoundNode, { body, headers, stream }: Response): Problem | undefined {
  if (rulesOf(node).length === 0 || stream || body?.isJson) return undefined;
  const shouldBeJson = node.template.request.graphql ||
    (body && /json/i.test(headerValue(headers, "Content-Type") ?? ""));
  return shouldBeJson
    ? problem("extract-failed", "looking for errors in the response: its body is not JSON")
    : undefined;
}

/** The first rule that matches wins. */
export function detectError(node: BoundNode, response: Response): BodyError | undefined {
  for (const rule of rulesOf(node)) {
    const found = bodyValue(response, rule.path) ?? null;
    if (found === null || !RULES[rule.rule](found, rule)) continue;
    const [message, code, category] = (["message", "code", "category"] as const)
      .map((key) => valueText((rule.details?.[key] && bodyValue(response, rule.details[key])) ?? "") || undefined);
    const status = statusFor(category, rule) ?? statusFor(category, node.errorRules.status);
    return { rulePath: rule.path, rule: rule.rule, message, code, category, status, stale: rule.stale };
  }
  return undefined;
}

export function describeBodyError({ rulePath, rule, message, code, category, status }: BodyError): string {
  const facts = Object.entries({ code, category, status }).filter(([, value]) => value).map((fact) => fact.join(" "));
  const details = facts.length > 0 ? ` (${facts.join(", ")})` : "";
  return `reported an error in its body: ${message ?? `${rulePath} matched ${rule}`}${details}`;
}
