/** The programs that drive a desktop, and how to get those that are missing. */
import { findExecutable } from "../process/executable.ts";
import { type OwnedOptions, OwnedProcess } from "../process/owned.ts";
import { guiProblem } from "./failure.ts";

/** Each with its Debian package. */
const PACKAGES = {
  "Xvfb": "xvfb",
  "dbus-daemon": "dbus",
  "xdotool": "xdotool",
  "xwininfo": "x11-utils",
  "scrot": "scrot",
};
type Program = keyof typeof PACKAGES;

/** `private` is a display that we start, and `current` the one that DISPLAY names. */
export type DisplayKind = "private" | "current";

/** A private display is safe from the user's mouse, and the user's windows from ours. */
export function usualDisplay(): DisplayKind {
  return Deno.env.get("DISPLAY") && !findExecutable("Xvfb") ? "current" : "private";
}

function programsFor(display: DisplayKind): Program[] {
  const always: Program[] = ["xdotool", "xwininfo", "scrot"];
  if (display === "private") return ["Xvfb", "dbus-daemon", ...always];
  return Deno.env.get("DBUS_SESSION_BUS_ADDRESS") ? always : ["dbus-daemon", ...always];
}

export function howToInstall(packages: readonly string[]): string {
  return `on Debian: apt install ${packages.join(" ")}`;
}

/** Why this machine cannot drive a desktop, with the way out. Nothing if it can. */
export function obstacle(display: DisplayKind): { code: string; message: string } | undefined {
  if (Deno.build.os !== "linux") return { code: "platform_unsupported", message: "GUI scenarios run only on Linux" };
  if (display === "current" && !Deno.env.get("DISPLAY")) {
    return { code: "display_unavailable", message: "there is no current display: DISPLAY is not set" };
  }
  const missing = programsFor(display).filter((name) => !findExecutable(name));
  if (missing.length === 0) return undefined;
  const message = `install ${missing.join(", ")} (${howToInstall(missing.map((name) => PACKAGES[name]))})`;
  return { code: "command_unavailable", message: `for GUI scenarios, ${message}` };
}

export function requirePrograms(display: DisplayKind): void {
  const found = obstacle(display);
  if (found) throw guiProblem(found.code, found.message);
}

/** How much of what a program printed is kept, to say why it ended. */
const KEPT_CHARACTERS = 600;

export interface Started {
  process: OwnedProcess;
  /** The end of what it has printed. */
  said(): string;
}

export function startProgram(program: string, options: Omit<OwnedOptions, "onOutput">): Started {
  let said = "";
  const onOutput = (bytes: Uint8Array): void => {
    said = (said + new TextDecoder().decode(bytes)).slice(-KEPT_CHARACTERS);
  };
  return { process: OwnedProcess.start(program, { ...options, onOutput }), said: () => said.trim() };
}
