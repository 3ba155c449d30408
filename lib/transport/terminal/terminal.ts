/** A program in a real pseudo-terminal. */
import { kindOf } from "../../core/files.ts";
import { join, resolve } from "../../core/path.ts";
import { suggestion } from "../../core/suggest.ts";
import type { Patience } from "../patience.ts";
import { findExecutable } from "../process/executable.ts";
import { killTree } from "../process/tree.ts";
import { Watchdog } from "../process/watchdog.ts";
import { LARGEST } from "./bounds.ts";
import { Tmux, tuiProblem } from "./control.ts";
import { KEY_NAMES, keyBytes } from "./keys.ts";
import { Output } from "./output.ts";

export interface TerminalOptions {
  executable: string;
  args: readonly string[];
  workingDirectory?: string;
  columns: number;
  rows: number;
  scrollbackRows: number;
  outputBytes: number;
  cleanupTimeoutMs: number;
}

export interface Screen {
  surface: "tui";
  viewport: {
    rows: number;
    columns: number;
    /** With the scrollback, unless the alternate screen is on. */
    text: string;
    cursor: { row: number; column: number; visible: boolean };
    alternate_screen: boolean;
    application_cursor: boolean;
    bracketed_paste: boolean;
  };
  process: { running: boolean; exit_code?: number; signal?: number };
  output: { total_bytes: number; retained_bytes: number; truncated: boolean };
}

const FACTS = "pane_height pane_width cursor_y cursor_x cursor_flag alternate_on keypad_cursor_flag pane_dead " +
  "pane_dead_status pane_dead_signal pid";
/**
 * tmux gives a lone word to a shell, and drops the last output of a program that ends. So this fixed script passes
 * the words on untouched, and outlives the program for a moment.
 */
const STARTER = 'trap : INT QUIT; unset TMUX TMUX_PANE; "$@"; code=$?; sleep 0.1; exit $code';

export class Terminal {
  readonly output: Output;
  #leader?: number;
  /** The program is in a session of its own, and may ignore the hang-up that comes when tmux is killed. */
  #watchdog?: Watchdog;

  private constructor(readonly tmux: Tmux, readonly options: TerminalOptions) {
    this.output = new Output(options.outputBytes);
    tmux.onOutput = (bytes) => this.output.add(bytes);
  }

  /** If it fails, nothing is left behind. */
  static async open(options: TerminalOptions, patience: Patience): Promise<Terminal> {
    const program = findExecutable(options.executable);
    const cwd = resolve(options.workingDirectory ?? ".");
    if (kindOf(cwd) !== "folder") throw tuiProblem("spawn_failed", `there is no folder ${cwd}`);
    if (!program) throw tuiProblem("spawn_failed", `cannot find a program "${options.executable}" to run`);
    const settings = [
      ...["status off", "remain-on-exit on", 'remain-on-exit-format ""', "escape-time 0"],
      ...["default-terminal xterm-256color", `history-limit ${options.scrollbackRows}`],
    ].map((setting) => `set -gq ${setting}\n`).join("");
    const terminal = new Terminal(new Tmux(settings, cwd, patience), options);
    try {
      const size = ["-x", `${options.columns}`, "-y", `${options.rows}`, "-e", "COLORTERM=truecolor"];
      await terminal.tmux.attach([...size, "--", "/bin/sh", "-c", STARTER, "aat", program, ...options.args], cwd);
      terminal.#leader = Number(await terminal.tmux.command("display-message", "-p", "#{pane_pid}"));
      terminal.#watchdog = new Watchdog({ group: terminal.#leader });
      return terminal;
    } catch (thrown) {
      await terminal.close();
      throw thrown;
    }
  }

  screen(): Promise<Screen> {
    return this.#screen(true);
  }

  async #screen(mayRemind: boolean): Promise<Screen> {
    const { tmux, output, options } = this;
    const capture = ["capture-pane", "-p", "-J"];
    const [facts, whole, shown] = await tmux.together(
      ["display-message", "-p", FACTS.replace(/\w+/g, "#{$&}")],
      [...capture, "-S", "-"],
      capture,
    );
    const [rows, columns, row, column, visible, alternate, application, dead, exit_code, signal, pid] = facts.split(" ")
      .map((word) => word ? Number(word) : undefined) as number[];
    const running = !dead || (exit_code ?? signal) === undefined;
    // tmux can miss the signal that its child has ended, and then never collects the exit code.
    if (dead && running && mayRemind) {
      Deno.kill(pid, "SIGCHLD");
      return await this.#screen(false);
    }
    const text = (alternate ? shown : whole).split("\n").map((line) => line.trimEnd()).join("\n").trimEnd();
    const modes = {
      alternate_screen: !!alternate,
      application_cursor: !!application,
      bracketed_paste: output.bracketedPaste,
    };
    const retained_bytes = Math.min(output.total, options.outputBytes);
    return {
      surface: "tui",
      viewport: { rows, columns, text, cursor: { row, column, visible: !!visible }, ...modes },
      process: { running, exit_code, signal },
      output: { total_bytes: output.total, retained_bytes, truncated: retained_bytes < output.total },
    };
  }

  async press(key: string): Promise<void> {
    const bytes = keyBytes(key, await this.tmux.command("display-message", "-p", "#{keypad_cursor_flag}") === "1");
    if (bytes !== undefined) return await this.#send(bytes);
    const hint = suggestion(key, KEY_NAMES, "one character, Control+<letter>, Alt+<character>, or");
    throw tuiProblem("input_invalid", `unknown key "${key}"${hint}`);
  }

  paste(text: string): Promise<void> {
    return this.#send(this.output.bracketedPaste ? `\x1b[200~${text}\x1b[201~` : text);
  }

  async resize(columns: number, rows: number): Promise<void> {
    if (columns > LARGEST.columns || rows > LARGEST.rows) {
      throw tuiProblem("input_invalid", `a terminal has at most ${LARGEST.columns} columns and ${LARGEST.rows} rows`);
    }
    await this.tmux.command("resize-window", "-x", `${columns}`, "-y", `${rows}`);
  }

  /** Kills the program and whatever it started. */
  async close(): Promise<void> {
    const { cleanupTimeoutMs } = this.options;
    try {
      this.tmux.patience = { signal: new AbortController().signal, timeoutMs: cleanupTimeoutMs };
      if (this.#leader) {
        await killTree(this.#leader, cleanupTimeoutMs, { hasEnded: await this.#hasEnded().catch(() => false) });
      }
    } finally {
      await this.#watchdog?.dismiss();
      await this.tmux.close(cleanupTimeoutMs);
    }
  }

  async #hasEnded(): Promise<boolean> {
    return await this.tmux.command("display-message", "-p", "#{pane_dead}") === "1";
  }

  /** Through a file, so that tmux never reads the text as a command or a key name. */
  async #send(text: string): Promise<void> {
    if (await this.#hasEnded()) {
      throw tuiProblem("process_exited", "the program has ended, and takes no more input");
    }
    if (!text) return;
    const file = join(this.tmux.folder, "input");
    Deno.writeTextFileSync(file, text);
    await this.tmux.command("load-buffer", file);
    await this.tmux.command("paste-buffer", "-d", "-r");
  }
}
