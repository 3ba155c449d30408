/** The settings of the GUI surface, as flags and a worker's profile both give them. */
import type { DesktopOptions } from "../../../transport/desktop/options.ts";
import { type DisplayKind, usualDisplay } from "../../../transport/desktop/programs.ts";

/** Under the names of a `gui_host` block. */
export interface GuiSettings {
  executable?: string;
  arguments: readonly string[];
  working_directory?: string;
  target?: "launch" | "attach";
  attach_pid?: number;
  display?: DisplayKind;
  window_title?: string;
  window_automation_id?: string;
  profile: DesktopOptions["profile"];
}

/** Throws an error about one setting. The reason follows that setting's name. */
export type Refuse = (setting: keyof GuiSettings, reason: string) => never;

function applicationOf(settings: GuiSettings, refuse: Refuse): DesktopOptions["application"] {
  const { executable, attach_pid: pid, working_directory: workingDirectory, display } = settings;
  const { target = pid === undefined ? "launch" : "attach" } = settings;
  if (target === "launch") {
    if (pid !== undefined) refuse("attach_pid", "is for attaching, not for launching");
    if (executable === undefined) refuse("executable", "must name the application to launch");
    return { mode: target, executable, args: settings.arguments, workingDirectory, display: display ?? usualDisplay() };
  }
  if (settings.arguments.length > 0) refuse("arguments", "is for launching, not for attaching");
  if (workingDirectory !== undefined) refuse("working_directory", "is for launching, not for attaching");
  if (display === "private") refuse("display", "must be current, to attach");
  if (pid !== undefined) return { mode: target, display: "current", pid };
  if (executable === undefined) refuse("attach_pid", "must name the process to attach to");
  return { mode: target, display: "current", executable };
}

export function desktopOptionsOf(settings: GuiSettings, cleanupTimeoutMs: number, refuse: Refuse): DesktopOptions {
  const { window_title: title, window_automation_id: automationId, profile } = settings;
  if (title !== undefined && automationId !== undefined) {
    refuse("window_automation_id", "cannot go with a window title");
  }
  return { application: applicationOf(settings, refuse), window: { title, automationId }, profile, cleanupTimeoutMs };
}
