/**
 * The revisions of the protocol. The earlier ones open with an `initialize` handshake. From 2026-07-28 there is none:
 * each request names its revision in `_meta`. Both kinds are served side by side.
 */
import { isObject, type Json, type JsonObject } from "../../core/json.ts";
import { VERSION } from "../../core/version.ts";
import { CODES, RpcError } from "./errors.ts";

export const STATELESS_REVISION = "2026-07-28";
/** Newest first. */
export const HANDSHAKE_REVISIONS = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
export const REVISIONS = [STATELESS_REVISION, ...HANDSHAKE_REVISIONS];

export const META = {
  version: "io.modelcontextprotocol/protocolVersion",
  capabilities: "io.modelcontextprotocol/clientCapabilities",
  server: "io.modelcontextprotocol/serverInfo",
  subscription: "io.modelcontextprotocol/subscriptionId",
};

const HANDSHAKE_METHODS = ["initialize", "ping"];
const STATELESS_METHODS = ["server/discover", "subscriptions/listen"];

export function metaOf({ _meta: meta }: JsonObject): JsonObject {
  return isObject(meta) ? meta : {};
}

export function unsupportedRevision(requested: Json): RpcError {
  const message = `unsupported protocol version ${requested}; supported: ${REVISIONS.join(", ")}`;
  return new RpcError(CODES.unsupportedVersion, message, { supported: REVISIONS, requested });
}

/** Whether a request is of the stateless revision. Throws if its `_meta` or its method does not suit its revision. */
export function isStateless(method: string, params: JsonObject): boolean {
  const { [META.version]: version, [META.capabilities]: capabilities } = metaOf(params);
  if (version !== undefined && !REVISIONS.some((known) => known === version)) throw unsupportedRevision(version);
  const isOfThatRevision = version === STATELESS_REVISION || capabilities !== undefined ||
    STATELESS_METHODS.includes(method);
  if (!isOfThatRevision) return false;
  if (version === undefined || !isObject(capabilities)) {
    throw new RpcError(CODES.params, `_meta must hold ${META.version} and ${META.capabilities}`);
  }
  if (HANDSHAKE_METHODS.includes(method)) throw new RpcError(CODES.method, `method not found: ${method}`);
  return true;
}

/** The results that say how long a client may keep them. */
const CACHEABLE = /\/list$|^resources\/read$|^server\/discover$/;

/** Adds what every result has in the stateless revision. The project may change at any time, so none stays fresh. */
export function statelessResult(method: string, result: object, serverName: string): object {
  const ownMeta = "_meta" in result && isObject(result._meta) ? result._meta : {};
  return {
    resultType: "complete",
    ...result,
    ...CACHEABLE.test(method) && { ttlMs: 0, cacheScope: "private" },
    _meta: { ...ownMeta, [META.server]: { name: serverName, version: VERSION } },
  };
}
