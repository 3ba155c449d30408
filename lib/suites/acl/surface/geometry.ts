/** Relations between rectangles. */
import type { Rect } from "../../../transport/browser/page/protocol.ts";
import type { RELATIONS } from "../suite/action.ts";

type Test = (a: Rect, b: Rect, tolerance: number) => boolean;

const right = ({ x, width }: Rect): number => x + width;
const bottom = ({ y, height }: Rect): number => y + height;
const near = (measure: (rect: Rect) => number): Test => (a, b, t) => Math.abs(measure(a) - measure(b)) <= t;

/** Negative on an axis along which they are apart. */
function overlap(a: Rect, b: Rect): [across: number, down: number] {
  return [Math.min(right(a), right(b)) - Math.max(a.x, b.x), Math.min(bottom(a), bottom(b)) - Math.max(a.y, b.y)];
}

const contains: Test = (a, b, t) =>
  a.x <= b.x + t && a.y <= b.y + t && right(a) >= right(b) - t && bottom(a) >= bottom(b) - t;
const overlaps: Test = (a, b, t) => overlap(a, b).every((length) => length > t);
const sameWidth = near((rect) => rect.width);
const sameHeight = near((rect) => rect.height);

export const LAYOUT: Record<typeof RELATIONS[number], Test> = {
  above: (a, b, t) => bottom(a) <= b.y + t,
  below: (a, b, t) => bottom(b) <= a.y + t,
  left_of: (a, b, t) => right(a) <= b.x + t,
  right_of: (a, b, t) => right(b) <= a.x + t,
  contains,
  inside: (a, b, t) => contains(b, a, t),
  overlaps,
  not_overlapping: (a, b, t) => !overlaps(a, b, t),
  aligned_left: near((rect) => rect.x),
  aligned_right: near(right),
  aligned_top: near((rect) => rect.y),
  aligned_bottom: near(bottom),
  aligned_center_x: near((rect) => rect.x + rect.width / 2),
  aligned_center_y: near((rect) => rect.y + rect.height / 2),
  same_width: sameWidth,
  same_height: sameHeight,
  same_size: (a, b, t) => sameWidth(a, b, t) && sameHeight(a, b, t),
};

/** The share of `rect` that lies in `viewport`, from 0 to 1. Rounding keeps a whole one from coming out as 0.999…. */
export function shareInView(rect: Rect, viewport: Rect): number {
  const [across, down] = overlap(rect, viewport).map((length) => Math.max(0, length));
  return Number((across * down / (rect.width * rect.height)).toPrecision(9));
}

/** `80×20 at (10, 40)`. */
export function rectText(rect: Rect): string {
  const [x, y, width, height] = [rect.x, rect.y, rect.width, rect.height].map((length) => Number(length.toFixed(2)));
  return `${width}×${height} at (${x}, ${y})`;
}
