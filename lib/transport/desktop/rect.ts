/** Rectangles on the screen, in pixels. */

export interface Point {
  x: number;
  y: number;
}

export interface Rect extends Point {
  width: number;
  height: number;
}

function between(left: number, top: number, right: number, bottom: number): Rect {
  return { x: left, y: top, width: right - left, height: bottom - top };
}

/** Nothing if they share no pixel. */
export function intersection(a: Rect, b: Rect): Rect | undefined {
  const right = Math.min(a.x + a.width, b.x + b.width);
  const bottom = Math.min(a.y + a.height, b.y + b.height);
  const shared = between(Math.max(a.x, b.x), Math.max(a.y, b.y), right, bottom);
  return shared.width > 0 && shared.height > 0 ? shared : undefined;
}

/** The smallest rectangle that holds both. */
export function union(a: Rect, b: Rect): Rect {
  const right = Math.max(a.x + a.width, b.x + b.width);
  const bottom = Math.max(a.y + a.height, b.y + b.height);
  return between(Math.min(a.x, b.x), Math.min(a.y, b.y), right, bottom);
}

export function centreOf({ x, y, width, height }: Rect): Point {
  return { x: x + Math.floor(width / 2), y: y + Math.floor(height / 2) };
}
