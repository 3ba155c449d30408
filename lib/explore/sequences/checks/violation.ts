/** A check that did not hold, and what a saved plan needs in order to make the same check. */
import { accessor } from "../../../author/draft/model.ts";
import type { ExploreCheck } from "../../../suites/graph/project/mod.ts";
import type { Endpoint } from "../map/endpoint.ts";
import type { Move, Recalled, Reply } from "../model/move.ts";
import { recallSent, type Written } from "../model/thing.ts";
import type { World } from "../model/world.ts";

/** Gives the expression by which a saved plan reads a value of an earlier step. */
export type Recall = (value: Recalled) => string;

/** What the last step of a saved plan asks for. */
export interface Expectation {
  /** The statuses that are right. With none, any success. */
  statuses?: readonly number[];
  check?: string[];
  /** The response must fit the description. */
  fitsSchema?: boolean;
  /** The step reads every page, and gathers this of each item as `outputs.keys`. */
  gathers?: string;
  /** For a step that is sent several times at once: what must hold of them all. */
  afterwards?: { save: Record<string, string>; check(stepId: string): string };
}

export interface Violation {
  check: ExploreCheck;
  /** The operation that is at fault, which need not be the one that showed it. */
  target: Endpoint;
  /** Tells it from others of this check on this operation, such as by a field's name. */
  about?: string;
  /** What was unusual when it happened. A later one with all these traits counts as the same fault. */
  traits?: string[];
  /** It holds no id and no made-up value, so it is the same in every run. */
  sentence: string;
  got: string;
  /** The earlier moves that it most likely takes. */
  causes: (Move | undefined)[];
  /** A server whose reads trail its writes would show it too, for a while. */
  mayBeLag?: boolean;
  /** It may be meant, if the API turns out to let others read much of what it holds. */
  mayBePublic?: boolean;
  expect(recall: Recall): Expectation;
}

/** Looks at a reply before the world has taken it in. */
export type Check = (world: World, move: Move, reply: Reply) => Violation[];

export const DENIED = [401, 403, 404];
export const NOT_THERE = [400, 403, 404, 410];
export const ANY_BUT_5XX = [200, 201, 202, 204, 400, 401, 403, 404, 405, 409, 410, 412, 413, 414, 415, 422, 423];

export function sentValue(recall: Recall, written: Written): string {
  return recall(recallSent(written, accessor("inputs", written.inputKeys)));
}

/** The response is a refusal, or does not hold a made-up text. */
export function hidesMark(recall: Recall, mark: Written, refusals: readonly number[]): Expectation {
  return {
    statuses: [200, ...refusals],
    check: [`status != 200 || !text.lowerAscii().contains(${sentValue(recall, mark)}.lowerAscii())`],
  };
}
