/** JSON-RPC for an MCP server, whatever carries it: requests run side by side, and each can be cancelled. */
import { messageOf } from "../../core/diagnostic.ts";
import { isNumber, isObject, type Json, type JsonObject, own, parseJson } from "../../core/json.ts";
import { explainError } from "../explain.ts";
import { CODES, failure, RpcError } from "./errors.ts";
import { METHODS } from "./methods.ts";
import type { Offer } from "./offer.ts";
import { isStateless, metaOf, statelessResult } from "./revisions.ts";

/** The client that a message came from. */
export interface Peer {
  /** Keeps apart the request ids of different clients. */
  id: string;
  /** Aborts when nobody is left to read the answer. */
  signal?: AbortSignal;
  notify?(message: object): void;
  /** Throws an `RpcError` to refuse a request for the way in which it came. */
  admit?(method: string, params: JsonObject): void;
}

export interface LogEntry {
  time: string;
  method: string;
  /** The tool, prompt or resource. Arguments are left out, since they may hold credentials. */
  name?: Json;
  durationMs: number;
  outcome: "ok" | "error" | "cancelled";
}

export class McpServer {
  #running = new Map<string, { controller: AbortController; ended: Promise<unknown> }>();

  constructor(readonly offer: Offer, readonly log?: (entry: LogEntry) => void) {}

  /** The answer to a message or a batch of them. A notification has none, nor has a cancelled request. */
  async receive(text: string, peer: Peer): Promise<object | undefined> {
    let message: Json;
    try {
      message = parseJson(text);
    } catch (thrown) {
      return failure(null, CODES.parse, `parse error: ${messageOf(thrown)}`);
    }
    if (!Array.isArray(message) || message.length === 0) return await this.#answer(message, peer);
    const answers = (await Promise.all(message.map((one) => this.#answer(one, peer)))).filter(Boolean);
    return answers.length > 0 ? answers : undefined;
  }

  /** Cancels every call, and waits until each has cleaned up. */
  async stop(): Promise<void> {
    for (const { controller } of this.#running.values()) controller.abort();
    await Promise.all([...this.#running.values()].map(({ ended }) => ended));
  }

  async #answer(message: Json, peer: Peer): Promise<object | undefined> {
    if (!isObject(message)) return failure(null, CODES.request, "a message must be an object");
    const { method, params = {} } = message;
    const id = typeof message.id === "string" || isNumber(message.id) ? message.id : null;
    if (method === undefined && ("result" in message || "error" in message)) return undefined;
    if (message.jsonrpc !== "2.0" || typeof method !== "string" || ("id" in message && id === null)) {
      return failure(id, CODES.request, 'a request needs "jsonrpc": "2.0", a method, and a string or number as its id');
    }
    const keyOf = (requestId: Json): string => JSON.stringify([peer.id, requestId]);
    if (id === null) {
      const isCancellation = method === "notifications/cancelled" && isObject(params);
      if (isCancellation) this.#running.get(keyOf(params.requestId))?.controller.abort();
      return undefined;
    }
    if (params !== null && !isObject(params)) return failure(id, CODES.params, "params must be an object");
    // Clients without a session share a peer, so two of them may use one id at once.
    const key = this.#running.has(keyOf(id)) ? crypto.randomUUID() : keyOf(id);
    const controller = new AbortController();
    const signal = peer.signal ? AbortSignal.any([controller.signal, peer.signal]) : controller.signal;
    const ended = this.#call(id, method, params ?? {}, signal, peer);
    this.#running.set(key, { controller, ended });
    return await ended.finally(() => this.#running.delete(key));
  }

  async #call(id: Json, method: string, params: JsonObject, signal: AbortSignal, peer: Peer) {
    const started = Date.now();
    let answer: object;
    let hasFailed = true;
    try {
      const result = await this.#resultOf(id, method, params, signal, peer);
      answer = { jsonrpc: "2.0", id, result };
      hasFailed = "isError" in result && result.isError === true;
    } catch (thrown) {
      answer = thrown instanceof RpcError
        ? failure(id, thrown.code, thrown.message, thrown.data)
        : failure(id, CODES.internal, explainError(thrown));
    }
    this.log?.({
      time: new Date(started).toISOString(),
      method,
      name: params.name ?? params.uri,
      durationMs: Date.now() - started,
      outcome: signal.aborted ? "cancelled" : hasFailed ? "error" : "ok",
    });
    return signal.aborted ? undefined : answer;
  }

  async #resultOf(id: Json, method: string, params: JsonObject, signal: AbortSignal, peer: Peer): Promise<object> {
    peer.admit?.(method, params);
    const stateless = isStateless(method, params);
    const answer = own(METHODS, method);
    if (!answer) throw new RpcError(CODES.method, `method not found: ${method}`);
    const notify = (method: string, params: object): void => {
      if (!signal.aborted) peer.notify?.({ jsonrpc: "2.0", method, params });
    };
    const { progressToken } = metaOf(params);
    let count = 0;
    const progress = (message: string): void => {
      if (progressToken !== undefined) notify("notifications/progress", { progressToken, progress: ++count, message });
    };
    const result = await answer(this.offer, params, { id, isStateless: stateless, signal, notify, progress });
    return stateless ? statelessResult(method, result, this.offer.name) : result;
  }
}
