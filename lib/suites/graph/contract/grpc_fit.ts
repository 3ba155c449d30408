/** Checks a gRPC template against its method. Descriptors are exact, so a mismatch is an error. */
import {
  fieldNamed,
  fieldSlot,
  jsonName,
  messageSlot,
  repliesWithStream,
  type RpcMethod,
  type Slot,
} from "../../../contract/protobuf/mod.ts";
import type { Span } from "../../../core/diagnostic.ts";
import { spanOf } from "../../../core/shape/mod.ts";
import { suggestion } from "../../../core/suggest.ts";
import type { Template } from "../format/template.ts";
import type { ProblemList } from "../format/problems.ts";
import { EACH, faultAlong, keysOf } from "./extraction.ts";
import { COMPUTED, ELEMENT, placementsIn, type Step } from "./placement.ts";

/** One step into a message. A request may spell a field either way; a reply only has JSON names. */
function move(slot: Slot, key: Step, isReply: boolean): Slot | string | undefined {
  if (slot.kind === "open") return undefined;
  if (slot.kind === "scalar") return `a ${slot.type} has nothing inside it`;
  const isIndex = key === ELEMENT || (isReply && typeof key === "string" && (key === EACH || /^\d+$/.test(key)));
  if (slot.kind === "list") return isIndex ? slot.element : "that field is a list";
  if (key === ELEMENT) return "that field is not a list";
  if (slot.kind !== "message") return slot.element;
  if (key === COMPUTED) return undefined;
  const field = fieldNamed(slot.type, key);
  if (field && isReply && jsonName(field) !== key) {
    return `replies use JSON names, so write "${jsonName(field)}" for "${key}"`;
  }
  if (field) return fieldSlot(field);
  return `${slot.type.fullName.slice(1)} has no field "${key}"${
    suggestion(key, slot.type.fieldsArray.map(jsonName), "fields")
  }`;
}

/** Narrows the span of a message to one of its keys. */
function spanOfKey(message: Span | undefined, key: Step | undefined): Span | undefined {
  if (!message || typeof key !== "string") return message;
  const start = message.source.text.indexOf(`"${key}"`, message.start);
  return start < 0 || start >= message.end ? message : { source: message.source, start, end: start + key.length + 2 };
}

function checkMessage({ request }: Template, method: RpcMethod, found: ProblemList): void {
  const reported = new Set<string>();
  for (const { path, bare } of placementsIn(request.message?.text ?? "")) {
    // A bare placeholder among an object's members stands for more members, which cannot be checked.
    const steps = bare && path.at(-1) === COMPUTED ? path.slice(0, -1) : path;
    const fault = faultAlong(messageSlot(method.request), steps, (slot, key) => move(slot, key, false));
    if (!fault || reported.has(fault)) continue;
    reported.add(fault);
    const place = steps.map((step) => typeof step === "string" ? step : step === ELEMENT ? "#" : "*").join(".");
    const span = spanOfKey(spanOf(request, "message"), steps.findLast((step) => typeof step === "string"));
    found.error("grpc-message", `the message of ${method.name} cannot hold ${place}: ${fault}`, span);
  }
}

function checkExtraction({ response }: Template, method: RpcMethod, found: ProblemList): void {
  const reply = messageSlot(method.response);
  const faultOf = (keys: string[]) => {
    const step = (slot: Slot, key: string) => move(slot, key, true);
    if (!repliesWithStream(method)) return faultAlong(reply, keys, step);
    if (keys.length > 0 && keys[0] !== "messages") {
      return `a stream reads as {"messages": […]}, so start the path with messages`;
    }
    return faultAlong<Slot, string>({ kind: "list", element: reply }, keys.slice(1), step);
  };
  const check = (path: string, keys: string[], span: Span | undefined) => {
    const fault = faultOf(keys);
    if (fault) found.error("grpc-extract", `the reply of ${method.name} has no ${path}: ${fault}`, span);
    return !fault;
  };
  for (const rule of Object.values(response?.extract ?? {})) {
    const { keys, complete } = keysOf(rule.path ?? "");
    if (!check(rule.path ?? "", keys, spanOf(rule, "path")) || !complete) continue;
    const isOpenList = keys.at(-1) !== EACH && faultOf([...keys, EACH]) === undefined;
    for (const [name, path] of Object.entries(rule.fields ?? {})) {
      check(
        `${rule.path}.#.${path}`,
        [...keys, ...isOpenList ? [EACH] : [], ...keysOf(path).keys],
        spanOf(rule.fields, name),
      );
    }
  }
}

export function checkAgainstMethod(template: Template, method: RpcMethod, found: ProblemList): void {
  const { request } = template;
  if (request.stream && !repliesWithStream(method)) {
    found.error(
      "grpc-stream",
      `${method.name} gives one reply, so stream does not apply to it`,
      spanOf(request, "stream"),
    );
  }
  checkMessage(template, method, found);
  checkExtraction(template, method, found);
}
