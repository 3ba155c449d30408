/** The mouse: real events, at a point of the target that they can reach. They never go to another element. */
import { poll } from "../patience.ts";
import { Refused } from "./failure.ts";
import { type Modifier, modifierBits } from "./keys.ts";
import type { Aim, Locator, Point } from "./page/protocol.ts";
import { type Tab, unlessDialog } from "./tab.ts";

/** How long an element gets to become enabled, or to show that it is checked. */
const GRACE_MS = 1000;
const DRAG_MOVES = 5;

export interface AimOptions {
  /** The keyboard does not mind what covers an element. */
  forPointer?: boolean;
  disabledToo?: boolean;
  hiddenToo?: boolean;
}

function failure(locator: Locator, reason: string): Refused {
  return new Refused({ refused: "command_failed", reason, locator });
}

/** One look, with the point in the tab's viewport. A target that may yet appear gives its refusal. */
async function look(tab: Tab, locator: Locator, options: AimOptions): Promise<Aim | Refused> {
  const { forPointer = true, disabledToo = false, hiddenToo = false } = options;
  const { frame } = tab;
  try {
    const found = await frame.ask("aim", locator, { hiddenToo, disabledToo, forPointer });
    const point = await frame.onScreen(found);
    const isHiddenByPage = forPointer && !found.obstacle && !found.isFrame && !await frame.isOnTopAt(point);
    return {
      ...found,
      ...point,
      obstacle: isHiddenByPage ? "covered by an element outside its frame" : found.obstacle,
    };
  } catch (thrown) {
    const mayAppear = thrown instanceof Refused && thrown.refusal.refused === "target_not_found";
    if (mayAppear && locator.type !== "ref") return thrown;
    throw thrown;
  }
}

/** Waits for the first visible match, scrolls to it, and waits until nothing is in the way. */
export async function aim(tab: Tab, locator: Locator, options: AimOptions = {}): Promise<Point> {
  const { patience } = tab.host;
  const after = `after ${patience.timeoutMs} ms`;
  let refusal = failure(locator, `was not found ${after}`);
  let disabledSince: number | undefined;
  const point = await poll(patience, async () => {
    const found = await look(tab, locator, options);
    if (found instanceof Refused) refusal = new Refused({ ...found.refusal, reason: `${found.message} ${after}` });
    else if (!found.obstacle) return { x: found.x, y: found.y };
    else if (found.obstacle !== "disabled") refusal = failure(locator, `is still ${found.obstacle} ${after}`);
    else {
      refusal = failure(locator, "is disabled");
      disabledSince ??= performance.now();
      if (performance.now() - disabledSince >= GRACE_MS) throw refusal;
    }
  });
  if (!point) throw refusal;
  return point;
}

function mouse(tab: Tab, type: string, { x, y }: Point, more: object = {}): Promise<unknown> {
  return unlessDialog(tab.send("Input.dispatchMouseEvent", { type, x, y, ...more }));
}

export async function hover(tab: Tab, point: Point): Promise<void> {
  await mouse(tab, "mouseMoved", point);
}

export interface ClickOptions {
  button?: "left" | "right";
  count?: number;
}

/** If another element came under the pointer meanwhile, the page gets no event, and this describes that element. */
async function clickAt(tab: Tab, point: Point, { button = "left", count = 1 }: ClickOptions): Promise<string | void> {
  const { frame } = tab;
  await frame.ask("guardClick");
  // Sent together, since a move alone is held back until the next frame.
  const events = [mouse(tab, "mouseMoved", point)];
  for (let clickCount = 1; clickCount <= count; clickCount++) {
    events.push(mouse(tab, "mousePressed", point, { button, buttons: button === "left" ? 1 : 2, clickCount }));
    events.push(mouse(tab, "mouseReleased", point, { button, clickCount }));
  }
  // The click may close its own tab.
  await Promise.all(events).catch((thrown) => tab.isClosed || Promise.reject(thrown));
  if (tab.dialog || tab.gone) return;
  // A page that cannot be asked has been changed by the click, so it got it.
  const [intruder] = await Promise.all([frame.ask("endGuard").catch(() => undefined), tab.settle()]);
  return intruder;
}

