/** Starts the browser, the terminal or the application that a scenario drives. Each driver is loaded only if it is used. */
import type { Clock } from "../../../core/clock.ts";
import { problem } from "../../../core/diagnostic.ts";
import type { DesktopOptions } from "../../../transport/desktop/options.ts";
import type { Patience } from "../../../transport/patience.ts";
import type { TerminalOptions } from "../../../transport/terminal/terminal.ts";
import type { Scenario } from "../suite/read.ts";
import type { Artifacts } from "../surface/artifacts.ts";
import type { Surface } from "../surface/surface.ts";
import { failureOf } from "./results.ts";
import type { WebSurfaceOptions } from "../web/surface.ts";

export interface SurfaceOptions {
  browser: WebSurfaceOptions;
  terminal?: TerminalOptions;
  desktop?: DesktopOptions;
  commandTimeoutMs: number;
  /** How often to try again when a browser or a display does not start. */
  retries: number;
  retryBackoffMs: number;
}

type Opener = (artifacts: Artifacts, patience: Patience) => Promise<Surface>;

const WORTH_RETRYING = ["test.driver.web.browser_start_failed", "test.driver.gui.display_start_failed"];

/** Throws if the scenario needs a program, and none was named. */
export function openerFor({ id, surface }: Scenario, { browser, terminal, desktop }: SurfaceOptions): Opener {
  if (surface === "web") {
    return async (...rest) => (await import("../web/surface.ts")).WebSurface.open(browser, ...rest);
  }
  if (surface === "tui" && terminal) {
    return async (...rest) => (await import("../surface/terminal.ts")).TerminalSurface.open(terminal, ...rest);
  }
  if (surface === "gui" && desktop) {
    return async (...rest) => (await import("../gui/surface.ts")).GuiSurface.open(desktop, ...rest);
  }
  const advice = `name it with --${surface}-executable`;
  throw problem("usage", `the scenario "${id}" needs a program to run`, { kind: "usage", advice });
}

export async function openSurface(
  scenario: Scenario,
  options: SurfaceOptions,
  { artifacts, signal, clock }: { artifacts: Artifacts; signal: AbortSignal; clock: Clock },
): Promise<Surface> {
  const open = openerFor(scenario, options);
  for (let attempt = 0;; attempt++) {
    try {
      return await open(artifacts, { signal, timeoutMs: options.commandTimeoutMs });
    } catch (thrown) {
      if (attempt >= options.retries || !WORTH_RETRYING.includes(failureOf(thrown).code)) throw thrown;
      await clock.sleep(options.retryBackoffMs, signal);
    }
  }
}
