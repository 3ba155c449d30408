/** The verdicts of expectations that are the same in a browser and on a desktop, once each has read its values. */
import { counted } from "../../../core/text.ts";
import type { Rect } from "../../../transport/browser/page/protocol.ts";
import { type Expectation, type Of, STATES, type Target } from "../suite/action.ts";
import { targetText } from "../suite/target.ts";
import { LAYOUT, rectText } from "./geometry.ts";

export interface Look {
  holds: boolean;
  data: object;
  /** What to say if it does not hold. */
  otherwise: string;
}

export type Expected<T extends Expectation["type"]> = Of<Expectation, T>["value"];

const quote = JSON.stringify;

export function equal(target: Target, what: string, expected: unknown, actual: unknown): Look {
  const otherwise = `expected ${targetText(target)} to have ${what} ${quote(expected)}, got ${quote(actual)}`;
  return { holds: quote(expected) === quote(actual), data: { target, expected, actual }, otherwise };
}

export function visibleLook(target: Target, matches: number): Look {
  const visible = matches > 0;
  return { holds: visible, data: { target, visible }, otherwise: `${targetText(target)} is not visible` };
}

export function countLook({ target, count: expected }: Expected<"visible_count">, actual: number): Look {
  const wanted = counted(expected, "visible match", "visible matches");
  const otherwise = `expected ${wanted} of ${targetText(target)}, got ${actual}`;
  return { holds: actual === expected, data: { target, expected, actual }, otherwise };
}

export function stateLook({ target, state, expected }: Expected<"state">, actual: boolean): Look {
  const nameOf = (holds: boolean): string => holds ? state : STATES[state];
  const otherwise = `expected ${targetText(target)} to be ${nameOf(expected)}, but it is ${nameOf(actual)}`;
  return { holds: actual === expected, data: { target, state, expected, actual }, otherwise };
}

/** `a` is the target's rectangle, and `b` that of what it is relative to. */
export function layoutLook(value: Expected<"layout">, a: Rect, b: Rect): Look {
  const { target, relative_to, relation, tolerance_px } = value;
  const matched = LAYOUT[relation](a, b, tolerance_px);
  const otherwise = `expected ${targetText(target)} ${relation} ${targetText(relative_to)}` +
    `${tolerance_px ? ` within ${tolerance_px} px` : ""}, but they are ${rectText(a)} and ${rectText(b)}`;
  return { holds: matched, data: { ...value, target_rect: a, relative_rect: b, matched }, otherwise };
}
