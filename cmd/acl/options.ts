/** The flags for a browser and a terminal, and the options that they give. */
import type { WebSurfaceOptions } from "../../lib/suites/acl/web/surface.ts";
import { LARGEST } from "../../lib/transport/terminal/bounds.ts";
import type { TerminalOptions } from "../../lib/transport/terminal/terminal.ts";
import { type Flag, flag, type Flags, type FlagValues, usageProblem } from "../frame/command.ts";
import { GUI_FLAGS } from "./gui_flags.ts";

export const JSON_FLAG = { json: flag.boolean("print the result as JSON") };

/** A whole number with an upper bound too. */
export function bounded(doc: string, least: number, most: number, initial: number): Flag<number> {
  const read = (text: string): number => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new Error(`a whole number from ${least} to ${most}`);
  };
  return { ...flag.integer(doc, least, initial), read };
}

export const BROWSER_FLAGS = {
  "headed": flag.boolean("show the browser's window"),
  "browser-executable": flag.text("FILE", "Chrome, Chromium or Edge (default: AAT_BROWSER, else the one installed)"),
  "browser-driver": flag.choice(["a3s", "standalone"], "accepted for A3S Test; aat drives the browser itself"),
  "browser-microphone": flag.choice(["disabled", "synthetic"], "synthetic gives pages a made-up microphone"),
  "kit": flag.choice(["bridge", "review"], "put aat's kit into pages with no Test Kit; review adds the overlay"),
};

export function timeoutFlags(commandMs: number, idleMs: number) {
  return {
    "command-timeout-ms": flag.integer("how long one step may wait", 1, commandMs as number),
    "idle-timeout-ms": flag.integer("how long an agent session lives with no command", 1, idleMs as number),
    "cleanup-timeout-ms": flag.integer(
      "how long a browser, a terminal or an application gets to end",
      1,
      10_000 as number,
    ),
  };
}

export const RETRY_FLAGS = {
  "infrastructure-retries": bounded("how often to try again when a browser or a display does not start", 0, 10, 1),
  "retry-backoff-ms": flag.integer("the pause before each of those tries", 0, 100 as number),
};

export const TERMINAL_FLAGS = {
  "tui-executable": flag.text("FILE", "the program that terminal scenarios run"),
  "tui-arg": flag.list("ARG", "an argument for it"),
  "tui-working-directory": flag.text("DIR", "the folder that it runs in"),
  "tui-columns": bounded("the terminal's width", 1, LARGEST.columns, 80),
  "tui-rows": bounded("the terminal's height", 1, LARGEST.rows, 24),
  "tui-scrollback-rows": bounded("rows kept above the screen", 0, LARGEST.scrollbackRows, 2000),
  "tui-max-output-bytes": bounded("bytes kept for a recording", 1, LARGEST.outputBytes, 4 * 2 ** 20),
};

const SURFACE_FLAGS: Record<string, Flags> = { web: BROWSER_FLAGS, tui: TERMINAL_FLAGS, gui: GUI_FLAGS };

/** Refuses a flag for a surface that is not among those `used`. */
export function checkSurfaceFlags(used: readonly string[], given: Record<string, unknown>): void {
  for (const [surface, flags] of Object.entries(SURFACE_FLAGS)) {
    const name = Object.keys(flags).find((one) => given[one] !== flags[one].initial);
    if (name && !used.includes(surface)) {
      throw usageProblem(`--${name} has no use: no scenario of this suite has surface = "${surface}"`);
    }
  }
}

type Cleanup = { "cleanup-timeout-ms": number };

export function browserOptions(flags: FlagValues<typeof BROWSER_FLAGS> & Cleanup): WebSurfaceOptions {
  return {
    executable: flags["browser-executable"],
    headed: flags.headed,
    kit: flags.kit,
    syntheticMicrophone: flags["browser-microphone"] === "synthetic",
    cleanupTimeoutMs: flags["cleanup-timeout-ms"],
  };
}

export function terminalOptions(flags: FlagValues<typeof TERMINAL_FLAGS> & Cleanup): TerminalOptions | undefined {
  return flags["tui-executable"] === undefined ? undefined : {
    executable: flags["tui-executable"],
    args: flags["tui-arg"],
    workingDirectory: flags["tui-working-directory"],
    columns: flags["tui-columns"],
    rows: flags["tui-rows"],
    scrollbackRows: flags["tui-scrollback-rows"],
    outputBytes: flags["tui-max-output-bytes"],
    cleanupTimeoutMs: flags["cleanup-timeout-ms"],
  };
}
