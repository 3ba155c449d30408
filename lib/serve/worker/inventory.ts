/** Finds out what this machine can run, by trying it. A surface that was asked for and does not work is an error. */
import { problem } from "../../core/diagnostic.ts";
import { VERSION } from "../../core/version.ts";
import type { GuiHost } from "../../suites/acl/gui/host.ts";
import { type Inventory, INVENTORY_PROTOCOL, type Offer } from "../../suites/acl/remote/inventory.ts";
import { PROTOCOL_REVISION } from "../../suites/acl/suite/action.ts";
import { Browser, type BrowserOptions } from "../../transport/browser/browser.ts";
import { findExecutable } from "../../transport/process/executable.ts";
import { LARGEST } from "../../transport/terminal/bounds.ts";
import { HOW_TO_GET_TMUX, tuiProblem } from "../../transport/terminal/control.ts";

const BROWSER_START_MS = 30_000;

const WEB_FEATURES = [
  ...["accessibility", "console", "context_clicks", "dialogs", "domain_containment", "exact_origin_containment"],
  ...["downloads", "drag_and_drop", "element_interactions", "form_controls", "frames", "har", "mouse_wheel"],
  ...["network_routes", "page_errors", "screenshots", "synthetic_microphone", "tabs", "trace", "uploads", "video"],
  "viewport",
];
const TERMINAL_FEATURES = [
  ...["alternate_screen", "key_chords", "owned_process_tree", "paste", "regex_waits", "resize", "semantic_viewport"],
  ...["terminal_recording", "text_waits"],
];

export interface Wanted {
  /** `driver` is only passed on, since aat drives the browser itself. */
  web?: { driver: string; browser: BrowserOptions };
  gui?: GuiHost;
  terminal: boolean;
  lanes: number;
}

async function webOffer(driver: string, options: BrowserOptions): Promise<Offer> {
  const browser = await Browser.open(options, { signal: new AbortController().signal, timeoutMs: BROWSER_START_MS });
  const { product } = await browser.send<{ product: string }>("Browser.getVersion").finally(() => browser.close());
  const features = WEB_FEATURES.filter((feature) => feature !== "video" || findExecutable("ffmpeg"));
  const about = { integration: driver, version: product, protocol_revision: PROTOCOL_REVISION };
  return { surface: "web", execution: "headless", browser: { ...about, features, page_context_protocol: null } };
}

export function hasTmux(): boolean {
  return findExecutable("tmux") !== undefined;
}

function terminalOffer(): Offer {
  if (!hasTmux()) throw tuiProblem("command_unavailable", `tmux is not on PATH: ${HOW_TO_GET_TMUX}`);
  const limits = {
    max_columns: LARGEST.columns,
    max_rows: LARGEST.rows,
    max_scrollback_rows: LARGEST.scrollbackRows,
    max_output_bytes: LARGEST.outputBytes,
    max_terminal_cells: LARGEST.columns * (LARGEST.rows + LARGEST.scrollbackRows),
  };
  const terminal = { protocol: "a3s.test.driver-tui/1", backend: "unix_pty", features: TERMINAL_FEATURES, limits };
  return { surface: "tui", terminal };
}

export async function takeInventory({ web, gui, terminal, lanes }: Wanted): Promise<Inventory> {
  if (gui?.options.application.display === "current" && lanes > 1) {
    const message = "--max-parallel-scenarios must be 1: the scenarios would share one desktop";
    throw problem("usage", message, { kind: "usage" });
  }
  const surfaces: Offer[] = [];
  if (web) surfaces.push(await webOffer(web.driver, web.browser));
  if (gui) surfaces.push({ surface: "gui", desktop: gui.desktop });
  if (terminal) surfaces.push(terminalOffer());
  if (surfaces.length === 0) {
    const advice = `give --browser-driver or --gui-host-profile, or for terminals ${HOW_TO_GET_TMUX}`;
    throw problem("test.worker.surface_missing", "this machine has no surface to offer", { advice });
  }
  const { os, arch } = Deno.build;
  const operating_system = os === "darwin" ? "macos" : os;
  return {
    protocol: INVENTORY_PROTOCOL,
    runtime: { implementation: "aat", version: VERSION, operating_system, architecture: arch },
    max_parallel_scenarios: lanes,
    surfaces,
  };
}
