/** What a desktop step works with, and how it gets from a target to an element or a point. */
import type { Desktop } from "../../../transport/desktop/desktop.ts";
import { guiProblem } from "../../../transport/desktop/failure.ts";
import type { Input, Spot } from "../../../transport/desktop/input.ts";
import { centreOf } from "../../../transport/desktop/rect.ts";
import { type Element, windowOf } from "../../../transport/desktop/tree.ts";
import { isPopup, modalOf, type View } from "../../../transport/desktop/view.ts";
import { poll } from "../../../transport/patience.ts";
import type { Target } from "../suite/action.ts";
import { targetText } from "../suite/target.ts";
import type { Artifacts } from "../surface/artifacts.ts";
import { elementBehind, type Observation, pointBehind } from "./observation.ts";
import { matching, onlyOf } from "./targets.ts";

export interface Stage {
  desktop: Desktop;
  input: Input;
  artifacts: Artifacts;
  /** That of the step before, if it made one. */
  observation?: Observation;
  /** Starts a new observation, for the next step. */
  record(parts: Omit<Observation, "generation">): Observation;
}

/** A control is often enabled a moment after what it depends on. One that stays disabled is not waited for in full. */
const DISABLED_MS = 1000;

export function findAll(target: Target, view: View, { observation }: Stage): Element[] {
  return target.type === "ref" ? [elementBehind(target.value, observation, view)] : matching(target, view.elements);
}

function isReachable(element: Element, view: View): boolean {
  const modal = modalOf(view);
  const window = windowOf(element);
  return !modal || window === modal || isPopup(window);
}

/** Waits for the one element that the target matches, where input can reach it. */
export async function aim(target: Target, stage: Stage, { disabledToo = false } = {}): Promise<Element> {
  const { desktop } = stage;
  let refusal = { code: "target_not_found", reason: "matches no visible element" };
  let disabledSince: number | undefined;
  const disabled = () => guiProblem("target_disabled", `${targetText(target)} is disabled`);
  const found = await poll(desktop.patience, async () => {
    const view = await desktop.view();
    const all = findAll(target, view, stage);
    const reachable = all.filter((element) => isReachable(element, view));
    if (all.length > 0) refusal = { code: "target_unreachable", reason: "is behind a modal dialog" };
    if (reachable.length === 0) return undefined;
    const element = onlyOf(target, reachable);
    if (disabledToo || element.states.has("sensitive")) return element;
    disabledSince ??= performance.now();
    if (performance.now() - disabledSince > DISABLED_MS) throw disabled();
  });
  if (found) return found;
  if (disabledSince !== undefined) throw disabled();
  throw guiProblem(refusal.code, `${targetText(target)} ${refusal.reason} after ${desktop.patience.timeoutMs} ms`);
}

export function spotOn(element: Element, target: Target): Spot {
  if (element.inSight) return { ...centreOf(element.inSight), window: windowOf(element) };
  throw guiProblem("target_unreachable", `${targetText(target)} has no place on the screen`);
}

/** Where the pointer goes for any kind of target. */
export async function spotFor(target: Target, stage: Stage, options?: { disabledToo: boolean }): Promise<Spot> {
  if (target.type === "visual_point") return pointBehind(target, stage.observation, await stage.desktop.view());
  return spotOn(await aim(target, stage, options), target);
}
