/** The flags for a desktop application, and the options that they give. */
import { desktopOptionsOf, type GuiSettings } from "../../lib/suites/acl/gui/settings.ts";
import type { DesktopOptions } from "../../lib/transport/desktop/options.ts";
import { type Flag, flag, type FlagValues, usageProblem } from "../frame/command.ts";

function forMacos(name: string): Flag<string | undefined> {
  const refusal = () =>
    usageProblem(
      `--${name} is for the macOS desktop, which is not supported`,
      "on Linux, name the program with --gui-executable",
    );
  return { ...flag.text("TEXT", "for macOS, and so refused"), prepare: () => Promise.reject(refusal()) };
}

export const GUI_FLAGS = {
  "gui-executable": flag.text("FILE", "the application that GUI scenarios drive"),
  "gui-arg": flag.list("ARG", "an argument for it"),
  "gui-working-directory": flag.text("DIR", "the folder that it runs in"),
  "gui-target-mode": flag.choice(["launch", "attach"], "attach drives one that is running, and leaves it so"),
  "gui-attach-pid": flag.integer("the process to attach to", 1),
  "gui-display": flag.choice(["private", "current"], "where it is launched (default: private, if Xvfb is installed)"),
  "gui-window-title": flag.text("TEXT", "keep to the window with this title"),
  "gui-window-automation-id": flag.text("ID", "keep to the window with this id"),
  "gui-profile": flag.choice(["semantic", "window-vision"], "window-vision adds a screenshot to each snapshot"),
  "gui-macos-bundle-id": forMacos("gui-macos-bundle-id"),
  "gui-policy-file": forMacos("gui-policy-file"),
  "cua-proxy-executable": forMacos("cua-proxy-executable"),
  "cua-embedded-socket": forMacos("cua-embedded-socket"),
};

type Given = FlagValues<typeof GUI_FLAGS> & { "cleanup-timeout-ms": number; "max-parallel-scenarios"?: number };

function refuse(setting: keyof GuiSettings, reason: string): never {
  const name = setting === "arguments" ? "arg" : setting.replaceAll("_", "-");
  throw usageProblem(`--gui-${name} ${reason}`);
}

/** Throws unless the flags name an application. */
export function requiredDesktopOptions(flags: Given): DesktopOptions {
  const settings: GuiSettings = {
    executable: flags["gui-executable"],
    arguments: flags["gui-arg"],
    working_directory: flags["gui-working-directory"],
    target: flags["gui-target-mode"],
    attach_pid: flags["gui-attach-pid"],
    display: flags["gui-display"],
    window_title: flags["gui-window-title"],
    window_automation_id: flags["gui-window-automation-id"],
    profile: flags["gui-profile"] === "window-vision" ? "window_vision" : "semantic",
  };
  const options = desktopOptionsOf(settings, flags["cleanup-timeout-ms"], refuse);
  if (options.application.display === "current" && (flags["max-parallel-scenarios"] ?? 1) > 1) {
    throw usageProblem("scenarios on the current display share one mouse, so --max-parallel-scenarios must be 1");
  }
  return options;
}

/** Nothing if none of the flags was given. */
export function desktopOptions(flags: Given): DesktopOptions | undefined {
  const given: Record<string, unknown> = flags;
  const isAsked = Object.entries(GUI_FLAGS).some(([name, { initial }]) => given[name] !== initial);
  return isAsked ? requiredDesktopOptions(flags) : undefined;
}
