/** The messages between a session's process and the commands that drive it: one line of JSON each way. */
import { type Diagnostic, error, Problem, unforeseen } from "../../../core/diagnostic.ts";
import { tryParseJson } from "../../../core/json.ts";
import { limit } from "../../../core/limits.ts";
import { utf8 } from "../../../core/text.ts";
import type { Reply } from "./reply.ts";

export type Answer = { reply: Reply } | { refused: Diagnostic[] };

/** One line of JSON, or nothing if the stream ends first. */
export async function readMessage<T>(stream: ReadableStream<Uint8Array>): Promise<T | undefined> {
  let text = "";
  const decoder = new TextDecoder();
  for await (const chunk of stream.values({ preventCancel: true })) {
    text += decoder.decode(chunk, { stream: true });
    if (chunk.includes(10)) return tryParseJson(text) as T;
    if (text.length > limit("MESSAGE_BYTES")) break;
  }
}

export function writeMessage(stream: WritableStream<Uint8Array>, message: object): Promise<void> {
  return stream.getWriter().write(utf8(`${JSON.stringify(message)}\n`));
}

export function answerOf(reply: Promise<Reply>): Promise<Answer> {
  return reply.then((reply) => ({ reply }), (thrown) => ({
    refused: thrown instanceof Problem ? [...thrown.diagnostics] : [error("internal", unforeseen(thrown))],
  }));
}

export function replyIn(answer: Answer): Reply {
  if ("refused" in answer) throw new Problem(answer.refused);
  return answer.reply;
}
