/** Programs that we start and must not leave behind, with all that they start in turn. */
import { systemClock } from "../core/clock.ts";
import { kindOf } from "../core/files.ts";
import { join, resolve } from "../core/path.ts";

const WINDOWS = Deno.build.os === "windows";
const POLL_MS = 5;
const AFTER_EXIT_MS = 10_000;

/** The full path of a program that is named by a path, or found on PATH. */
export function findExecutable(name: string, folder: string = "."): string | undefined {
  const folders = /[\\/]/.test(name)
    ? [folder]
    : (Deno.env.get("PATH") ?? "").split(WINDOWS ? ";" : ":").filter(Boolean);
  const endings = WINDOWS && !/\.\w+$/.test(name) ? [".exe", ".cmd", ".bat"] : [""];
  return folders.flatMap((one) => endings.map((ending) => resolve(one, name + ending)))
    .find((path) => kindOf(path) === "file" && (WINDOWS || (Deno.statSync(path).mode! & 0o111) !== 0));
}

/** Whether it was delivered. A negative id is a process group. */
function signal(id: number, name: Deno.Signal): boolean {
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

/** The processes that have not ended. */
function processes(): Process[] {
  if (Deno.build.os !== "linux") {
    const { stdout } = new Deno.Command("ps", { args: ["-A", "-o", "pid=,ppid=,pgid=,state="] }).outputSync();
    return new TextDecoder().decode(stdout).trim().split("\n").map((line) => line.trim().split(/\s+/))
      .filter((row) => !row[3]?.startsWith("Z")).map(([id, parent, leader]) => ({
        id: +id,
        parent: +parent,
        leader: +leader,
      }));
  }
  return [...Deno.readDirSync("/proc")].filter(({ name }) => /^\d+$/.test(name)).flatMap(({ name }) => {
    try {
      const [state, parent, , leader] = Deno.readTextFileSync(`/proc/${name}/stat`).replace(/^.*\) /s, "").split(" ");
      return state === "Z" ? [] : [{ id: +name, parent: +parent, leader: +leader }];
    } catch {
      return [];
    }
  });
}

/** Kills a session leader with its session and its descendants, and waits until they are gone. */
export async function killTree(leader: number, timeoutMs: number, hasEnded: boolean = false): Promise<void> {
  if (WINDOWS) return void await new Deno.Command("taskkill", { args: ["/PID", `${leader}`, "/T", "/F"] }).output();
  // An id is given out again only once its session is empty, so then nothing of ours is left.
  if (hasEnded && processes().some(({ id }) => id === leader)) return;
  const ours = new Set([leader]);
  for (const deadline = Date.now() + timeoutMs;; await systemClock.sleep(POLL_MS)) {
    const all = processes();
    for (let known = 0; known < ours.size;) {
      known = ours.size;
      for (const { id, parent, leader } of all) if (ours.has(parent) || ours.has(leader)) ours.add(id);
    }
    const alive = all.filter(({ id }) => ours.has(id));
    if (alive.length === 0) return;
    if (Date.now() > deadline) throw new Error(`process ${alive[0].id} did not end within ${timeoutMs} ms`);
    for (const { id } of alive) signal(id, "SIGKILL");
  }
}

/** Waits for its standard input to close, which happens however we end, even by SIGKILL. */
const WATCHDOG = 'read -r _; kill -s KILL -- "-$1"; [ -z "$2" ] || { sleep 1; rm -rf -- "$2"; }';

/** A program in a session of its own, so that Ctrl-C reaches only us, and we end it in order. */
export class Owned {
  readonly child: Deno.ChildProcess;
  running = true;
  readonly #watchdog?: Deno.ChildProcess;
  #stopping?: Promise<void>;

  /** `folder` is removed with the program. */
  constructor(program: string, options: Deno.CommandOptions, readonly folder?: string) {
    const quiet = { stdin: "null", stdout: "null", stderr: "null", detached: !WINDOWS } as const;
    try {
      this.child = new Deno.Command(program, { ...quiet, ...options }).spawn();
    } catch (thrown) {
      if (folder) Deno.removeSync(folder, { recursive: true });
      throw thrown;
    }
    this.child.ref();
    this.child.status.then(() => {
      this.running = false;
      // At once, because later its id may belong to a stranger. A failure is kept for whoever calls stop.
      if (!WINDOWS) this.stop(AFTER_EXIT_MS).catch(() => {});
    });
    if (WINDOWS) return;
    const args = ["-c", WATCHDOG, "aat-watchdog", `${this.child.pid}`, folder ?? ""];
    this.#watchdog = new Deno.Command("/bin/sh", { ...quiet, args, stdin: "piped" }).spawn();
    this.#watchdog.ref();
  }

  /** With `graceMs`, the program is first asked to end, and gets that long. */
  stop(timeoutMs: number, graceMs: number = 0): Promise<void> {
    return this.#stopping ??= (async () => {
      if (graceMs > 0 && !WINDOWS && signal(-this.child.pid, "SIGTERM")) {
        for (const end = Date.now() + graceMs; this.running && Date.now() < end;) await systemClock.sleep(POLL_MS);
      }
      if (this.running || !WINDOWS) await killTree(this.child.pid, timeoutMs);
      await this.child.status;
      if (this.folder) await removeFolder(this.folder);
      this.#watchdog?.kill("SIGKILL");
      await this.#watchdog?.status;
      await this.#watchdog?.stdin.close().catch(() => {});
    })();
  }
}

/** Chromium and tmux each put a socket in their folder, and the path of a socket must be short. */
const LONGEST_TMPDIR = 25;

/** A new private folder among the temporary files. */
export function privateFolder(prefix: string): string {
  const isTooLong = !WINDOWS && (Deno.env.get("TMPDIR") ?? "").length > LONGEST_TMPDIR;
  return join(Deno.makeTempDirSync({ prefix, dir: isTooLong ? "/tmp" : undefined }));
}

/** Tries for a while, since Windows frees the files of a killed program late. */
async function removeFolder(folder: string): Promise<void> {
  for (let attempt = 1; kindOf(folder); attempt++) {
    await Deno.remove(folder, { recursive: true }).catch((thrown) => {
      if (attempt === 20) throw thrown;
      return systemClock.sleep(100);
    });
  }
}
