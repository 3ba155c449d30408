/** One look at an application: its windows, and the elements in them. */
import type { Application } from "./application.ts";
import type { Bus } from "./dbus/bus.ts";
import type { Facts } from "./element.ts";
import { guiProblem } from "./failure.ts";
import type { DesktopOptions } from "./options.ts";
import type { Point } from "./rect.ts";
import { counterpart, type Screen } from "./screen.ts";
import { type Element, flattened, TreeReader } from "./tree.ts";

export interface View {
  /** Those that the options keep to, with the application's open menus. */
  windows: Element[];
  /** All its windows, also those that the options leave out. */
  allWindows: Element[];
  /** The windows and all in them, in the order of the tree. */
  elements: Element[];
  /** Elements kept going away while they were being read, so that some may be missing. */
  isIncomplete: boolean;
}

const READ_ATTEMPTS = 3;

/** GTK 4 gives places within a window, and the X window may have a border or a shadow around that. */
async function originOf(window: Facts, { pid }: Application, screen: Screen): Promise<Point> {
  const outer = counterpart(window, (await screen.windowsOf(pid)).filter(({ isPopup }) => !isPopup));
  if (!outer || !window.frame) return { x: 0, y: 0 };
  const { x, y, width, height } = window.frame;
  return {
    x: outer.x - x + Math.floor((outer.width - width) / 2),
    y: outer.y - y + Math.floor((outer.height - height) / 2),
  };
}

/** GTK 3 gives the role `window` to what pops up. */
export function isPopup({ role }: Element): boolean {
  return ["window", "tool tip", "popup menu", "menu"].includes(role);
}

function isWanted(window: Element, { title, automationId }: DesktopOptions["window"]): boolean {
  if (title !== undefined) return window.name === title;
  return automationId === undefined || window.automationId === automationId;
}

export async function viewOf(
  application: Application,
  wanted: DesktopOptions["window"],
  { bus, screen }: { bus: Bus; screen: Screen },
): Promise<View> {
  const locate = application.isGtk4 ? (window: Facts) => originOf(window, application, screen) : undefined;
  for (let attempt = 1;; attempt++) {
    const reader = new TreeReader(bus, locate);
    const allWindows = await reader.children(application.root);
    if (reader.isIncomplete && attempt < READ_ATTEMPTS) continue;
    const hasWanted = allWindows.some((window) => isWanted(window, wanted));
    const windows = hasWanted ? allWindows.filter((window) => isWanted(window, wanted) || isPopup(window)) : [];
    // The items of an open menu are both under its window and under what opened it. The reader gives each once.
    return { windows, allWindows, elements: flattened(windows), isIncomplete: reader.isIncomplete };
  }
}

/** The window that takes all input, if there is one. */
export function modalOf({ allWindows }: View): Element | undefined {
  return allWindows.findLast((window) => window.states.has("modal") && !isPopup(window));
}

/** The window that keys go to. */
export function topWindowOf(view: View): Element {
  const windows = view.windows.filter((window) => !isPopup(window));
  const hasFocus = (window: Element): boolean => flattened([window]).some(({ states }) => states.has("focused"));
  const modal = modalOf(view);
  if (modal && windows.includes(modal)) return modal;
  const top = windows.findLast(hasFocus) ?? windows.at(-1) ?? view.windows.at(0);
  if (top) return top;
  throw guiProblem("window_binding_lost", "the application shows no window");
}

/** The same for two views between which nothing that a test can see has changed. */
export function fingerprintOf({ elements }: View): string {
  return JSON.stringify(
    elements.map(({ role, name, value, frame, states }) => [role, name, value, frame, [...states]]),
  );
}
