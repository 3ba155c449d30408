/** The DevTools protocol over a pipe: commands, their answers, and events. Each is JSON that ends in a NUL. */
import type { Problem } from "../../core/diagnostic.ts";
import type { Pipe } from "../process/piped.ts";
import { webProblem } from "./failure.ts";

type Listener = (event: never, sessionId: string) => void;

export class Connection {
  /** Set once the browser is gone. */
  lost?: Problem;
  readonly #pipe: Pipe;
  readonly #pending = new Map<number, PromiseWithResolvers<unknown>>();
  readonly #listeners = new Map<string, Set<Listener>>();
  #lastId = 0;
  /** The start of a message whose end has not come yet. */
  #unfinished = "";

  constructor(pipe: Pipe) {
    this.#pipe = pipe;
    pipe.listen((text) => this.#read(text), () => this.#lose());
  }

  send<T = unknown>(method: string, params: object = {}, sessionId?: string): Promise<T> {
    if (this.lost) return Promise.reject(this.lost);
    const answer = Promise.withResolvers<unknown>();
    this.#pending.set(++this.#lastId, answer);
    this.#pipe.write(`${JSON.stringify({ id: this.#lastId, method, params, sessionId })}\0`);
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

  close(): void {
    this.#lose();
    this.#pipe.close();
  }

  #lose(): void {
    this.lost ??= webProblem("command_unavailable", "the browser crashed or was closed");
    for (const { reject } of this.#pending.values()) reject(this.lost);
    this.#pending.clear();
  }

  #read(text: string): void {
    let start = 0;
    for (let end = text.indexOf("\0"); end >= 0; end = text.indexOf("\0", start)) {
      const message = this.#unfinished + text.slice(start, end);
      this.#unfinished = "";
      start = end + 1;
      this.#receive(message);
    }
    this.#unfinished += text.slice(start);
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
