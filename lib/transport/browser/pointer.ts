/** The mouse: real events, at a point of the target that they can reach. */
import { poll } from "../patience.ts";
import { Refused } from "./failure.ts";
import { type Modifier, modifierBits } from "./keys.ts";
import type { Aim, Locator, Point } from "./page/protocol.ts";
import { type Tab, unlessDialog } from "./tab.ts";

/** How long an element gets to become enabled, stop moving or be uncovered. */
const GRACE_MS = 1000;
const DRAG_MOVES = 5;

export interface AimOptions {
  /** The keyboard does not mind what covers an element. */
  forPointer?: boolean;
  disabledToo?: boolean;
  hiddenToo?: boolean;
}

/** Waits for the first visible match and scrolls to it. An obstacle that lasts is left in the answer. */
export async function aim(tab: Tab, locator: Locator, options: AimOptions = {}): Promise<Aim> {
  const { forPointer = true, disabledToo, hiddenToo = false } = options;
  const { patience } = tab.host;
  let [refusal, last, obstructedAt] = [] as [Refused?, Aim?, number?];
  await poll(patience, async () => {
    try {
      last = await tab.frame.ask("aim", locator, hiddenToo);
    } catch (thrown) {
      if (!(thrown instanceof Refused) || thrown.refusal.refused !== "target_not_found" || locator.type === "ref") {
        throw thrown;
      }
      refusal = thrown;
      last = undefined;
      return false;
    }
    if (last.obstacle === "disabled" ? disabledToo : !forPointer) last.obstacle = undefined;
    return !last.obstacle || performance.now() - (obstructedAt ??= performance.now()) >= GRACE_MS;
  });
  if (!last) throw new Refused({ ...refusal!.refusal, reason: `${refusal!.message} after ${patience.timeoutMs} ms` });
  if (last.obstacle === "disabled" || last.obstacle === "outside the viewport") {
    throw new Refused({ refused: "command_failed", reason: `is ${last.obstacle}`, locator });
  }
  return { ...last, ...await tab.frame.onScreen(last) };
}

function mouse(tab: Tab, type: string, { x, y }: Point, more: object = {}): Promise<unknown> {
  return unlessDialog(tab.send("Input.dispatchMouseEvent", { type, x, y, ...more }));
}

export async function hover(tab: Tab, point: Point): Promise<void> {
  await mouse(tab, "mouseMoved", point);
}

export async function click(
  tab: Tab,
  point: Point,
  button: "left" | "right" = "left",
  count: number = 1,
): Promise<void> {
  // Sent together, since a move alone is held back until the next frame.
  const events = [mouse(tab, "mouseMoved", point)];
  for (let clickCount = 1; clickCount <= count; clickCount++) {
    events.push(mouse(tab, "mousePressed", point, { button, buttons: button === "left" ? 1 : 2, clickCount }));
    events.push(mouse(tab, "mouseReleased", point, { button, clickCount }));
  }
  await Promise.all(events).catch((thrown) => tab.gone?.message.includes("closed") || Promise.reject(thrown));
  await tab.settle();
}

/** With no point, in the middle of the viewport. */
export async function wheel(tab: Tab, point: Point | undefined, delta: Point, held: Modifier[]): Promise<void> {
  if (!point) {
    type Metrics = { cssVisualViewport: { clientWidth: number; clientHeight: number } };
    const { clientWidth, clientHeight } = (await tab.send<Metrics>("Page.getLayoutMetrics")).cssVisualViewport;
    point = { x: clientWidth / 2, y: clientHeight / 2 };
  }
  // The wheel is routed by what was drawn last, not by the document.
  await hover(tab, point);
  await tab.frame.ask("idle", true);
  await mouse(tab, "mouseWheel", point, { deltaX: delta.x, deltaY: delta.y, modifiers: modifierBits(held) });
  for (let frame = 0; frame < 3; frame++) await unlessDialog(tab.frame.ask("idle", true));
}

/** Works for HTML drag and drop, and for pages that follow the pointer themselves. */
export async function drag(tab: Tab, source: Locator, target: Locator): Promise<void> {
  await aim(tab, target, { forPointer: false, disabledToo: true });
  const from = await aim(tab, source);
  const held = { button: "left", buttons: 1 };
  let data: object | undefined;
  const stop = tab.on<{ data: object }>("Input.dragIntercepted", (event) => data = event.data);
  try {
    await tab.send("Input.setInterceptDrags", { enabled: true });
    await Promise.all([hover(tab, from), mouse(tab, "mousePressed", from, { ...held, clickCount: 1 })]);
    await mouse(tab, "mouseMoved", { x: from.x + 6, y: from.y + 6 }, held);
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
export async function setChecked(tab: Tab, locator: Locator, wanted: boolean): Promise<Aim> {
  const point = await aim(tab, locator);
  if (await tab.frame.ask("isChecked") === wanted) return point;
  await click(tab, point);
  // A page that was replaced, or a dialog, has taken the click, and cannot be asked.
  const isDone = async (): Promise<boolean> =>
    tab.dialog !== undefined || await tab.frame.ask("isChecked").catch(() => wanted) === wanted;
  if (await poll({ ...tab.host.patience, timeoutMs: GRACE_MS }, isDone)) return point;
  const reason = `is still ${wanted ? "unchecked" : "checked"} after a click${
    point.obstacle ? `: it is ${point.obstacle}` : ""
  }`;
  throw new Refused({ refused: "command_failed", reason, locator });
}
