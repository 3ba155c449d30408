/**
 * Tells, from a request as it is written, which of its placeholders will be sent where a credential goes. A language
 * uses that to hide a token from the step that fetches it on, before any later step has sent it.
 */
import { type Json, mapStrings } from "../core/json.ts";
import type { HeaderMap } from "../transport/message.ts";
import type { Redactor } from "./redaction.ts";

export interface WrittenRequest {
  headers?: HeaderMap;
  /** The URL, or its path and query. */
  url?: string;
  /** The body as text or as a value, and any other named values, such as parameters or inputs. */
  data?: Json;
}

/** Digits, so that it can stand for a number too, and long enough to pass for a key. */
const standInFor = (index: number): string => `73190000${String(index).padStart(8, "0")}`;

/** `placeholder` is global. This gives its matches, such as those of `/\{\{(\w+)\}\}/g`, that would be hidden. */
export function credentialPlaceholders(
  redactor: Redactor,
  { headers = {}, url = "", data = null }: WrittenRequest,
  placeholder: RegExp,
): RegExpExecArray[] {
  const matches: RegExpExecArray[] = [];
  const filled = mapStrings({ headers, url, value: data }, (text) => {
    let index = matches.length;
    for (const match of text.matchAll(placeholder)) matches.push(match);
    return text.replace(placeholder, () => standInFor(index++));
  });
  const shown = new Set(JSON.stringify(redactor.record(filled)).match(/73190000\d{8}/g));
  return matches.filter((_, index) => !shown.has(standInFor(index)));
}
