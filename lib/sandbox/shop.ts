/** One running shop: its state, and the path that every call takes through faults, validation and its operation. */
import { Access } from "./access.ts";
import { CART_OPERATIONS } from "./carts.ts";
import { type Fault, FAULTS } from "./faults.ts";
import type { Reply, ShopCall } from "./operation.ts";
import { ORDER_OPERATIONS } from "./orders.ts";
import { PAYMENT_OPERATIONS } from "./payments.ts";
import { invalid, Refusal, type Violation } from "./refusal.ts";
import { Store } from "./store.ts";

const OPERATIONS = { ...CART_OPERATIONS, ...ORDER_OPERATIONS, ...PAYMENT_OPERATIONS };

export interface Settings {
  /** Multiplies every delay; 0 answers at once. Default 1. */
  latency: number;
  /** Decides the tracking numbers; 0 takes it from the clock. Default 1. */
  seed: number;
  /** Whether tokens and keys are checked. Default true. */
  auth: boolean;
  /** Whether the faults of `faults.ts` are planted. Default false. */
  bugs: boolean;
  /** Gets a line per request. */
  log(line: string): void;
}

/** A call as a protocol read it, with whatever validation found. */
export interface Arrival extends Pick<ShopCall, "input" | "region" | "session"> {
  operationId: string;
  violations: Violation[];
  grpc?: true;
}

/** Thrown to close the connection without an answer. */
export class HangUp extends Error {}

export class Shop {
  readonly store = new Store();
  readonly access: Access;
  /** How often each planted fault has struck, by its ID. */
  readonly strikes = new Map<string, number>();

  constructor(readonly settings: Settings) {
    this.access = new Access(settings.auth);
  }

  /** Answers a call, or throws a {@link Refusal} or a {@link HangUp}. */
  async answer(arrival: Arrival): Promise<Reply> {
    const { latency, seed } = this.settings;
    const call = { ...arrival, store: this.store, latency, seed };
    const operation = OPERATIONS[arrival.operationId];
    let { violations } = arrival;
    const fault = this.faultFor(arrival);
    if (fault) {
      // A fault lies behind the lookup, so that only a flow that has built the right state reaches it.
      operation.find?.(call);
      this.strikes.set(fault.id, (this.strikes.get(fault.id) ?? 0) + 1);
      const { effect } = fault;
      if (effect === "crash") throw new Refusal(500, "INTERNAL", `planted fault ${fault.id}`);
      if (effect === "hang-up") throw new HangUp();
      if (effect === "bare-error") return { status: 400, body: { error: `planted fault ${fault.id}` } };
      violations = violations.filter(({ field }) => field !== effect.accept);
    }
    if (violations.length > 0) throw invalid(...violations.slice(0, 20));
    const delay = (operation.delay ?? 0) * latency;
    if (delay > 0) await new Promise((resolve) => Deno.unrefTimer(+setTimeout(resolve, delay)));
    const reply = operation.run(call, operation.find?.(call));
    this.store.changed();
    return reply;
  }

  private faultFor({ operationId, grpc, input }: Arrival): Fault | undefined {
    if (!this.settings.bugs) return undefined;
    return FAULTS.find((fault) => fault.operationId === operationId && fault.grpc === grpc && fault.when(input));
  }
}
