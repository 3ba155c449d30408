/** `repeat`: sends a step's request again, to poll until something holds or to read every page. */
import { addNumbers } from "../../../core/decimal.ts";
import { Problem } from "../../../core/diagnostic.ts";
import { formatDuration, parseDuration } from "../../../core/duration.ts";
import { isNumber, type Json, type JsonObject, numberFromText, own, sortedJson } from "../../../core/json.ts";
import { spanOf } from "../../../core/shape/mod.ts";
import { counted } from "../../../core/text.ts";
import type { StepRecord } from "../../../run/record.ts";
import { requestedWaitMs } from "../../../transport/message.ts";
import type { Repeat } from "../format/step.ts";
import { holds } from "../language/holds.ts";
import { isPresent } from "../language/render.ts";
import { coerce, valueText } from "../language/values.ts";
import { type GraphNode, inputOf, outputOf } from "../project/graph.ts";
import type { StepScope } from "../resolve/scope.ts";
import { readings } from "./assertions.ts";
import type { Answer } from "./call.ts";
import { LONGEST_WAIT_MS } from "./retry.ts";

const DEFAULT_MAX = 50;

/** Lists are joined and numbers added. A number may come as text, as a 64-bit one does over gRPC. */
function gather(total: Json | undefined, more: Json | undefined, type: string): Json | undefined {
  if (Array.isArray(total) && Array.isArray(more)) return total.concat(more);
  const [a, b] = [total, more].map((value) => coerce(value ?? null, type));
  return isNumber(a) && isNumber(b) ? numberFromText(addNumbers(a, b)) : more ?? total;
}

/** The inputs for the next page, or nothing once every cursor is empty. */
function nextPage(
  next: Record<string, string>,
  node: GraphNode,
  inputs: JsonObject,
  outputs: JsonObject,
): JsonObject | undefined {
  const page = { ...inputs };
  for (const [input, output] of Object.entries(next)) {
    const cursor = own(outputs, output);
    if (isPresent(cursor)) page[input] = coerce(cursor, inputOf(node, input)!.type);
    else delete page[input];
  }
  return Object.keys(next).some((input) => Object.hasOwn(page, input)) ? page : undefined;
}

/** Gives the last answer, with the collected outputs. If the repeats end too soon, the step has a failed check. */
export async function repeating(
  repeat: Repeat,
  node: GraphNode,
  scope: StepScope,
  send: (inputs: JsonObject) => Promise<Answer>,
): Promise<Answer> {
  const { step, step: { run, record } } = scope;
  const { until, next = {}, collect = [] } = repeat;
  const max = repeat.max || DEFAULT_MAX;
  const pages = Object.keys(next).length > 0;
  const interval = parseDuration(repeat.interval ?? (pages ? "0" : "1s"))!;
  const deadline = run.clock.now() + (parseDuration(repeat.timeout ?? "0") || Infinity);
  const cursorOf = (inputs: JsonObject): string =>
    sortedJson(Object.keys(next).map((name) => valueText(own(inputs, name) ?? null)));
  const sent = new Set<string>();
  const collected = new Map<string, Json | undefined>();
  let inputs = scope.inputs;
  for (let count = 1;; count++) {
    sent.add(cursorOf(inputs));
    const answer = await send(inputs);
    const { outputs, response } = answer;
    const iteration = Object.assign(step.closeIteration(), { inputs: pages ? inputs : undefined, outputs });
    const stop = (reason: StepRecord["repeatStop"], failure?: string): Answer => {
      record.repeatStop = reason;
      if (failure) {
        step.check({ type: "repeat", passed: false, message: failure, expr: until }, spanOf(repeat, until && "until"));
      }
      const totals = [...collected].filter(([, value]) => value !== undefined);
      return outputs ? { ...answer, outputs: { ...outputs, ...Object.fromEntries(totals) as JsonObject } } : answer;
    };
    if (!outputs || answer.problem) return stop("error");
    for (const name of collect) {
      collected.set(name, gather(collected.get(name), own(outputs, name), outputOf(node, name)!.type));
    }
    try {
      if (until && (iteration.untilMet = holds(until, outputs, scope))) return stop("until");
    } catch (thrown) {
      if (!(thrown instanceof Problem)) throw thrown;
      return stop("error", `until ${until}: ${thrown.message}`);
    }
    const page = pages ? nextPage(next, node, inputs, outputs) : inputs;
    const unmet = until ? `until ${until} never held${readings(until, outputs)}` : "there are more pages";
    if (!page) return stop("exhausted", until && `${unmet} on any of ${counted(count, "page")}`);
    if (pages && sent.has(cursorOf(page))) {
      return stop("loop", `page ${count} gave the cursor ${cursorOf(page)}, which was already sent`);
    }
    if (count >= max) return stop("max", `stopped at max, after ${counted(count, "request")}: ${unmet}`);
    const wait = Math.max(interval, Math.min(requestedWaitMs(response!, run.clock.now()) ?? 0, LONGEST_WAIT_MS));
    if (run.clock.now() + wait > deadline) {
      return stop(
        "timeout",
        `stopped at the timeout of ${repeat.timeout}, after ${counted(count, "request")}: ${unmet}`,
      );
    }
    step.progress(pages ? `page ${count + 1}` : `request ${count + 1} of ${max} in ${formatDuration(wait)}`);
    if (wait > 0) await step.sleep(wait);
    inputs = page;
  }
}
