/** Clears up after us if we are killed. Windows has none. */
import { IS_WINDOWS } from "./executable.ts";

/**
 * Waits for its standard input to close, which happens however we end, even by SIGKILL. A shell gives each of its jobs
 * a group of its own, so where /proc lists them, the other members of the group's session are killed too.
 */
const SCRIPT = `
read -r _
leader=$1
folder=$2
if [ "\${leader:-0}" -gt 1 ]; then
  kill -s KILL -- "-$leader"
  for stat in /proc/[0-9]*/stat; do
    read -r line < "$stat" || continue
    set -- \${line##*) }
    [ "$4" != "$leader" ] || kill -s KILL "\${line%% *}"
  done
fi
[ -z "$folder" ] || { sleep 1; rm -rf -- "$folder"; }
`;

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
