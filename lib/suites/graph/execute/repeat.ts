/** `repeat`: sends a step's request again, to poll until something holds or to read every page. */
import { addNumbers } from "../../../core/decimal.ts";
import { collecting, type Diagnostic } from "../../../core/diagnostic.ts";
import { formatDuration, millisecondsOf } from "../../../core/duration.ts";
import { bareObject, isNumber, type Json, type JsonObject, numberFromText, own } from "../../../core/json.ts";
import { sortedJson } from "../../../core/json.ts";
import { dictionary, spanOf } from "../../../core/shape/mod.ts";
import { counted } from "../../../core/text.ts";
import { evaluate } from "../../../expr/evaluate.ts";
import { judgeCondition } from "../../../expr/explain.ts";
import { parseExpression, parsePredicate, parseText, textsWithPlaceholders } from "../../../expr/parse.ts";
import { fieldsReadBy, readsOf } from "../../../expr/reads.ts";
import { dataScope, type Scope } from "../../../expr/scope.ts";
import { valueText } from "../../../expr/values.ts";
import type { StepRecord } from "../../../run/record.ts";
import { requestedWaitMs } from "../../../transport/message.ts";
import { ANY_TYPE } from "../compose/bind.ts";
import type { PlannedStep } from "../compose/plan.ts";
import { isOutputName, type Repeat } from "../format/controls.ts";
import { coerce } from "../format/types.ts";
import { inputOf, outputOf } from "../project/graph.ts";
import { StepScope } from "../resolve/scope.ts";
import { readingsText } from "./assertions.ts";
import { isPresent } from "./render.ts";
import { LONGEST_WAIT_MS } from "./retry.ts";
import type { Answer } from "./send.ts";

const DEFAULT_MAX = 50;

/** Lists are joined and numbers added. A number may come as text, as a 64-bit one does over gRPC. */
function gather(total: Json | undefined, more: Json | undefined, type: string): Json | undefined {
  if (Array.isArray(total) && Array.isArray(more)) return total.concat(more);
  const a = coerce(total ?? null, type);
  const b = coerce(more ?? null, type);
  return isNumber(a) && isNumber(b) ? numberFromText(addNumbers(a, b)) : more ?? total;
}

/** A bare name in `repeat` is one of the step's outputs, before it is anything else. */
function outputsScope(scope: StepScope): Scope {
  return dataScope(scope.outputs ?? {}, scope);
}

/** The inputs for the next page, or nothing once every cursor is empty. */
function nextPage(
  { node, values, request }: PlannedStep,
  next: Record<string, string>,
  scope: StepScope,
): JsonObject | undefined {
  const page = dictionary(scope.inputs);
  for (const [input, written] of Object.entries(next)) {
    const cursor = isOutputName(written)
      ? own(scope.outputs, written)
      : evaluate(parseExpression(written), outputsScope(scope), scope);
    if (isPresent(cursor)) page[input] = coerce(cursor, inputOf(node, input)?.type ?? ANY_TYPE);
    else delete page[input];
  }
  if (!Object.keys(next).some((input) => input in page)) return undefined;
  // What an inline request computes from a cursor, as in `{{page * 50}}`, moves with it.
  const pageScope = Object.assign(new StepScope(scope.step, scope.state, scope.item), { inputs: page });
  for (const [name, { value }] of Object.entries(request ? values : {})) {
    const reads = textsWithPlaceholders(value).flatMap((text) => readsOf(parseText(text)));
    const readsCursor = reads.some((read) =>
      Object.hasOwn(next, read.name === "inputs" ? read.field ?? "" : read.name)
    );
    if (readsCursor && !Object.hasOwn(next, name)) page[name] = pageScope.expand(value ?? null);
  }
  return page;
}

/** A poll that asks about the status itself may wait through refusals, as for something to appear or to go. */
function waitsForStatus({ node }: PlannedStep, until: string | undefined): boolean {
  return until !== undefined && !outputOf(node, "status") && fieldsReadBy(parsePredicate(until)).includes("status");
}

/** Gives the last answer, with the collected outputs. If the repeats end too soon, the step has a failed check. */
export async function repeating(
  planned: PlannedStep,
  repeat: Repeat,
  scope: StepScope,
  send: (inputs: JsonObject) => Promise<Answer>,
): Promise<Answer> {
  const { step, step: { run, record } } = scope;
  const { until, next = {}, collect = [] } = repeat;
  const max = repeat.max || DEFAULT_MAX;
  const pages = Object.keys(next).length > 0;
  const interval = millisecondsOf(repeat.interval ?? (pages ? "0" : "1s"));
  const deadline = run.clock.now() + (millisecondsOf(repeat.timeout) || Infinity);
  const cursorOf = (inputs: JsonObject): string =>
    sortedJson(Object.keys(next).map((name) => valueText(own(inputs, name) ?? null)));
  const sent = new Set<string>();
  const collected: JsonObject = bareObject();
  for (let count = 1;; count++) {
    sent.add(cursorOf(scope.inputs));
    const answer = await send(scope.inputs);
    const { outputs, response } = answer;
    const iteration = Object.assign(step.closeIteration(), { inputs: pages ? scope.inputs : undefined, outputs });
    const stop = (reason: StepRecord["repeatStop"], failure?: string): Answer => {
      record.repeatStop = reason;
      if (failure) {
        step.check({ type: "repeat", passed: false, message: failure, expr: until }, spanOf(repeat, until && "until"));
      }
      return outputs ? { ...answer, outputs: { ...outputs, ...collected } } : answer;
    };
    if (!response || answer.problem || (!outputs && !waitsForStatus(planned, until))) return stop("error");
    // A page that lacks what is saved would make the totals short.
    if (pages && answer.unsaved?.length) return stop("error");
    for (const name of collect) {
      const total = gather(collected[name], own(outputs, name), outputOf(planned.node, name)?.type ?? ANY_TYPE);
      if (total !== undefined) collected[name] = total;
    }
    let unmet = "there are more pages";
    if (until) {
      const { passed, error, readings } = judgeCondition(until, parsePredicate(until), outputsScope(scope), scope);
      if (error !== undefined) return stop("error", `until ${until}: ${error}`);
      iteration.untilMet = passed;
      if (passed) return stop("until");
      unmet = `until ${until} never held${readingsText(readings)}`;
    }
    const problems: Diagnostic[] = [];
    const page = pages ? collecting(problems, () => nextPage(planned, next, scope)) : scope.inputs;
    if (problems.length > 0) return stop("error", `next: ${problems[0].message}`);
    if (!page) return stop("exhausted", until && `${unmet} on any of ${counted(count, "page")}`);
    if (pages && sent.has(cursorOf(page))) {
      return stop("loop", `page ${count} gave the cursor ${cursorOf(page)}, which was already sent`);
    }
    const soFar = `after ${counted(count, "request")}: ${unmet}`;
    if (count >= max) return stop("max", `stopped at max, ${soFar}`);
    const wait = Math.max(interval, Math.min(requestedWaitMs(response, run.clock.now()) ?? 0, LONGEST_WAIT_MS));
    if (run.clock.now() + wait > deadline) {
      return stop("timeout", `stopped at the timeout of ${repeat.timeout}, ${soFar}`);
    }
    step.progress(pages ? `page ${count + 1}` : `request ${count + 1} of ${max} in ${formatDuration(wait)}`);
    if (wait > 0) await step.sleep(wait);
    scope.inputs = page;
  }
}
