/** The keys of the steps that open a stream, and of those that use one. */
import { millisecondsOf } from "../../../core/duration.ts";
import { boolean, duration, either, type Infer, integerFrom, optional, record } from "../../../core/shape/mod.ts";
import { type Complain, refine, type Shape, text, withOrigin, withRules } from "../../../core/shape/mod.ts";
import { toJson } from "../../../core/yaml/node.ts";
import { expression, valueWithPlaceholders } from "./checked.ts";
import { type InlineRequest, inlineRequest } from "./inline.ts";

/** A path or a URL with no method before it. */
const ADDRESS = /^\s*(?:\/|\{\{|\w+:\/\/)/;

const connect: Shape<InlineRequest | boolean> = {
  label: `true, or ${inlineRequest.label}`,
  parts: inlineRequest.parts,
  schema: () => ({ anyOf: [{ type: "boolean" }, inlineRequest.schema()] }),
  decode(node, problems, key) {
    if (node.kind !== "scalar") return inlineRequest.decode(node, problems, key);
    const value = toJson(node);
    if (typeof value === "boolean") return value;
    return inlineRequest.decode(ADDRESS.test(node.text) ? { ...node, text: `GET ${node.text}` } : node, problems, key);
  },
};

const receiveRecord = withRules(
  record("receive", {
    until: optional(expression, "Reads until this holds of `message` or `messages`."),
    count: optional(integerFrom(1), "Reads this many messages. With `until`, the most to read. Default: 1."),
    end: optional(boolean, "Reads until the server ends the stream."),
    timeout: optional(duration, "Fails the step after this long. Default: the request timeout."),
  }),
  ({ until, count, end, timeout }, complain) => {
    if (end && (until !== undefined || count !== undefined)) complain("end", "end does not go with until or count");
    if (timeout !== undefined && millisecondsOf(timeout) === 0) complain("timeout", "timeout must be more than 0");
  },
);
export type Receive = Infer<typeof receiveRecord>;

const receive = either<Receive | undefined>({
  scalar: refine(boolean, (isOn, node) => (isOn ? withOrigin({}, node) : undefined)),
  map: receiveRecord,
});

export const STREAM_FIELDS = {
  connect: optional(connect, "Opens a stream: what `request` takes, a `ws://` URL, or `true` beside `node`."),
  via: optional(text, "In place of `node`: the `connect` step whose stream this step uses."),
  send: optional(
    valueWithPlaceholders,
    "With `via`: a message to send. Text goes as it is, and any other value as JSON.",
  ),
  close: optional(boolean, "With `via`: tells the server that no more will be sent. The stream can still be read."),
  receive: optional(receive, "With `via`: reads messages. `true` reads one."),
};

interface StreamKeys {
  node?: string;
  request?: InlineRequest;
  connect?: InlineRequest | boolean;
  via?: string;
  send?: unknown;
  close?: boolean;
  receive?: Receive;
}

/** A stream is opened once, and has no body to keep. */
const NOT_WITH_CONNECT = ["each", "repeat", "snapshot"];

/** Checks a step's stream keys, and moves a request that `connect` writes to `request`, leaving `connect: true`. */
export function settleStreamKeys(step: StreamKeys, complain: Complain): void {
  if (typeof step.connect === "object") {
    if (step.request || step.node) complain("connect", "beside a node or a request, write connect: true");
    else step.request = step.connect;
    step.connect = true;
  }
  for (const key of step.connect ? NOT_WITH_CONNECT : []) {
    if (key in step) complain(key, `${key} does not go with connect`);
  }
  const uses = (["send", "close", "receive"] as const).filter((key) => step[key] !== undefined);
  if (step.via === undefined) {
    for (const key of uses) complain(key, `${key} needs via, with the id of a connect step`);
  } else if (step.receive && uses.length > 1) {
    complain("receive", `a step takes ${uses[0]} or receive, not both; write two steps`);
  } else if (step.send === undefined && !step.close && !step.receive) {
    complain("via", "via needs send, close: true or receive; receive: true reads one message");
  }
}
