/** Presents a response's body to expressions. */
import { problem } from "../../../core/diagnostic.ts";
import type { Json } from "../../../core/json.ts";
import { valueAt } from "../../../query/pointer.ts";
import type { Body } from "../../../transport/body.ts";
import { headerValue, type Response } from "../../../transport/message.ts";
import type { Originals } from "../expression/originals.ts";
import type { Message } from "../expression/scope.ts";

function wholeValue(body: Body, isJson: boolean, originals: Originals): Json | undefined {
  if (!body.isText) return originals.addBinary(body.bytes);
  const value = isJson ? body.json : body.text;
  originals.add(value, body.bytes);
  return value;
}

export function bodyReader({ body, headers, truncated }: Response, originals: Originals): Message["body"] {
  let whole: Json | undefined;
  return (keys) => {
    if (truncated) {
      const advice = "record again with a larger --trace-max-body-bytes";
      throw problem("replay-response-missing", `the trace holds only the start of this body; ${advice}`);
    }
    if (!body) return undefined;
    const isMarkup = /xml|html/.test(headerValue(headers, "Content-Type") ?? "") && /^\s*</.test(body.text);
    const isJson = !isMarkup && body.isJson;
    if (keys.length === 0) return whole ??= wholeValue(body, isJson, originals);
    if (!isJson) return undefined;
    const found = body.shortcutTo(keys);
    return found === undefined ? valueAt(body.json, keys) : found;
  };
}
