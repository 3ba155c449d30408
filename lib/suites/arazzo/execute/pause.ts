/** Offers a debugger the call stack at each pause point. */
import type { Span } from "../../../core/diagnostic.ts";
import type { Json } from "../../../core/json.ts";
import { shorten } from "../../../core/text.ts";
import type { Frame, PausePoint } from "../../../run/pause.ts";
import { headerValue } from "../../../transport/message.ts";
import { parseCondition, truth } from "../expression/condition.ts";
import { lookUp, type Scope } from "../expression/scope.ts";
import { readExpression } from "../expression/syntax.ts";
import type { Attempt, Call } from "./context.ts";

export async function pauseAt(call: Call, attempt: Attempt, scope: Scope, kind: PausePoint["kind"], span?: Span) {
  const { LANGUAGES } = await import("../expression/languages.ts");
  const { step } = attempt;
  call.at = { stepId: step.id, span, scope };

  function frameOf({ workflow, at, scope: outer }: Call, innermost: boolean): Frame {
    const seen: Scope = { ...at?.scope ?? outer, warn() {} };
    const condition = (text: string) => parseCondition(text).condition(seen, new Map());
    return {
      name: workflow.id,
      span: at?.span,
      // A debugger may stop while the request is under way, so the exchange is read when it is asked for.
      scopes: ({ request, response }: Attempt = attempt) => ({
        Locals: { workflowId: workflow.id, stepId: at?.stepId ?? null, checkpoint: innermost ? kind : "step" },
        Request: innermost && request
          ? { method: request.method, url: request.url, headers: request.headers, body: request.body?.toJSON() ?? null }
          : undefined,
        Response: innermost && response
          ? {
            statusCode: response.status,
            contentType: headerValue(response.headers, "Content-Type") ?? null,
            headers: response.headers,
            body: response.body?.toJSON() ?? null,
            bodyPreview: response.body?.isText ? shorten(response.body.text, 1000) : null,
          }
          : undefined,
        Inputs: seen.inputs,
        Steps: Object.fromEntries(seen.steps),
      }),
      evaluate(text): Json | undefined {
        const language = text[0] === "/" ? "xpath" : /^\$[.[]/.test(text) ? "jsonpath" : undefined;
        if (language) {
          const found = LANGUAGES[language](text).select(seen.exchange?.response?.body([]) ?? null);
          return found.length > 1 ? found : found[0];
        }
        const expression = /[\s=!<>]/.test(text) ? undefined : readExpression(text);
        return expression ? lookUp(expression, seen) : condition(text);
      },
      holds: (text) => truth(condition(text)),
    };
  }

  const stack: Frame[] = [];
  for (let level: Call | undefined = call; level; level = level.caller) stack.unshift(frameOf(level, level === call));
  await call.execution.run.debugger!.pause({ kind, stepId: step.id, span, stack });
}
