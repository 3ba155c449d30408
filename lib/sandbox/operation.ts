/** What the shop's operations look like, whichever protocol reaches them. */
import type { Region } from "./catalogue.ts";
import type { Store } from "./store.ts";

/** A request's parameters and body properties, together. */
export type Input = Record<string, unknown>;

/** What the shop remembers about one access token. */
export interface Session {
  expires: number;
  hadStaleRead?: boolean;
}

/** One call of an operation, with all that the operation may use. */
export interface ShopCall<I = Input> {
  input: I;
  region: Region;
  session: Session;
  store: Store;
  latency: number;
  seed: number;
}

export interface Reply {
  status: number;
  body?: unknown;
  headers?: Record<string, string>;
}

export interface Operation<I = Input, Found = unknown> {
  /** Milliseconds that it takes at latency 1. */
  delay?: number;
  /** Finds what the call works on and checks its state. Changes nothing, and copes with input of any shape. */
  find?(call: ShopCall): Found;
  /** Gets input that fits the OpenAPI file. Synchronous, so that concurrent calls never interleave. */
  run(call: ShopCall<I>, found: Found): Reply;
}

/** Forgets an operation's own types, so that one table can hold them all. */
export function operation<I, Found = undefined>(definition: Operation<I, Found>): Operation {
  return definition as Operation;
}
