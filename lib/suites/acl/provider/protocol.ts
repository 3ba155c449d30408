/** What the protocols of all providers share: the envelope, and the shapes of common parts. */
import { isNumber, toDouble } from "../../../core/json.ts";
import { anything, exactly, integerFrom, scalar, type Shape } from "../../../core/shape/mod.ts";
import type { Infer } from "../../../core/shape/shape.ts";
import { object, taggedBy, text } from "../suite/tagged.ts";

export interface Protocol<Response> {
  id: string;
  /** The middle of its error codes. */
  family: "llm" | "contract_generation" | "design_audit" | "grounding";
  /** What may be made of its answers. None decides a verdict. */
  authority: "proposal_only" | "candidate_only" | "advisory";
  request: Shape<unknown>;
  response: Shape<Response>;
}

export const count = integerFrom(0);
export const truth = exactly(true, false);
export const percent = integerFrom(0, 100);
export const double: Shape<number> = scalar("a number", { type: "number" }, (value) => {
  return isNumber(value) && Number.isFinite(toDouble(value)) ? toDouble(value) : undefined;
});

export const FAILURE = object("the error", { code: text, message: text, retryable: truth });

export const ENVELOPE = taggedBy("status", "status", {
  success: { protocol: text, response: anything },
  failure: { protocol: text, error: FAILURE },
});

export const IMAGE = object("the image", {
  screenshot_sha256: text,
  media_type: exactly("image/png"),
  bytes_base64: text,
});
export type Image = Infer<typeof IMAGE>;

export const TOKEN_USAGE = object("the usage", { input_tokens: count, output_tokens: count, cost_microusd: count });
export const UNIT_USAGE = object("the usage", { input_units: count, output_units: count, cost_microusd: count });
export const IDENTITY = object("the identity", { provider: text, model: text });

/** In the request of every provider but the planner. */
export const TERMS = { issued_at_unix_ms: count, deadline_unix_ms: count, max_cost_microusd: count };

/** Ties a request and its response to one screenshot. */
export const BINDING = { screenshot_sha256: text, width: count, height: count, observation_id: count };

export const RECT = { x: double, y: double, width: double, height: double };

/** Whether a rectangle has an area, and lies within one of this size. */
export function liesWithin(
  { x, y, width, height }: { x: number; y: number; width: number; height: number },
  size: { width: number; height: number },
): boolean {
  // Fractions that reach the edge may add up to a hair more than the whole.
  const slack = 1 + 1e-9;
  return x >= 0 && y >= 0 && width > 0 && height > 0 && x + width <= size.width * slack &&
    y + height <= size.height * slack;
}

/** The size of anything, in fractions of itself. */
export const WHOLE = { width: 1, height: 1 };
