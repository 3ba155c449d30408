/** Clears up after us if we are killed. Windows has none. */
import { IS_WINDOWS } from "./executable.ts";

/** Waits for its standard input to close, which happens however we end, even by SIGKILL. */
const SCRIPT = 'read -r _; [ -z "$1" ] || kill -s KILL -- "-$1"; [ -z "$2" ] || { sleep 1; rm -rf -- "$2"; }';

export class Watchdog {
  readonly #child?: Deno.ChildProcess;

  /** `group` is a process group to kill, and `folder` a folder to remove. */
  constructor({ group, folder }: { group?: number; folder?: string }) {
    if (IS_WINDOWS) return;
    const args = ["-c", SCRIPT, "aat-watchdog", group === undefined ? "" : `${group}`, ...folder ? [folder] : []];
    const streams = { stdin: "piped", stdout: "null", stderr: "null" } as const;
    this.#child = new Deno.Command("/bin/sh", { args, ...streams, detached: true }).spawn();
    this.#child.ref();
  }

  /** Call it once, when there is nothing left to clear up. */
  async dismiss(): Promise<void> {
    this.#child?.kill("SIGKILL");
    await this.#child?.status;
    await this.#child?.stdin.close().catch(() => {});
  }
}
