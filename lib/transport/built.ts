/** Turns what `lib/request` built into what a transport sends. */
import type { BuiltRequest } from "../request/builder.ts";
import { Body } from "./body.ts";
import type { Request } from "./message.ts";

export function requestFrom({ method, url, headers, content }: BuiltRequest): Request {
  return { method, url, headers, body: content === undefined ? undefined : new Body(content) };
}
