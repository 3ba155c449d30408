/** Offers a debugger the call stack at each pause point. */
import type { Json } from "../../../core/json.ts";
import { shorten } from "../../../core/text.ts";
import type { Frame, PausePoint } from "../../../run/pause.ts";
import { headerValue, type Request, type Response } from "../../../transport/message.ts";
import { truth } from "../expression/comparison.ts";
import { parseCondition } from "../expression/condition.ts";
import { lookUp, type Scope } from "../expression/scope.ts";
import { readExpression } from "../expression/syntax.ts";
import type { Attempt, Pause, WorkflowCall } from "./context.ts";

type Languages = typeof import("../expression/languages.ts").LANGUAGES;

const LONGEST_PREVIEW = 1000;

function requestVariables({ method, url, headers, body }: Request) {
  return { method, url, headers, body: body?.toJSON() ?? null };
}

function responseVariables({ status, headers, body }: Response) {
  return {
    statusCode: status,
    contentType: headerValue(headers, "Content-Type") ?? null,
    headers,
    body: body?.toJSON() ?? null,
    bodyPreview: body?.isText ? shorten(body.text, LONGEST_PREVIEW) : null,
  };
}

/** Only the innermost frame has an attempt; the others are at the step that called a workflow. */
function frameOf(call: WorkflowCall, languages: Languages, kind: PausePoint["kind"], attempt?: Attempt): Frame {
  const { workflow, position } = call;
  const scope: Scope = { ...position?.scope ?? call.scope, noteAbsent() {}, warn() {} };
  const conditionValue = (text: string) => parseCondition(text).condition({ scope, isLenient: true });
  return {
    name: workflow.id,
    span: position?.span,
    // A debugger may stop while the request is under way, so the exchange is read when it is asked for.
    scopes: () => ({
      Locals: { workflowId: workflow.id, stepId: position?.stepId ?? null, checkpoint: kind },
      Request: attempt?.request && requestVariables(attempt.request),
      Response: attempt?.response && responseVariables(attempt.response),
      Inputs: scope.inputs,
      Steps: Object.fromEntries(scope.steps),
    }),
    evaluate(text): Json | undefined {
      if (/^\/|^\$[.[]/.test(text)) {
        const query = languages[text[0] === "/" ? "xpath" : "jsonpath"](text);
        const found = query.select(scope.exchange?.response?.body([]) ?? null);
        return found.length > 1 ? found : found[0];
      }
      const expression = /[\s=!<>]/.test(text) ? undefined : readExpression(text);
      return expression ? lookUp(expression, scope) : conditionValue(text);
    },
    holds: (text) => truth(conditionValue(text)),
  };
}

/** Gives nothing when no debugger is attached. */
export function pauseFor(call: WorkflowCall, attempt: Attempt, scope: Scope): Pause | undefined {
  const attached = call.execution.run.debugger;
  if (!attached) return undefined;
  return async (kind, span) => {
    const { LANGUAGES } = await import("../expression/languages.ts");
    const stepId = attempt.step.id;
    call.position = { stepId, span, scope };
    const stack = [frameOf(call, LANGUAGES, kind, attempt)];
    for (let outer = call.caller; outer; outer = outer.caller) stack.unshift(frameOf(outer, LANGUAGES, "step"));
    await attached.pause({ kind, stepId, span, stack });
  };
}
