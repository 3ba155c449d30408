/** The DevTools protocol over a WebSocket: commands, their answers, and events. */
import type { Problem } from "../../core/diagnostic.ts";
import { directClient } from "../direct.ts";
import { webProblem } from "./failure.ts";

type Listener = (event: never, sessionId: string) => void;

export class Connection {
  /** Set once the browser is gone. */
  lost?: Problem;
  #lastId = 0;
  readonly #pending = new Map<number, PromiseWithResolvers<unknown>>();
  readonly #listeners = new Map<string, Set<Listener>>();

  private constructor(readonly socket: WebSocket) {
    socket.onmessage = ({ data }) => this.#receive(data);
    socket.onclose = socket.onerror = () => {
      this.lost ??= webProblem("command_unavailable", "the browser crashed or was closed");
      for (const { reject } of this.#pending.values()) reject(this.lost);
      this.#pending.clear();
    };
  }

  static open(url: string): Promise<Connection> {
    const client = directClient();
    return new Promise<Connection>((resolve, reject) => {
      // `deno compile` checks this file with the DOM's types too, and those do not know Deno's options.
      const socket = new WebSocket(url, { client } as never);
      socket.onopen = () => resolve(new Connection(socket));
      socket.onerror = () => reject(webProblem("command_unavailable", "the browser refused the DevTools connection"));
    }).finally(() => client.close());
  }

  send<T = unknown>(method: string, params: object = {}, sessionId?: string): Promise<T> {
    if (this.lost) return Promise.reject(this.lost);
    const answer = Promise.withResolvers<unknown>();
    this.#pending.set(++this.#lastId, answer);
    this.socket.send(JSON.stringify({ id: this.#lastId, method, params, sessionId }));
    return answer.promise as Promise<T>;
  }

  /** For a command whose subject may be gone by now, and whose answer nobody needs. */
  tell(method: string, params: object = {}, sessionId?: string): void {
    this.send(method, params, sessionId).catch(() => {});
  }

  /** Gives a function that stops listening. */
  on<T>(method: string, listener: (event: T, sessionId: string) => void): () => void {
    const listeners = this.#listeners.get(method) ?? new Set();
    this.#listeners.set(method, listeners.add(listener));
    return () => void listeners.delete(listener);
  }

  #receive(text: string): void {
    const { id, method, params, result, error, sessionId } = JSON.parse(text);
    const answer = this.#pending.get(id);
    this.#pending.delete(id);
    if (error) answer?.reject(webProblem("command_failed", `the browser says: ${error.message}`));
    else answer?.resolve(result);
    for (const listener of this.#listeners.get(method) ?? []) listener(params as never, sessionId);
  }
}
