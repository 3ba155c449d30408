/** The `endpoint` of a provider or of a worker. */
import { isLoopback } from "../../../core/loopback.ts";
import type { Attributes } from "./attributes.ts";

/** A credential is sent there, so it must not cross a network in the clear. `code` names the error. */
export function readEndpoint(from: Attributes, code: string): URL {
  const written = from.text("endpoint");
  const url = URL.parse(written);
  const hasUser = /^(?:[^/]*\/\/)?[^/]*@/.test(written) || Boolean(url?.username || url?.password);
  if (hasUser || /[?#]/.test(written)) {
    from.refuseUnquoted(code, "endpoint", "an endpoint has no credentials, query or fragment");
  }
  if (url?.protocol === "https:" || (url?.protocol === "http:" && isLoopback(url.hostname))) return url;
  return from.refuse(code, "endpoint", "an endpoint is an https URL, or an http one on this machine");
}
