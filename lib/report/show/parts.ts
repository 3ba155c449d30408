/** Finds a step in a stored run, and one part of it. */
import { problem } from "../../core/diagnostic.ts";
import { isObject, type Json } from "../../core/json.ts";
import { suggestion } from "../../core/suggest.ts";
import { counted, listedUpTo } from "../../core/text.ts";
import { fromDollarPath, gjson } from "../../query/gjson/mod.ts";
import type { StoredRun } from "../../run/archive/read.ts";
import type { StepRecord } from "../../run/record.ts";
import { headerValue, type Request, type Response } from "../../transport/message.ts";
import { messageValue } from "../../transport/stream/stream.ts";

/** `name` is a step's id, or a node that ran once. */
export function findStep({ steps }: StoredRun, name: string): StepRecord {
  const exact = steps.find(({ stepId }) => stepId === name);
  const matches = exact ? [exact] : steps.filter(({ node }) => node === name);
  if (matches.length === 1) return matches[0].load();
  if (matches.length > 1) {
    const ids = matches.map(({ stepId }) => stepId).join(", ");
    throw problem("unknown-step", `the node "${name}" ran as several steps; name one of: ${ids}`);
  }
  const ids = steps.map(({ stepId }) => stepId);
  throw problem(
    "unknown-step",
    `no step "${name}" in this run (steps: ${listedUpTo(ids, 50)})${suggestion(name, ids)}`,
  );
}

/** One request of a repeated step, counted from 1, as a step of its own. */
export function iterationOf(step: StepRecord, number: number): StepRecord {
  const { stepId, node, kind, phase, passed, startTime, inputs, iterations = [] } = step;
  const iteration = iterations[number - 1];
  if (iteration) {
    return { stepId, node, kind, phase, passed, startTime, ...iteration, inputs: iteration.inputs ?? inputs };
  }
  const has = iterations.length > 0 ? `made ${counted(iterations.length, "request")}` : "did not repeat";
  throw problem("unknown-iteration", `step "${stepId}" ${has}, so it has no iteration ${number}`);
}

/** JSON as a value, a form as its decoded fields, and anything else as text. */
function bodyOf({ body, headers }: Partial<Request | Response> = {}): Json | undefined {
  if (!body || body.isJson) return body?.toJSON();
  if (!/x-www-form-urlencoded/i.test(headerValue(headers, "Content-Type") ?? "")) return body.toJSON();
  const fields = Map.groupBy(new URLSearchParams(body.text), ([name]) => name);
  return Object.fromEntries(
    [...fields].map(([name, all]) => [name, all.length > 1 ? all.map(([, value]) => value) : all[0][1]]),
  );
}

export const PARTS = {
  request: (step: StepRecord) => bodyOf(step.request),
  response: (step: StepRecord) => bodyOf(step.response),
  messages: (step: StepRecord) => step.messages?.map((one) => ({ direction: one.direction, ...messageValue(one) })),
  inputs: (step: StepRecord) => step.inputs,
  outputs: (step: StepRecord) => step.outputs,
  resolutions: (step: StepRecord) =>
    step.resolutions?.map((one) => ({
      ...one,
      selection: step.selections?.find(({ inputName }) => inputName === one.inputName),
    })) as unknown as Json | undefined,
};

export type PartName = keyof typeof PARTS;

/** A part of a step, or what a GJSON path selects in it. */
export function partOf(step: StepRecord, part: PartName, path?: string): Json | undefined {
  const body = part === "request" || part === "response" ? step[part]?.body : undefined;
  if (path === undefined) return PARTS[part](step);
  const text: string | undefined = body?.isJson ? body.text : JSON.stringify(PARTS[part](step));
  return text === undefined ? undefined : gjson(text, fromDollarPath(path));
}

/** Like {@link partOf}, but a miss is an error that names what there is. */
export function requirePart(step: StepRecord, part: PartName, path?: string): Json {
  const found = partOf(step, part, path);
  if (found !== undefined) return found;
  const whole = PARTS[part](step);
  const name = part === "request" || part === "response" ? `${part} body` : part;
  if (whole === undefined) throw problem("no-such-part", `step "${step.stepId}" has no ${name}`);
  const has = isObject(whole) ? ` (keys: ${Object.keys(whole).slice(0, 30).join(", ")})` : "";
  throw problem("no-such-path", `the path "${path}" matches nothing in the ${name} of step "${step.stepId}"${has}`, {
    advice: "--shape lists every path",
  });
}
