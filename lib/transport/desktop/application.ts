/** Launches an application, and finds it, or one that was running already, on the accessibility bus. */
import { messageOf, type Problem } from "../../core/diagnostic.ts";
import { kindOf } from "../../core/files.ts";
import { resolve } from "../../core/path.ts";
import { findExecutable } from "../process/executable.ts";
import { type Bus, CallFailed } from "./dbus/bus.ts";
import type { Address } from "./dbus/message.ts";
import { ATSPI, childrenOf } from "./element.ts";
import { guiProblem } from "./failure.ts";
import type { Attach, Launch } from "./options.ts";
import { type Started, startProgram } from "./programs.ts";

const REGISTRY: Address = [`${ATSPI}.Registry`, "/org/a11y/atspi/accessible/root"];

/** Turns accessibility on in GTK, Qt, Chromium and Firefox, and keeps them off Wayland, where we cannot send input. */
const TOOLKIT_SETTINGS = {
  NO_AT_BRIDGE: "0",
  GTK_A11Y: "atspi",
  QT_LINUX_ACCESSIBILITY_ALWAYS_ON: "1",
  ACCESSIBILITY_ENABLED: "1",
  GNOME_ACCESSIBILITY: "1",
  GDK_BACKEND: "x11",
  QT_QPA_PLATFORM: "xcb",
  XDG_SESSION_TYPE: "x11",
};

export interface Registered {
  root: Address;
  pid: number;
}

export interface Application extends Registered {
  name: string;
  isGtk4: boolean;
}

/** The full path of a program that the user named. */
function programOf(executable: string): string {
  const program = findExecutable(executable);
  if (program) return program;
  throw guiProblem("app_not_found", `cannot find a program "${executable}" to run`);
}

/** Throws if the program, or the process, is not there. */
export function requireExisting(wanted: Launch | Attach): void {
  if ("executable" in wanted) programOf(wanted.executable);
  else if (!kindOf(`/proc/${wanted.pid}`)) throw guiProblem("app_not_found", `there is no process ${wanted.pid}`);
}

export function launch({ executable, args, workingDirectory = "." }: Launch, env: Record<string, string>): Started {
  const program = programOf(executable);
  const cwd = resolve(workingDirectory);
  if (kindOf(cwd) !== "folder") throw guiProblem("app_not_found", `there is no folder ${cwd}`);
  try {
    return startProgram(program, { args, cwd, env: { ...TOOLKIT_SETTINGS, ...env } });
  } catch (thrown) {
    throw guiProblem("app_not_found", `cannot start ${program}: ${messageOf(thrown)}`);
  }
}

/** Says how a program that we launched has ended. */
export async function endOf({ process, said }: Started, code: string): Promise<Problem> {
  const exitCode = await process.exit;
  const lastLine = said().split("\n").at(-1);
  return guiProblem(
    code,
    `the application has ended with code ${exitCode}${lastLine ? `; it printed: ${lastLine}` : ""}`,
  );
}

/** The applications on the bus. None of them is spoken to, so one that hangs holds nothing up. */
export async function registered(bus: Bus): Promise<Registered[]> {
  const roots = await childrenOf(bus, REGISTRY);
  const found = await Promise.all(roots.map(async (root) => {
    try {
      return [{ root, pid: await bus.processOf(root[0]) }];
    } catch (thrown) {
      if (thrown instanceof CallFailed) return [];
      throw thrown;
    }
  }));
  return found.flat();
}

function runs(pid: number, program: string): boolean {
  try {
    return Deno.realPathSync(`/proc/${pid}/exe`) === Deno.realPathSync(program);
  } catch {
    // It has ended, or is another user's.
    return false;
  }
}

/** The one application that is meant, if it is on the bus. */
export function chosen(wanted: Attach, all: readonly Registered[]): Registered[] {
  if ("pid" in wanted) return all.filter(({ pid }) => pid === wanted.pid);
  const program = programOf(wanted.executable);
  const found = all.filter(({ pid }) => runs(pid, program));
  const pids = [...new Set(found.map(({ pid }) => pid))];
  if (pids.length <= 1) return found;
  throw guiProblem("app_ambiguous", `${program} runs as ${pids.join(" and ")}; choose one with --gui-attach-pid`);
}

export async function described(bus: Bus, { root, pid }: Registered): Promise<Application> {
  const name = await bus.property<string>(root, `${ATSPI}.Accessible.Name`);
  const toolkit = await bus.property<string>(root, `${ATSPI}.Application.ToolkitName`);
  const version = await bus.property<string>(root, `${ATSPI}.Application.Version`);
  return { root, pid, name, isGtk4: /^gtk$/i.test(toolkit) && parseInt(version) >= 4 };
}
