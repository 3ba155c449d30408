/** Compiles one step: what it calls, what it sends, and what it depends on. */
import { collecting, type Span } from "../../../core/diagnostic.ts";
import { spanOf } from "../../../core/shape/mod.ts";
import { percentDecode } from "../../../core/text.ts";
import { formatPointer, parsePointer } from "../../../query/pointer.ts";
import { compileCriterion } from "../expression/criterion.ts";
import { readExpression } from "../expression/syntax.ts";
import type { OperationReference, RequestBody, Step } from "./model.ts";
import { nodeOf, type Parts } from "./parts.ts";
import type { WrittenBody, WrittenStep } from "./shapes.ts";

/** The specification's form, or the same without braces or `.url`, which other runners take. */
const OPERATION_PATH = /^\{?\$sourceDescriptions\.([^.#}]+)(?:\.url)?\}?#(.*)$/s;

/** The standard spelling of `POST /pets`, `{api}./pets`, `api#/paths/…` or a URL. */
function modernPath(written: WrittenStep, firstSource: string): string {
  const [, verb, named, rest] = /^(?:([A-Z]+) +)?(?:\{?([\w-]+)(?:\}\.|(?=#)))?(.*)$/s.exec(written.operationPath!)!;
  const method = verb?.toLowerCase() ?? (written.requestBody ? "post" : "get");
  const path = rest.replace(/^https?:\/\/[^/]*|\?.*$/g, "");
  return `{$sourceDescriptions.${named ?? firstSource}.url}${
    rest[0] === "#" ? rest : `#${formatPointer(["paths", path, method])}`
  }`;
}

function byPath(written: WrittenStep, parts: Parts): OperationReference {
  const span = spanOf(written, "operationPath");
  const match = OPERATION_PATH.exec(written.operationPath!);
  if (!match) {
    const modern = modernPath(written, [...parts.description.sources.keys()][0] ?? "NAME");
    const message = `operationPath must be a source and a JSON Pointer; write '${modern}'`;
    parts.error(
      "unsupported-operation-path",
      message,
      span,
      "the source's url names an OpenAPI document, not a server",
    );
    return { span };
  }
  const keys = collecting(parts.problems, () => parsePointer(percentDecode(match[2])), span);
  if (keys && (keys.length !== 3 || keys[0] !== "paths")) {
    parts.error("unsupported-operation-path", "the pointer must name an operation: #/paths/PATH/METHOD", span);
  }
  return {
    source: parts.source(match[1], span),
    route: keys?.[2] ? { path: keys[1], method: keys[2] } : undefined,
    span,
  };
}

function byId(text: string, parts: Parts, span?: Span): OperationReference {
  const qualified = /^\$sourceDescriptions\.([^.]+)\.(.+)$/s.exec(text);
  return qualified ? { source: parts.source(qualified[1], span), id: qualified[2], span } : { id: text, span };
}

function targetOf(written: WrittenStep, parts: Parts): Pick<Step, "operation" | "call"> {
  const { operationId, operationPath, channelPath, workflowId, action } = written;
  const span = spanOf(written, "stepId");
  if ([operationId, operationPath, channelPath, workflowId].filter((target) => target !== undefined).length !== 1) {
    const choices = "operationId, operationPath, channelPath or workflowId";
    parts.error("invalid-step-target", `step "${written.stepId}" needs exactly one of ${choices}`, span);
    return {};
  }
  const rules = {
    "a step with a channelPath needs an action: send or receive": channelPath !== undefined && !action,
    "a step that calls a workflow takes no action": workflowId !== undefined && action,
    'correlationId is for a step with "action: receive"': written.correlationId !== undefined && action !== "receive",
  };
  for (const [rule, broken] of Object.entries(rules)) if (broken) parts.error("invalid-async-step", rule, span);
  if (workflowId !== undefined) return { call: parts.workflow(workflowId, spanOf(written, "workflowId")) };
  const operation = operationId !== undefined ? byId(operationId, parts, spanOf(written, "operationId")) : undefined;
  return action ? {} : { operation: operationPath === undefined ? operation : byPath(written, parts) };
}

function compileBody(written: WrittenBody, parts: Parts): RequestBody {
  const type = nodeOf(written, "contentType");
  const payload = nodeOf(written, "payload");
  const literal = typeof written.payload === "string" && !readExpression(written.payload);
  const replacements = (written.replacements ?? []).map((replacement) => {
    const { target, targetSelectorType } = replacement;
    const span = spanOf(replacement, "target");
    const typeSpan = spanOf(replacement, "targetSelectorType");
    const declared = targetSelectorType && parts.query(targetSelectorType, target, span, typeSpan);
    // Without a type, the language depends on the content type, which may be the operation's.
    const [xpath, pointer] = ["xpath", "jsonpointer"].map((type) => declared ?? parts.query({ type }, undefined));
    const value = parts.value(nodeOf(replacement, "value")!);
    return { target: (isXml: boolean) => (isXml ? xpath : pointer)(target), value, span };
  });
  return {
    contentType: type && written.contentType !== undefined ? parts.value(type) : undefined,
    payload: payload && parts.value(payload),
    literal,
    jsonText: literal && /^\s*(?:\[|\{(?!\$))/.test(written.payload as string),
    replacements,
    span: spanOf(written, "payload"),
  };
}

function dependencies(written: WrittenStep, parts: Parts): Step["dependsOn"] {
  if (!written.dependsOn) return [];
  parts.filled(written, "dependsOn");
  const named = written.dependsOn.map((text, index) => ({ text, span: spanOf(written.dependsOn, index) }));
  parts.unique(named, "dependency", ({ text }) => text, ({ span }) => span);
  return named.flatMap(({ text, span }) => {
    if (text[0] !== "$") return [{ stepId: text, span }];
    const match = /^(\$workflows\.[^.]+|\$sourceDescriptions\.[^.]+\.[^.]+)\.steps\.([^.]+)$/.exec(text);
    if (match) return [{ workflow: parts.workflow(match[1], span), stepId: match[2], span }];
    const forms = "STEP, $workflows.WORKFLOW.steps.STEP or $sourceDescriptions.SOURCE.WORKFLOW.steps.STEP";
    parts.error("invalid-reference", `"${text}" does not name a step; write ${forms}`, span);
    return [];
  });
}

/** The step as written, without what it inherits, and how many of the compiler's `uses` its request accounts for. */
export function compileStep(written: WrittenStep, index: number, parts: Parts): { step: Step; requestUses: number } {
  const before = parts.uses.length;
  const target = targetOf(written, parts);
  const parameters = parts.parameters(written.parameters);
  const body = written.requestBody && compileBody(written.requestBody, parts);
  const requestUses = parts.uses.length - before;
  for (const { name, span } of written.workflowId === undefined ? parameters.filter((each) => !each.in) : []) {
    parts.error(
      "invalid-parameter-location",
      `the parameter "${name}" needs "in": path, query, header or cookie`,
      span,
    );
  }
  parts.filled(written, "successCriteria");
  const step: Step = {
    id: written.stepId,
    written,
    index,
    ...target,
    parameters,
    body,
    criteria: (written.successCriteria ?? []).map((criterion) => compileCriterion(criterion, parts)),
    onSuccess: parts.actions(written.onSuccess, "successActions"),
    onFailure: parts.actions(written.onFailure, "failureActions"),
    outputs: parts.outputs(written.outputs),
    dependsOn: dependencies(written, parts),
    needs: new Set(),
  };
  return { step, requestUses };
}
