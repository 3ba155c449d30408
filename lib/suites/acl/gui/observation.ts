/** Snapshots and screenshots of a desktop application, and the refs that point into them. */
import { digestOf } from "../../../core/digest.ts";
import type { Desktop } from "../../../transport/desktop/desktop.ts";
import { guiProblem } from "../../../transport/desktop/failure.ts";
import type { Picture } from "../../../transport/desktop/screen.ts";
import { type Point, type Rect, union } from "../../../transport/desktop/rect.ts";
import type { Element } from "../../../transport/desktop/tree.ts";
import { topWindowOf, type View } from "../../../transport/desktop/view.ts";
import type { Of, Target } from "../suite/action.ts";
import { nameOf } from "./targets.ts";

export interface Observation {
  /** Counts the snapshots and screenshots of a scenario, from 1. */
  generation: number;
  /** `@g<generation>.1` is the first. */
  elements: Element[];
  /** `@v<generation>`: what the screenshot covers, and where the application was then. */
  image?: { area: Rect; covered?: Rect };
}

/** With no name, these only arrange or adorn others. */
const STRUCTURE = ["filler", "panel", "section", "viewport", "separator", "split pane", "label", "icon", "image"];

/** The part of the screen that the windows and their open menus cover. */
export function areaOf({ elements }: View): Rect | undefined {
  const rects = elements.flatMap(({ inSight }) => inSight ?? []);
  return rects.length > 0 ? rects.reduce(union) : undefined;
}

export function listedIn({ elements }: View, interactive: boolean): Element[] {
  return interactive ? elements.filter((one) => nameOf(one) || one.value || !STRUCTURE.includes(one.role)) : elements;
}

function elementsJson({ generation, elements }: Observation): object[] {
  const shown = new Map<Element, { ref: string; depth: number }>();
  const nearestShown = (element?: Element): { ref: string; depth: number } | undefined =>
    element && (shown.get(element) ?? nearestShown(element.parent));
  return elements.map((element, at) => {
    const parent = nearestShown(element.parent);
    const place = { ref: `@g${generation}.${at + 1}`, depth: parent ? parent.depth + 1 : 0 };
    shown.set(element, place);
    const { role, automationId: automation_id, frame } = element;
    // A label's text is its name, and is given once.
    const value = element.value === element.name && !element.states.has("editable") ? undefined : element.value;
    return { ...place, role, name: nameOf(element) || undefined, value, automation_id, parent_ref: parent?.ref, frame };
  });
}

export function visualJson(generation: number, { png, area: { width, height } }: Picture): object {
  return { ref: `@v${generation}`, width, height, media_type: "image/png", sha256: digestOf(png) };
}

export function snapshotJson(desktop: Desktop, view: View, observation: Observation): object {
  const { pid, name } = desktop.application;
  const window = topWindowOf(view);
  return {
    schema_version: 1,
    surface: "gui",
    application: { pid, name, owned: desktop.parts.launched !== undefined },
    window: { id: view.allWindows.indexOf(window) + 1, title: window.name },
    snapshot: { generation: observation.generation, degraded: view.isIncomplete },
    elements: elementsJson(observation),
  };
}

/** The element behind a ref, as it is now. */
export function elementBehind(ref: string, observation: Observation | undefined, view: View): Element {
  const parts = /^@g(\d+)\.(\d+)$/.exec(ref);
  if (!parts) throw guiProblem("target_unsupported", `${ref} is no ref of a desktop snapshot, such as @g1.3`);
  const [, generation, place] = parts.map(Number);
  if (observation?.generation !== generation) {
    throw guiProblem("stale_reference", `${ref} is not from the step before this one; take a new snapshot`);
  }
  const then = observation.elements.at(place > 0 ? place - 1 : Infinity);
  if (!then) throw guiProblem("target_not_found", `${ref} is not in the snapshot`);
  const now = view.elements.find(({ address }) => address.join() === then.address.join());
  if (now?.role === then.role && now.name === then.name) return now;
  throw guiProblem("stale_reference", `${ref} has changed or gone; take a new snapshot`);
}

/** The point on the screen that a point of the last screenshot shows. */
export function pointBehind(
  target: Of<Target, "visual_point">,
  observation: Observation | undefined,
  view: View,
): Point {
  const { snapshot, x, y } = target;
  if (!observation?.image || snapshot !== `@v${observation.generation}`) {
    throw guiProblem("stale_image", `${snapshot} is not from the step before this one; take a new screenshot`);
  }
  const { area, covered } = observation.image;
  if (JSON.stringify(areaOf(view)) !== JSON.stringify(covered)) {
    throw guiProblem("stale_image", `the windows have moved since ${snapshot}; take a new screenshot`);
  }
  if (x < 0 || y < 0 || x >= area.width || y >= area.height) {
    throw guiProblem("visual_point_out_of_bounds", `(${x}, ${y}) is outside the image of ${area.width}×${area.height}`);
  }
  return { x: area.x + x, y: area.y + y };
}
