/** Reads what a step calls: an operation, a workflow or a channel. */
import { collecting, type Span } from "../../../core/diagnostic.ts";
import { spanOf } from "../../../core/shape/mod.ts";
import { isWebUrl, percentDecode } from "../../../core/text.ts";
import { formatPointer, parsePointer } from "../../../query/pointer.ts";
import type { WrittenStep } from "../format/shapes.ts";
import type { DocumentCompiler } from "./compiler.ts";
import type { OperationReference, Step } from "./model.ts";

const METHOD = /^(?:get|put|post|delete|options|head|patch|trace|query)$/i;
const BAD_PATH = "unsupported-operation-path";

export function standardOperationPath(source: string, path: string, method: string): string {
  return `'{$sourceDescriptions.${source}.url}#${formatPointer(["paths", path, method.toLowerCase()])}'`;
}

/** The source that the text before the `#` names: by an expression, by its name, by its URL, or as the only one. */
function sourceNamedBy(text: string, { description: { sources } }: DocumentCompiler): string | undefined {
  const bare = text.replace(/^\{(.*)\}$/s, "$1");
  const byExpression = /^\$sourceDescriptions\.([^.]+)(?:\.url)?$/.exec(bare)?.[1];
  if (byExpression) return byExpression;
  if (bare === "" && sources.size === 1) return [...sources.keys()][0];
  const withoutDot = (url: string): string => url.replace(/^\.\//, "");
  return [...sources.values()].find(({ name, url }) => name === bare || withoutDot(url) === withoutDot(bare))?.name;
}

/** arazzo-cli before 0.8 took `POST /pets` or `{api}./pets`, and a source's url for the address of the server. */
function refuseOldPath(text: string, hasBody: boolean, compiler: DocumentCompiler, span?: Span): undefined {
  const [, verb, named, rest = ""] = /^(?:([A-Z]+) +)?(?:\{?([\w-]+)(?:\}\.|(?=#)))?(.*)$/s.exec(text) ?? [];
  if (named && rest.startsWith("#")) return void compiler.source(named, span);
  const source = named ?? [...compiler.description.sources.keys()][0] ?? "NAME";
  const path = rest.replace(/^https?:\/\/[^/]*|\?.*$/g, "");
  const standard = standardOperationPath(source, path, verb ?? (hasBody ? "post" : "get"));
  const advice = "the source's url names an OpenAPI document, not a server";
  compiler.error(BAD_PATH, `operationPath must be a source and a JSON Pointer; write ${standard}`, span, advice);
}

function byPath(text: string, written: WrittenStep, compiler: DocumentCompiler): OperationReference | undefined {
  const span = spanOf(written, "operationPath");
  if (/^\$sourceDescriptions\.[^.#]+\.[^#]+$/.test(text)) {
    compiler.warnLoose("an operation's id as the operationPath", "it as the operationId", span, BAD_PATH);
    return byId(text, compiler, span);
  }
  const hash = text.indexOf("#");
  const source = hash < 0 ? undefined : sourceNamedBy(text.slice(0, hash), compiler);
  if (source === undefined) return refuseOldPath(text, written.requestBody !== undefined, compiler, span);
  compiler.source(source, span);

  const keys = collecting(compiler.problems, () => parsePointer(percentDecode(text.slice(hash + 1))), span);
  if (!keys) return undefined;
  const [root, ...segments] = keys;
  if (root !== "paths" || segments.length === 0) {
    compiler.error(BAD_PATH, "the pointer must name an operation: #/paths/PATH/METHOD", span);
    return undefined;
  }
  if (segments.length === 3 && segments[1] === "additionalOperations") {
    return { by: "route", source, path: segments[0], method: segments[2], span };
  }
  const hasMethod = segments.length > 1 && METHOD.test(segments[segments.length - 1]);
  const method = hasMethod ? segments.pop() : undefined;
  // Several segments are left when the slashes of the path were not written as `~1`.
  const path = segments.length === 1 && segments[0].startsWith("/")
    ? segments[0]
    : `/${segments.join("/").replace(/^\//, "")}`;
  const isStandard = text.startsWith(`{$sourceDescriptions.${source}.url}#`) && keys[1] === path && keys.length === 3 &&
    method === method?.toLowerCase();
  // Without a method, the standard spelling is known only once the source is open.
  if (method && !isStandard) compiler.warnLoose(text, standardOperationPath(source, path, method), span, BAD_PATH);
  return { by: "route", source, path, method, span };
}

function byId(text: string, compiler: DocumentCompiler, span?: Span): OperationReference {
  const id = text.replace(/^\{(\$sourceDescriptions\..*)\}$/s, "$1");
  if (id !== text) compiler.warnLoose(text, id, span, "invalid-reference");
  const qualified = /^\$sourceDescriptions\.([^.]+)\.(.+)$/s.exec(id);
  if (!qualified) return { by: "id", id, span };
  return { by: "id", source: compiler.source(qualified[1], span), id: qualified[2], span };
}

function byUrl(written: { method: string; url: string }, compiler: DocumentCompiler): OperationReference | undefined {
  const { method, url } = written;
  const span = spanOf(written, "url");
  if (!METHOD.test(method)) {
    compiler.error("invalid-step-target", `unknown method "${method}" in x-operation`, spanOf(written, "method"));
  } else if (!isWebUrl(url) || /\{\$|^\w+:\/\/[^/]*\{/.test(url)) {
    const advice = "write {name} in its path, and give the value as a path parameter";
    compiler.error("invalid-step-target", "x-operation needs a whole URL with no runtime expression", span, advice);
  } else return { by: "url", method, url, span };
  return undefined;
}

function checkCombination(written: WrittenStep, compiler: DocumentCompiler): void {
  const { channelPath, workflowId, action, correlationId, requestBody } = written;
  const refuse = (code: string, message: string): void => compiler.error(code, message, spanOf(written, "stepId"));
  if (channelPath !== undefined && !action) {
    refuse("invalid-async-step", "a step with a channelPath needs an action: send or receive");
  }
  if (workflowId !== undefined && action) refuse("invalid-async-step", "a step that calls a workflow takes no action");
  if (correlationId !== undefined && action !== "receive") {
    refuse("invalid-async-step", 'correlationId is for a step with "action: receive"');
  }
  if (workflowId !== undefined && requestBody) {
    const message = "a step that calls a workflow sends no request, so its requestBody has no effect";
    compiler.warn("invalid-step-target", message, spanOf(written, "requestBody"));
  }
  if (workflowId !== undefined && written["x-security"]) {
    refuse("invalid-step-target", "a step that calls a workflow takes no x-security; give it to that workflow");
  }
}

/** Gives neither part for an AsyncAPI step, or after an error. */
export function targetOf(written: WrittenStep, compiler: DocumentCompiler): Pick<Step, "operation" | "subWorkflow"> {
  const { operationId, operationPath, channelPath, workflowId, "x-operation": undescribed } = written;
  const targets = [operationId, operationPath, channelPath, workflowId, undescribed];
  if (targets.filter((target) => target !== undefined).length !== 1) {
    const message =
      `step "${written.stepId}" needs exactly one of operationId, operationPath, channelPath or workflowId`;
    compiler.error("invalid-step-target", message, spanOf(written, "stepId"));
    return {};
  }
  checkCombination(written, compiler);
  if (workflowId !== undefined) return { subWorkflow: compiler.workflow(workflowId, spanOf(written, "workflowId")) };
  const named = operationId === undefined ? undefined : byId(operationId, compiler, spanOf(written, "operationId"));
  if (written.action) return {};
  if (operationPath !== undefined) return { operation: byPath(operationPath, written, compiler) };
  return { operation: undescribed ? byUrl(undescribed, compiler) : named };
}
