/** The X display: its windows, its pixels, and the programs that reach them. */
import { limit, overLimit } from "../../core/limits.ts";
import { join } from "../../core/path.ts";
import { type Ended, type RunOptions, runToEnd } from "../process/run.ts";
import type { Facts } from "./element.ts";
import { guiProblem } from "./failure.ts";
import { intersection, type Point, type Rect } from "./rect.ts";
import type { Session } from "./session.ts";

export interface Picture {
  png: Uint8Array;
  /** The part of the screen that it shows. */
  area: Rect;
}

export interface ScreenWindow extends Rect {
  id: string;
  title?: string;
  /** A menu, a tooltip or the like. */
  isPopup: boolean;
}

/** The X window that shows an accessible one: that with its title, and the nearest to it in size and place. */
export function counterpart({ name, frame }: Facts, windows: readonly ScreenWindow[]): ScreenWindow | undefined {
  const titled = windows.filter(({ title, isPopup }) => title === name && !isPopup);
  const sides = ["x", "y", "width", "height"] as const;
  const distance = (window: Rect): number => {
    return frame ? sides.reduce((sum, side) => sum + Math.abs(window[side] - frame[side]), 0) : 0;
  };
  return (titled.length > 0 ? titled : [...windows]).sort((a, b) => distance(a) - distance(b))[0];
}

export class Screen {
  /** `signal` gives that of the step which is under way. */
  constructor(readonly session: Session, readonly signal: () => AbortSignal) {}

  /** Runs a chain of xdotool's commands, and gives what it printed. */
  async xdotool(words: readonly (string | number)[], options?: Partial<RunOptions>): Promise<string> {
    const { code, stdout, stderr } = await this.#run("xdotool", words.map(String), options);
    if (code !== 0) throw guiProblem("command_failed", `xdotool failed: ${stderr.trim()}`);
    return stdout;
  }

  /** The windows that a process has on show, from the bottom to the top. */
  windowsOf(pid: number): Promise<ScreenWindow[]> {
    return this.#search("--pid", `${pid}`);
  }

  /** Moves the pointer, and gives the ids of the top window under it and of all inside that. */
  async point({ x, y }: Point): Promise<string[]> {
    const place = await this.xdotool(["mousemove", x, y, "getmouselocation"]);
    const id = new RegExp(`^x:${x} y:${y} .*window:(\\d+)`).exec(place)?.[1];
    if (id === undefined) return [];
    if (id === "0") {
      // xdotool names only those windows that a window manager looks after.
      const stacked = await this.#search("--maxdepth", "1", "--name", "");
      return stacked.filter((window) => intersection(window, { x, y, width: 1, height: 1 })).slice(-1).map(({ id }) =>
        id
      );
    }
    // It may be the frame that a window manager puts around a window, or the root, which has no parent.
    const { stdout } = await this.#run("xwininfo", ["-tree", "-id", id]);
    if (/Parent window id: 0x0 /.test(stdout)) return [];
    return [id, ...stdout.match(/(?<=^ +)0x[\da-f]+/gm)?.map((inner) => `${Number(inner)}`) ?? []];
  }

  /** Raises a window and gives it the keyboard: through the window manager, or directly where there is none. */
  async bringForward({ id }: ScreenWindow): Promise<void> {
    const { code } = await this.#run("xdotool", ["windowactivate", id]);
    if (code !== 0) await this.xdotool(["windowraise", id, "windowfocus", id]);
  }

  async hasFocus({ id }: ScreenWindow): Promise<boolean> {
    // The first form gives the very window with the focus. The second gives the managed one that holds it, or fails.
    const { stdout: exact } = await this.#run("xdotool", ["getwindowfocus", "-f"]);
    return exact.trim() === id || (await this.#run("xdotool", ["getwindowfocus"])).stdout.trim() === id;
  }

  /** With no `wanted` area, or one that is off the screen, it shows the whole screen, but never all of the user's. */
  async capture(wanted?: Rect): Promise<Picture> {
    const whole = await this.#describe("root");
    if (!whole) throw guiProblem("display_unavailable", "the display does not answer");
    const inSight = wanted && intersection(wanted, whole);
    if (!inSight && !this.session.hasOwnDisplay) {
      throw guiProblem("window_binding_lost", "the application has no window on the screen to take a picture of");
    }
    const area = inSight ?? whole;
    const place = [area.x, area.y, area.width, area.height].join();
    // scrot reads % and $ in a file's path as formats, so it is given only the name.
    const { code, stderr } = await this.#run("scrot", ["--overwrite", "--autoselect", place, "screen.png"]);
    if (code !== 0) throw guiProblem("command_failed", `scrot failed: ${stderr.trim()}`);
    const png = await Deno.readFile(join(this.session.folder, "screen.png"));
    if (png.length > limit("SCREENSHOT_BYTES")) throw overLimit("SCREENSHOT_BYTES", "the screenshot");
    return { png, area };
  }

  async #search(...conditions: string[]): Promise<ScreenWindow[]> {
    const { stdout, stderr } = await this.#run("xdotool", ["search", "--onlyvisible", ...conditions]);
    const ids = stdout.match(/\d+/g);
    // Finding none is a failure to xdotool, and so is a window that closes during the search.
    if (!ids && /open display/.test(stderr)) throw guiProblem("display_unavailable", stderr.trim());
    const windows = await Promise.all(ids?.map((id) => this.#describe(id)) ?? []);
    return windows.filter((window) => window !== undefined);
  }

  /** Nothing if the window has closed. */
  async #describe(id: string): Promise<ScreenWindow | undefined> {
    const { code, stdout } = await this.#run("xwininfo", id === "root" ? ["-root"] : ["-id", id]);
    if (code !== 0) return undefined;
    const number = (name: string): number => Number(new RegExp(`^ +${name}: +(-?\\d+)$`, "m").exec(stdout)?.[1]);
    return {
      id,
      title: /Window id: \w+ "(.*)"$/m.exec(stdout)?.[1],
      isPopup: /^ +Override Redirect State: yes$/m.test(stdout),
      x: number("Absolute upper-left X"),
      y: number("Absolute upper-left Y"),
      width: number("Width"),
      height: number("Height"),
    };
  }

  #run(program: string, args: string[], options?: Partial<RunOptions>): Promise<Ended> {
    // xdotool reads the text to type in the encoding of the locale.
    const env = { ...this.session.env, LC_ALL: "C.UTF-8" };
    return runToEnd(program, args, { cwd: this.session.folder, env, signal: this.signal(), ...options });
  }
}
