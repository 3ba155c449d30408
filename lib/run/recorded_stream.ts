/** Stands in for a stream in a replay: it gives what the recorded steps read, and compares what is sent. */
import { problem } from "../core/diagnostic.ts";
import { Body } from "../transport/body.ts";
import type { Request, Send } from "../transport/message.ts";
import type { Recording } from "../transport/replay.ts";
import type { Arrival, Stream } from "../transport/stream/stream.ts";
import type { StoredRun } from "./archive/read.ts";
import type { StepRecord } from "./record.ts";

/** A message in the form in which a replay compares what is sent. `via` is the id of the stream's `connect` step. */
function asRequest(via: string, text: string): Request {
  return { method: "SEND", url: via, headers: {}, body: new Body(text) };
}

/** The messages that a step sent, each with what became of it. */
export function sentRecordings({ via = "", messages = [], error, errorCode }: StepRecord): Recording[] {
  const outcome = error === undefined ? { response: { status: 200, headers: {} } } : { error, errorCode };
  const sent = messages.filter(({ direction }) => direction === "sent");
  return sent.map(({ text = "" }) => ({ request: asRequest(via, text), ...outcome }));
}

function* arrivalsOf({ steps }: StoredRun, via: string): Generator<Arrival> {
  for (const head of steps) {
    const step = head.kind === "stream" ? head.load() : undefined;
    if (step?.via !== via) continue;
    for (const { direction, ...message } of step.messages ?? []) {
      if (direction === "received") yield { kind: "message", message };
    }
    if (step.timedOut) yield { kind: "timeout" };
    if (step.streamEnd) yield { kind: "end", end: step.streamEnd };
  }
}

/** `send` is the replay's stand-in for the network. */
export function recordedStream(stored: StoredRun, via: string, send: Send): Stream {
  const arrivals = arrivalsOf(stored, via);
  return {
    next() {
      const { done, value } = arrivals.next();
      if (!done) return Promise.resolve(value);
      return Promise.reject(
        problem("not-recorded", "the recorded run read no more of this stream", { kind: "runtime" }),
      );
    },
    async send(text, context) {
      await send(asRequest(via, text), context);
    },
    finish() {},
    close: () => Promise.resolve(),
  };
}
