/** `errorDetection`: finds the error that a successful response reports in its body. */
import { jsonEquals } from "../../../core/decimal.ts";
import type { Json } from "../../../core/json.ts";
import type { StepRecord } from "../../../run/record.ts";
import type { Response } from "../../../transport/message.ts";
import type { ErrorRule } from "../format/node.ts";
import { valueText } from "../language/values.ts";
import type { Graph, GraphNode } from "../project/graph.ts";
import { bodyValue } from "./outputs.ts";

export type BodyError = NonNullable<StepRecord["responseBodyError"]>;

const RULES: Record<ErrorRule["rule"], (found: Json, rule: ErrorRule) => boolean> = {
  exists: () => true,
  "non-empty": (found) => !['""', "[]", "{}"].includes(JSON.stringify(found)),
  equals: (found, rule) => jsonEquals(found, rule.value!),
};

function statusFor(
  category: string | undefined,
  mapping: Pick<ErrorRule, "status" | "categories"> = {},
): number | undefined {
  const wanted = category?.trim().toLowerCase();
  return Object.entries(mapping.categories ?? {}).find(([name]) => name.trim().toLowerCase() === wanted)?.[1] ??
    mapping.status;
}

/** The first rule that matches wins. A node's rules replace the graph's. */
export function detectError(graph: Graph, node: GraphNode, response: Response): BodyError | undefined {
  for (const rule of node.errorDetection?.length ? node.errorDetection : graph.errorDetection ?? []) {
    const found = bodyValue(response, rule.path) ?? null;
    if (found === null || !RULES[rule.rule](found, rule)) continue;
    const [message, code, category] = (["message", "code", "category"] as const)
      .map((key) => valueText((rule.details?.[key] && bodyValue(response, rule.details[key])) ?? "") || undefined);
    const status = statusFor(category, rule) ?? statusFor(category, graph.errorStatus);
    return { rulePath: rule.path, rule: rule.rule, message, code, category, status, stale: rule.stale };
  }
  return undefined;
}

export function describeBodyError({ rulePath, rule, message, code, category, status }: BodyError): string {
  const facts = [code && `code ${code}`, category && `category ${category}`, status && `status ${status}`].filter(
    Boolean,
  );
  return `reported an error in its body: ${message ?? `${rulePath} matched ${rule}`}${
    facts.length > 0 ? ` (${facts.join(", ")})` : ""
  }`;
}
