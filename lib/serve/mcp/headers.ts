/** Over HTTP, the stateless revision repeats parts of a request in headers, which must agree with its body. */
import type { Json, JsonObject } from "../../core/json.ts";
import { CODES, RpcError } from "./errors.ts";
import { META, metaOf, STATELESS_REVISION } from "./revisions.ts";

export const VERSION_HEADER = "MCP-Protocol-Version";

/** For each method that needs `Mcp-Name`, the parameter that it repeats. */
const NAMING_PARAMETERS = new Map([["tools/call", "name"], ["prompts/get", "name"], ["resources/read", "uri"]]);

/** A value that a header cannot carry comes as `=?base64?…?=`. */
function decoded(value: string): string | undefined {
  const base64 = /^=\?base64\?(.*)\?=$/.exec(value)?.[1];
  try {
    return base64 === undefined ? value : new TextDecoder().decode(Uint8Array.fromBase64(base64));
  } catch {
    return undefined;
  }
}

/** Throws if a gateway that reads the headers would take this for another request than its body says. */
export function checkHeaders(headers: Headers, method: string, params: JsonObject): void {
  const version = metaOf(params)[META.version];
  if (version === undefined && headers.get(VERSION_HEADER) === STATELESS_REVISION) {
    throw new RpcError(CODES.params, `_meta must hold ${META.version} and ${META.capabilities}`);
  }
  if (version === undefined) return;
  const repeated: [string, Json | undefined][] = [[VERSION_HEADER, version], ["Mcp-Method", method]];
  const naming = NAMING_PARAMETERS.get(method);
  if (naming) repeated.push(["Mcp-Name", params[naming]]);
  for (const [name, inBody] of repeated) {
    const sent = headers.get(name);
    if (sent === null) throw new RpcError(CODES.headerMismatch, `the ${name} header is missing`);
    if ((name === "Mcp-Name" ? decoded(sent) : sent) === inBody) continue;
    throw new RpcError(CODES.headerMismatch, `the ${name} header does not match the body`);
  }
}
