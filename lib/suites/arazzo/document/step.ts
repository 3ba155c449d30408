/** Compiles one step: what it calls, what it sends, and what it depends on. */
import { spanOf } from "../../../core/shape/mod.ts";
import type { Use } from "../expression/compiler.ts";
import { compileCriterion } from "../expression/criterion.ts";
import { readExpression } from "../expression/syntax.ts";
import type { WrittenBody, WrittenStep } from "../format/shapes.ts";
import type { DocumentCompiler } from "./compiler.ts";
import type { RequestBody, Step } from "./model.ts";
import { targetOf } from "./target.ts";

export interface CompiledStep {
  /** As written, without what it inherits. */
  step: Step;
  /** The expressions that are read before its request is sent, and those that are read after. */
  requestUses: Use[];
  laterUses: Use[];
}

function compileBody(written: WrittenBody, compiler: DocumentCompiler): RequestBody {
  const { payload } = written;
  const isText = typeof payload === "string" && !readExpression(payload);
  const replacements = (written.replacements ?? []).map((replacement) => {
    const { target, targetSelectorType: type } = replacement;
    const span = spanOf(replacement, "target");
    const isUntypedJsonPath = !type && /^\$[.[]/.test(target);
    if (isUntypedJsonPath) compiler.warnLoose("a JSONPath target with no type", "targetSelectorType: jsonpath", span);
    const known = isUntypedJsonPath ? { type: "jsonpath" as const } : type;
    const declared = known && compiler.query(known, target, span, spanOf(replacement, "targetSelectorType"));
    // Without a type, the language depends on the content type, which may be the operation's.
    const xpath = declared ?? compiler.query({ type: "xpath" }, undefined);
    const pointer = declared ?? compiler.query({ type: "jsonpointer" }, undefined);
    const value = compiler.valueUnder(replacement, "value");
    return { target: (isXml: boolean) => (isXml ? xpath : pointer)(target), value, span };
  });
  return {
    contentType: written.contentType === undefined ? undefined : compiler.valueUnder(written, "contentType"),
    payload: payload === undefined ? undefined : compiler.valueUnder(written, "payload"),
    written: payload,
    isText,
    isJsonText: isText && /^\s*(?:\[|\{(?!\$))/.test(payload),
    replacements,
    span: spanOf(written, "payload"),
  };
}

function dependencies(written: WrittenStep, compiler: DocumentCompiler): Step["dependsOn"] {
  if (!written.dependsOn) return [];
  compiler.checkNotEmpty(written, "dependsOn");
  const named = written.dependsOn.map((text, index) => ({ text, span: spanOf(written.dependsOn, index) }));
  compiler.checkUnique(named, "dependency", ({ text }) => text, ({ span }) => span);
  return named.flatMap(({ text, span }) => {
    if (text[0] !== "$") return [{ stepId: text, span }];
    const match = /^(\$workflows\.[^.]+|\$sourceDescriptions\.[^.]+\.[^.]+)\.steps\.([^.]+)$/.exec(text);
    if (match) return [{ workflow: compiler.workflow(match[1], span), stepId: match[2], span }];
    const forms = "STEP, $workflows.WORKFLOW.steps.STEP or $sourceDescriptions.SOURCE.WORKFLOW.steps.STEP";
    compiler.error("invalid-reference", `"${text}" does not name a step; write ${forms}`, span);
    return [];
  });
}

export function compileStep(written: WrittenStep, index: number, compiler: DocumentCompiler): CompiledStep {
  const start = compiler.uses.length;
  const target = targetOf(written, compiler);
  const parameters = compiler.parameters(written.parameters);
  const security = compiler.security(written["x-security"]);
  const body = written.requestBody && compileBody(written.requestBody, compiler);
  const requestUses = compiler.uses.slice(start);
  for (const { name, span, in: location } of parameters) {
    if (location || written.workflowId !== undefined) continue;
    compiler.error(
      "invalid-parameter-location",
      `the parameter "${name}" needs "in": path, query, header or cookie`,
      span,
    );
  }
  compiler.checkNotEmpty(written, "successCriteria");
  const step: Step = {
    id: written.stepId,
    written,
    index,
    ...target,
    parameters,
    security,
    body,
    criteria: (written.successCriteria ?? []).map((criterion) => compileCriterion(criterion, compiler)),
    onSuccess: compiler.actions(written.onSuccess, "successActions"),
    onFailure: compiler.actions(written.onFailure, "failureActions"),
    outputs: compiler.outputs(written.outputs),
    dependsOn: dependencies(written, compiler),
    needs: new Set(),
  };
  return { step, requestUses, laterUses: compiler.uses.slice(start + requestUses.length) };
}
