/** The messages of a stream's step, as short lines. */
import { counted, shorten } from "../../core/text.ts";
import type { MessageRecord, StepRecord } from "../../run/record.ts";
import { describeEnd } from "../../transport/stream/stream.ts";

const MESSAGE_START = 200;

/** The start of a message on one line, after its type and id if it has any to speak of. */
export function messageStart({ type, id, text, base64 }: MessageRecord): string {
  const label = [type === "message" ? "" : type, id === undefined ? "" : `#${id}`].filter(Boolean).join(" ");
  const start = (text ?? base64 ?? "").slice(0, MESSAGE_START * 8).replace(/\s+/g, " ").trim();
  return shorten(label ? `[${label}] ${start}` : start, MESSAGE_START);
}

/** Such as `3 messages, then ended with OK`. Nothing for a step that read none of a stream. */
export function receivedNote({ messages, streamEnd }: StepRecord): string | undefined {
  if (!messages || messages[0]?.direction === "sent") return undefined;
  const ending = streamEnd && streamEnd.error === undefined ? `, then ${describeEnd({ code: streamEnd.code })}` : "";
  return counted(messages.length, "message") + ending;
}
