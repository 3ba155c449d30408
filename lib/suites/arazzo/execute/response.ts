/** Presents a response's body to expressions. */
import { problem } from "../../../core/diagnostic.ts";
import { type Json, parseJson } from "../../../core/json.ts";
import { gjsonRaw } from "../../../query/gjson/mod.ts";
import { valueAt } from "../../../query/pointer.ts";
import type { Body } from "../../../transport/body.ts";
import { headerValue, type Response } from "../../../transport/message.ts";
import type { Originals } from "../expression/originals.ts";
import type { Message } from "../expression/scope.ts";

/** From this size on, finding a few members in the text is cheaper than building the whole body. */
const LARGE_BYTES = 256 * 1024;
const MOST_SCANS = 4;
const PLAIN_KEY = /^(?:0|[1-9]\d*|[A-Za-z_][\w-]*)$/;

function wholeValue(body: Body, isJson: boolean, originals: Originals): Json | undefined {
  if (!body.isText) return originals.addBinary(body.bytes);
  const value = isJson ? body.json : body.text;
  originals.add(value, body.bytes);
  return value;
}

export function bodyReader({ body, headers, truncated }: Response, originals: Originals): Message["body"] {
  const scannedMembers = new Map<string, Json | undefined>();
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
    const [first, ...rest] = keys;
    const mayScan = body.size >= LARGE_BYTES && PLAIN_KEY.test(first) && scannedMembers.size < MOST_SCANS;
    if (mayScan && !scannedMembers.has(first)) {
      const raw = gjsonRaw(body.text, first);
      scannedMembers.set(first, raw === undefined ? undefined : parseJson(raw));
    }
    return scannedMembers.has(first) ? valueAt(scannedMembers.get(first), rest) : valueAt(body.json, keys);
  };
}
