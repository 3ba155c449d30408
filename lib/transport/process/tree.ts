/** Ends a program with all that it has started. */
import { systemClock } from "../../core/clock.ts";
import { IS_WINDOWS } from "./executable.ts";

export const POLL_MS = 5;

/** Whether it was delivered. A negative id is a process group. */
export function sendSignal(id: number, name: Deno.Signal): boolean {
  try {
    Deno.kill(id, name);
    return true;
  } catch {
    return false;
  }
}

interface Process {
  id: number;
  parent: number;
  /** Its session on Linux, elsewhere its group. */
  leader: number;
}

function processesByPs(): Process[] {
  const { stdout } = new Deno.Command("ps", { args: ["-A", "-o", "pid=,ppid=,pgid=,state="] }).outputSync();
  return new TextDecoder().decode(stdout).trim().split("\n").flatMap((line) => {
    const [id, parent, leader, state] = line.trim().split(/\s+/);
    return state?.startsWith("Z") ? [] : { id: Number(id), parent: Number(parent), leader: Number(leader) };
  });
}

function processesByProc(): Process[] {
  return [...Deno.readDirSync("/proc")].filter(({ name }) => /^\d+$/.test(name)).flatMap(({ name }) => {
    try {
      const [state, parent, , leader] = Deno.readTextFileSync(`/proc/${name}/stat`).replace(/^.*\) /s, "").split(" ");
      return state === "Z" ? [] : { id: Number(name), parent: Number(parent), leader: Number(leader) };
    } catch {
      // It ended while the folder was being read.
      return [];
    }
  });
}

const livingProcesses = Deno.build.os === "linux" ? processesByProc : processesByPs;

/** Adds the children of those in `family`, the members of their sessions, and so on. */
function addRelatives(family: Set<number>, all: readonly Process[]): void {
  for (let known = 0; known < family.size;) {
    known = family.size;
    for (const { id, parent, leader } of all) if (family.has(parent) || family.has(leader)) family.add(id);
  }
}

/** The ids of a process, of its descendants, and of the members of their sessions. */
export function familyOf(leader: number): Set<number> {
  const family = new Set([leader]);
  addRelatives(family, livingProcesses());
  return family;
}

/** Kills a session leader with its session and its descendants, and waits until they are gone. */
export async function killTree(leader: number, timeoutMs: number, { hasEnded = false } = {}): Promise<void> {
  if (IS_WINDOWS) {
    await new Deno.Command("taskkill", { args: ["/PID", `${leader}`, "/T", "/F"] }).output();
    return;
  }
  // An id is given out again only once its session is empty, so then nothing of ours is left.
  if (hasEnded && livingProcesses().some(({ id }) => id === leader)) return;
  const family = new Set([leader]);
  const deadline = Date.now() + timeoutMs;
  while (true) {
    const all = livingProcesses();
    addRelatives(family, all);
    const alive = all.filter(({ id }) => family.has(id));
    if (alive.length === 0) return;
    if (Date.now() > deadline) throw new Error(`process ${alive[0].id} did not end within ${timeoutMs} ms`);
    for (const { id } of alive) sendSignal(id, "SIGKILL");
    await systemClock.sleep(POLL_MS);
  }
}
