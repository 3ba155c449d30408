/** The errors of JSON-RPC and of the Model Context Protocol. */
import type { Json } from "../../core/json.ts";

export const CODES = {
  parse: -32700,
  request: -32600,
  method: -32601,
  params: -32602,
  internal: -32603,
  /** Until the revision 2026-07-28, which uses `params` for it. */
  noResource: -32002,
  headerMismatch: -32020,
  unsupportedVersion: -32022,
};

export class RpcError extends Error {
  constructor(readonly code: number, message: string, readonly data?: object) {
    super(message);
  }
}

export interface Failure {
  jsonrpc: "2.0";
  id: Json;
  error: { code: number; message: string; data?: object };
}

export function failure(id: Json, code: number, message: string, data?: object): Failure {
  return { jsonrpc: "2.0", id, error: { code, message, data } };
}