export async function click(tab: Tab, locator: Locator, options: ClickOptions = {}): Promise<void> {
  const { patience } = tab.host;
  let intruder: string | void = undefined;
  const hasLanded = await poll(patience, async () => {
    intruder = await clickAt(tab, await aim(tab, locator), options);
    return intruder === undefined;
  });
  if (!hasLanded) throw failure(locator, `is covered by ${intruder} whenever the pointer comes to it`);
}

async function middleOfViewport(tab: Tab): Promise<Point> {
  type Metrics = { cssVisualViewport: { clientWidth: number; clientHeight: number } };
  const { clientWidth, clientHeight } = (await tab.send<Metrics>("Page.getLayoutMetrics")).cssVisualViewport;
  return { x: clientWidth / 2, y: clientHeight / 2 };
}

/** With no target, in the middle of the viewport. */
export async function wheel(tab: Tab, locator: Locator | undefined, delta: Point, held: Modifier[]): Promise<void> {
  const point = await (locator ? aim(tab, locator, { disabledToo: true }) : middleOfViewport(tab));
  // The wheel is routed by what was drawn last, not by the document.
  await hover(tab, point);
  await tab.frame.ask("idle", true);
  await mouse(tab, "mouseWheel", point, { deltaX: delta.x, deltaY: delta.y, modifiers: modifierBits(held) });
  for (let frame = 0; frame < 3; frame++) await unlessDialog(tab.frame.ask("idle", true));
}

/** Works for HTML drag and drop, and for pages that follow the pointer themselves. */
export async function drag(tab: Tab, source: Locator, target: Locator): Promise<void> {
  await aim(tab, target, { disabledToo: true });
  const from = await aim(tab, source);
  const held = { button: "left", buttons: 1 };
  let data: object | undefined;
  const stop = tab.on<{ data: object }>("Input.dragIntercepted", (event) => data = event.data);
  try {
    await tab.send("Input.setInterceptDrags", { enabled: true });
    await Promise.all([hover(tab, from), mouse(tab, "mousePressed", from, { ...held, clickCount: 1 })]);
    await mouse(tab, "mouseMoved", { x: from.x + 6, y: from.y + 6 }, held);
    // During a drag, pages lay what is dragged, or a drop zone, over the target.
    const { x, y } = await aim(tab, target, { forPointer: false, disabledToo: true });
    for (let move = 1; move <= DRAG_MOVES && !data; move++) {
      const part = move / DRAG_MOVES;
      await mouse(tab, "mouseMoved", { x: from.x + (x - from.x) * part, y: from.y + (y - from.y) * part }, held);
    }
    for (const type of data ? ["dragEnter", "dragOver", "drop"] : []) {
      await unlessDialog(tab.send("Input.dispatchDragEvent", { type, x, y, data }));
    }
    if (!tab.dialog) await mouse(tab, "mouseReleased", { x, y }, { button: "left", clickCount: 1 });
  } finally {
    stop();
    tab.tell("Input.setInterceptDrags", { enabled: false });
  }
  await tab.settle();
}

/** Clicks a checkbox, a radio button or a switch unless it is already as wanted, and makes sure that it worked. */
export async function setChecked(tab: Tab, locator: Locator, wanted: boolean): Promise<void> {
  await aim(tab, locator, { forPointer: false });
  if (await tab.frame.ask("isChecked") === wanted) return;
  await click(tab, locator);
  // A page that was replaced, or a dialog, has taken the click, and cannot be asked.
  const isDone = async (): Promise<boolean> =>
    tab.dialog !== undefined || await tab.frame.ask("isChecked").catch(() => wanted) === wanted;
  if (await poll({ ...tab.host.patience, timeoutMs: GRACE_MS }, isDone)) return;
  throw failure(locator, `is still ${wanted ? "unchecked" : "checked"} after a click`);
}
