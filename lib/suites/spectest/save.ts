/** What a `save` entry takes from a response. */
import { isObject, type Json, own, typeOf } from "../../core/json.ts";
import { overLimit } from "../../core/limits.ts";
import { suggestion } from "../../core/suggest.ts";
import { counted } from "../../core/text.ts";
import { headerValue, type Response } from "../../transport/message.ts";

export type Saved = { value: Json } | { failure: string };

function fromHeader({ headers }: Response, name: string): Saved {
  const value = headerValue(headers, name);
  if (value === undefined) {
    return { failure: `the response has no ${name} header${suggestion(name, Object.keys(headers))}` };
  }
  return { value: /^set-cookie$/i.test(name) ? value.split(/, (?=[^;,= ]+=)/)[0] : value };
}

function fromBody({ body, truncated }: Response, keys: string[]): Saved {
  if (truncated) return { failure: overLimit("SPECTEST_BODY_BYTES", "the body").message };
  if (!body || body.text === "") return { failure: "the response has no body" };
  let value = body.json;
  if (value === undefined) return keys.length > 0 ? { failure: "the body is not JSON" } : { value: body.text };
  for (const [index, key] of keys.entries()) {
    const holder: Json = value;
    const at = ["body", ...keys.slice(0, index)].join(".");
    if (Array.isArray(holder)) {
      value = /^\d+$/.test(key) ? holder[Number(key)] : undefined;
      if (value === undefined) {
        return { failure: `${at} is a list of ${counted(holder.length, "item")}, with no "${key}"` };
      }
    } else if (isObject(holder)) {
      value = own(holder, key);
      if (value === undefined) {
        return { failure: `${at} has no key "${key}"${suggestion(key, Object.keys(holder), "keys")}` };
      }
    } else return { failure: `${at} is of type ${typeOf(holder)}, so it has no "${key}"` };
  }
  return { value };
}

export function saved(response: Response, path: string): Saved {
  const [root, ...keys] = path.trim().split(".");
  if (root === "body") return fromBody(response, keys);
  if (root === "header" && keys.length > 0) return fromHeader(response, keys.join("."));
  return { failure: "a source is body, body.<path> or header.<name>" };
}
