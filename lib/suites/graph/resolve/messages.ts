/** What a `receive` step has read, under the names that expressions have for it. */
import type { JsonObject } from "../../../core/json.ts";
import { refuse, type Value } from "../../../expr/values.ts";
import type { StreamEnd } from "../../../transport/stream/stream.ts";

export interface MessagesRead {
  messages: JsonObject[];
  /** Set once the step has read the end. */
  end?: StreamEnd;
}

function closedValue({ end }: MessagesRead): Value {
  const { code = null, reason = "", trailers = {} } = end ?? refuse("the stream has not ended");
  return { code, reason, trailers };
}

export const MESSAGE_VALUES = new Map<string, (read: MessagesRead) => Value>(Object.entries({
  message: ({ messages }: MessagesRead) => messages.at(-1) ?? refuse("the step read no message"),
  messages: ({ messages }: MessagesRead) => messages,
  closed: closedValue,
}));
