/** How the shop says no. HTTP and gRPC each put a refusal into their own form. */
import { messageOf } from "../core/diagnostic.ts";

/** One bad field of a request. `field` is empty when the body as a whole is wrong. */
export interface Violation {
  field: string;
  description: string;
}

export class Refusal extends Error {
  violations: Violation[] = [];
  headers: Record<string, string> = {};

  constructor(readonly status: number, readonly code: string, message: string) {
    super(message);
  }
}

/** The 400 that lists what is wrong with a request. */
export function invalid(...violations: Violation[]): Refusal {
  const message = violations.map(({ field, description }) => `${field || "the body"} ${description}`).join("; ");
  return Object.assign(new Refusal(400, "INVALID_REQUEST", message), { violations });
}

/** Anything else that was thrown is the shop's own fault. */
export function refusalOf(thrown: unknown): Refusal {
  return thrown instanceof Refusal ? thrown : new Refusal(500, "INTERNAL", messageOf(thrown));
}
