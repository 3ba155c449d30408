/** A private tmux server, spoken to in control mode, so that no shell stands between us and it. */
import { type Problem, problem } from "../../core/diagnostic.ts";
import { kindOf } from "../../core/files.ts";
import { join } from "../../core/path.ts";
import { fromByteString, toByteString, utf8 } from "../../core/text.ts";
import { type Patience, poll, within } from "../patience.ts";
import { findExecutable } from "../process/executable.ts";
import { privateFolder } from "../process/folder.ts";
import { OwnedProcess } from "../process/owned.ts";

export function tuiProblem(code: string, message: string): Problem {
  return problem(`test.driver.tui.${code}`, message, { kind: "runtime" });
}

export const HOW_TO_GET_TMUX =
  "install tmux 3.2 or later (apt install tmux, or brew install tmux); on Windows, run aat in WSL";

/** One argument of a tmux command. All but letters and digits are written by number, so it is only ever text. */
function quoted(word: string): string {
  const spell = (byte: number): string =>
    /\w/.test(String.fromCharCode(byte)) ? String.fromCharCode(byte) : `\\${byte.toString(8).padStart(3, "0")}`;
  return `"${Array.from(utf8(word), spell).join("")}"`;
}

export class Tmux {
  /** Gets what the program writes, one character per byte. */
  onOutput: (bytes: string) => void = () => {};
  readonly folder: string;
  readonly #server: OwnedProcess;
  readonly #program: string;
  #client?: Deno.ChildProcess;
  #input?: WritableStreamDefaultWriter<Uint8Array>;
  readonly #pending: PromiseWithResolvers<string>[] = [];
  #lost?: Problem;

  constructor(settings: string, cwd: string, public patience: Patience) {
    const program = findExecutable("tmux");
    if (!program) throw tuiProblem("command_unavailable", `tmux is not on PATH: ${HOW_TO_GET_TMUX}`);
    const folder = privateFolder("aat-tmux-");
    Deno.writeTextFileSync(join(folder, "conf"), settings);
    this.#program = program;
    this.folder = folder;
    const args = ["-u", "-S", join(folder, "socket"), "-f", join(folder, "conf"), "-D"];
    this.#server = OwnedProcess.start(program, { args, cwd, folder });
  }

  /** Starts the one session. The arguments go on tmux's command line, where only a final `;` has a meaning. */
  async attach(words: readonly string[], cwd: string): Promise<void> {
    const socket = join(this.folder, "socket");
    await poll(this.patience, () => kindOf(socket) || !this.#server.running);
    if (!kindOf(socket)) throw tuiProblem("command_unavailable", `tmux did not start: ${HOW_TO_GET_TMUX}`);
    const args = ["-u", "-N", "-S", socket, "-C", "new-session", ...words.map((word) => word.replace(/;$/, "\\;"))];
    const pipes = { stdin: "piped", stdout: "piped", stderr: "null", detached: true } as const;
    this.#client = new Deno.Command(this.#program, { args, cwd, env: { TMUX: "" }, ...pipes }).spawn();
    this.#client.ref();
    this.#input = this.#client.stdin.getWriter();
    const started = this.#answer();
    this.#read(this.#client.stdout);
    await started;
  }

  /** Gives what the command prints. */
  async command(...words: string[]): Promise<string> {
    return (await this.together(words))[0];
  }

  /** Runs commands with no output of the program coming between them. Only the last may be one that can fail. */
  together(...commands: string[][]): Promise<string[]> {
    if (this.#lost) return Promise.reject(this.#lost);
    if (!this.#input) throw new Error("tmux is not attached");
    const line = commands.map(([name, ...args]) => [name, ...args.map(quoted)].join(" ")).join(" ; ");
    this.#input.write(utf8(`${line}\n`)).catch(() => {});
    return Promise.all(commands.map(() => this.#answer()));
  }

  async close(timeoutMs: number): Promise<void> {
    await this.#server.stop(timeoutMs);
    await this.#input?.close().catch(() => {});
    await this.#client?.status;
  }

  #answer(): Promise<string> {
    const answer = Promise.withResolvers<string>();
    this.#pending.push(answer);
    return within(this.patience, answer.promise, () => tuiProblem("command_failed", "tmux did not answer"));
  }

  async #read(stream: ReadableStream<Uint8Array>): Promise<void> {
    let rest = "";
    let block: { guard: string; lines: string[] } | undefined;
    for await (const chunk of stream) {
      rest += toByteString(chunk);
      const lines = rest.split("\n");
      rest = lines[lines.length - 1];
      for (const line of lines.slice(0, -1)) {
        if (block && (line === `%end ${block.guard}` || line === `%error ${block.guard}`)) {
          const text = new TextDecoder().decode(fromByteString(block.lines.join("\n")));
          const answer = this.#pending.shift();
          if (line.startsWith("%end")) answer?.resolve(text);
          else answer?.reject(tuiProblem("command_failed", `tmux says: ${text}`));
          block = undefined;
        } else if (block) block.lines.push(line);
        else if (line.startsWith("%begin ")) block = { guard: line.slice(7), lines: [] };
        else if (line.startsWith("%output ")) {
          const escaped = line.slice(line.indexOf(" ", 8) + 1);
          this.onOutput(escaped.replace(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(parseInt(octal, 8))));
        }
      }
    }
    this.#lost = tuiProblem("command_unavailable", "tmux ended");
    for (const { reject } of this.#pending.splice(0)) reject(this.#lost);
  }
}
