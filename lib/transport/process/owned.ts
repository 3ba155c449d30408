/** Programs that we start and must not leave behind, with all that they start in turn. */
import { systemClock } from "../../core/clock.ts";
import { IS_WINDOWS } from "./executable.ts";
import { removeFolder } from "./folder.ts";
import { killTree, POLL_MS, sendSignal } from "./tree.ts";
import { Watchdog } from "./watchdog.ts";

const AFTER_EXIT_MS = 10_000;

export interface OwnedOptions {
  args: readonly string[];
  cwd?: string;
  /** Added to our own environment. */
  env?: Record<string, string>;
  /** Removed with the program, or at once if that cannot start. */
  folder?: string;
  /** Gets what the program writes to either stream. */
  onOutput?(bytes: Uint8Array): void;
}

/** A program in a session of its own, so that Ctrl-C reaches only us, and we end it in order. */
export class OwnedProcess {
  running = true;
  readonly #watchdog: Watchdog;
  #stopping?: Promise<void>;

  /** Takes charge of a process that leads its session. `exit` gives its exit code. */
  constructor(readonly pid: number, readonly exit: Promise<number>, readonly folder?: string) {
    exit.then(() => {
      this.running = false;
      // Kill its children now, before the system reuses the group's id. A failure is kept for whoever calls stop.
      if (!IS_WINDOWS) this.stop(AFTER_EXIT_MS).catch(() => {});
    });
    this.#watchdog = new Watchdog({ group: pid, folder });
  }

  static start(program: string, { args, cwd, env, folder, onOutput }: OwnedOptions): OwnedProcess {
    const output = onOutput ? "piped" : "null";
    const streams = { stdin: "null", stdout: output, stderr: output } as const;
    let child: Deno.ChildProcess;
    try {
      child = new Deno.Command(program, { args: [...args], cwd, env, ...streams, detached: !IS_WINDOWS }).spawn();
    } catch (thrown) {
      if (folder) Deno.removeSync(folder, { recursive: true });
      throw thrown;
    }
    child.ref();
    for (const stream of onOutput ? [child.stdout, child.stderr] : []) {
      stream.pipeTo(new WritableStream({ write: onOutput })).catch(() => {});
    }
    return new OwnedProcess(child.pid, child.status.then(({ code }) => code), folder);
  }

  /** With `graceMs`, the program is first asked to end, and gets that long. */
  stop(timeoutMs: number, graceMs: number = 0): Promise<void> {
    return this.#stopping ??= this.#stop(timeoutMs, graceMs);
  }

  async #stop(timeoutMs: number, graceMs: number): Promise<void> {
    if (graceMs > 0 && !IS_WINDOWS && sendSignal(-this.pid, "SIGTERM")) {
      const deadline = Date.now() + graceMs;
      while (this.running && Date.now() < deadline) await systemClock.sleep(POLL_MS);
    }
    if (this.running || !IS_WINDOWS) await killTree(this.pid, timeoutMs);
    await this.exit;
    if (this.folder) await removeFolder(this.folder);
    await this.#watchdog.dismiss();
  }
}
