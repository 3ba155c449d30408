/** Real mouse and keyboard events. Each is sent only once it is known to reach the application, and no other. */
import { systemClock } from "../../core/clock.ts";
import { poll } from "../patience.ts";
import type { Desktop } from "./desktop.ts";
import { guiProblem } from "./failure.ts";
import { isOnKeyboard } from "./keys.ts";
import type { Point } from "./rect.ts";
import { counterpart, type ScreenWindow } from "./screen.ts";
import type { Element } from "./tree.ts";
import { isPopup } from "./view.ts";

export const BUTTONS = { left: 1, right: 3, up: 4, down: 5, leftward: 6, rightward: 7 };

/** Two clicks that are closer than this, in time and in pixels, are a double click to the application. */
const DOUBLE_CLICK_MS = 450;
const DOUBLE_CLICK_PIXELS = 8;
/** How long a window manager gets to raise or focus a window. */
const RAISE_MS = 1000;
const DRAG_STEPS = 8;
const DRAG_MS = 5000;
const KEY_MS = 12;
const MAPPED_KEY_MS = 200;

/** A point on the screen, and the window that it should lie in. With none, any of the application's will do. */
export interface Spot extends Point {
  window?: Element;
}

export class Input {
  #lastClick?: Point & { time: number };

  constructor(readonly desktop: Desktop) {}

  /** Puts the pointer on the spot, and raises its window if another covers it. */
  async moveTo({ x, y, window }: Spot): Promise<void> {
    const { screen, patience } = this.desktop;
    const windows = await this.#windows();
    const home = window && !isPopup(window) ? counterpart(window, windows) : undefined;
    const allowed = windows.filter((one) => !home || one === home || one.isPopup);
    const arrives = async (): Promise<boolean> => {
      const under = await screen.point({ x, y });
      return allowed.some(({ id }) => under.includes(id));
    };
    if (await arrives()) return;
    if (home) await screen.bringForward(home);
    if (home && await poll({ ...patience, timeoutMs: RAISE_MS }, arrives)) return;
    throw guiProblem("target_unreachable", `the point (${x}, ${y}) is off the screen, or under another window`);
  }

  async click(spot: Spot, button: number = BUTTONS.left, count: number = 1): Promise<void> {
    await this.#pressable(spot);
    await this.desktop.screen.xdotool(["click", "--repeat", count, "--delay", 20, button]);
    this.#lastClick = { x: spot.x, y: spot.y, time: performance.now() };
  }

  async turnWheel(spot: Spot, button: number, lines: number): Promise<void> {
    await this.moveTo(spot);
    await this.desktop.screen.xdotool(["click", "--repeat", lines, "--delay", 10, button]);
  }

  /** Moves in steps, as toolkits start a drag only after some motion. */
  async drag(from: Spot, to: Spot): Promise<void> {
    const { screen } = this.desktop;
    await this.moveTo(to);
    await this.#pressable(from);
    const moves = Array.from({ length: DRAG_STEPS }, (_, step) => {
      const along = (axis: "x" | "y"): number =>
        Math.round(from[axis] + (to[axis] - from[axis]) * (step + 1) / DRAG_STEPS);
      return ["mousemove", along("x"), along("y"), "sleep", 0.02];
    });
    const words = ["mousedown", BUTTONS.left, "sleep", 0.05, ...moves.flat(), "mouseup", BUTTONS.left];
    // An interrupt would leave the button down, so the drag is finished first.
    await screen.xdotool(words, { signal: AbortSignal.timeout(DRAG_MS) });
    this.#lastClick = { x: to.x, y: to.y, time: performance.now() };
  }

  /** `keystroke` is in xdotool's words. */
  async press(window: Element, keystroke: string): Promise<void> {
    await this.focus(window);
    await this.desktop.screen.xdotool(["key", keystroke]);
  }

  async type(window: Element, text: string): Promise<void> {
    await this.focus(window);
    const delay = isOnKeyboard(text) ? KEY_MS : MAPPED_KEY_MS;
    await this.desktop.screen.xdotool(["type", "--delay", delay, "--file", "-"], { input: text });
  }

  /** Gives a window the keyboard. */
  async focus(window: Element): Promise<void> {
    if (isPopup(window)) return;
    const { screen, patience } = this.desktop;
    const home = counterpart(window, (await this.#windows()).filter((one) => !one.isPopup));
    if (home) {
      if (await screen.hasFocus(home)) return;
      await screen.bringForward(home);
      if (await poll({ ...patience, timeoutMs: RAISE_MS }, () => screen.hasFocus(home))) return;
    }
    throw guiProblem("target_unreachable", `the window ${JSON.stringify(window.name)} does not take the keyboard`);
  }

  /** Gets ready for a button to go down at the spot, as the first of a click of its own. */
  async #pressable(spot: Spot): Promise<void> {
    if (spot.window) await this.focus(spot.window);
    await this.moveTo(spot);
    const last = this.#lastClick;
    if (!last || Math.hypot(last.x - spot.x, last.y - spot.y) > DOUBLE_CLICK_PIXELS) return;
    await systemClock.sleep(Math.max(0, last.time + DOUBLE_CLICK_MS - performance.now()), this.desktop.patience.signal);
  }

  #windows(): Promise<ScreenWindow[]> {
    return this.desktop.screen.windowsOf(this.desktop.application.pid);
  }
}
