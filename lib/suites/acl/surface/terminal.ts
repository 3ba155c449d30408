/** The terminal surface. */
import { boundedTest } from "../../../core/deadline.ts";
import { messageOf } from "../../../core/diagnostic.ts";
import { utf8 } from "../../../core/text.ts";
import { compileRe2 } from "../../../query/re2.ts";
import { Body } from "../../../transport/body.ts";
import { type Patience, poll } from "../../../transport/patience.ts";
import { tuiProblem } from "../../../transport/terminal/control.ts";
import { Terminal, type TerminalOptions } from "../../../transport/terminal/terminal.ts";
import type { Action, Condition, Expectation, Of } from "../suite/action.ts";
import type { Artifact, Artifacts } from "./artifacts.ts";
import { Mismatch, type Output, output, type Surface } from "./surface.ts";

const LONGEST_PATTERN = 4096;
const LINES_SHOWN = 5;

function regexOf(pattern: string): RegExp {
  try {
    return compileRe2(pattern);
  } catch (thrown) {
    throw tuiProblem("regex_invalid", messageOf(thrown));
  }
}

async function waitFor({ type, value }: Condition, terminal: Terminal): Promise<Output> {
  if (type !== "text" && type !== "regex") {
    throw tuiProblem("wait_unsupported", "a terminal waits only for text or regex");
  }
  if (utf8(value).length > LONGEST_PATTERN) {
    throw tuiProblem("input_invalid", `a pattern has at most ${LONGEST_PATTERN} bytes`);
  }
  const regex = type === "regex" && regexOf(value);
  const what = `the ${type} ${JSON.stringify(value)}`;
  const { patience } = terminal.tmux;
  const screen = await poll(patience, async () => {
    const screen = await terminal.screen();
    const { viewport: { text }, process: { running, exit_code } } = screen;
    if (regex ? boundedTest(regex, text) : text.includes(value)) return screen;
    if (!running) {
      throw tuiProblem("wait_process_exited", `the program ended with code ${exit_code} before ${what} came`);
    }
  });
  if (!screen) throw tuiProblem("wait_timeout", `waited ${patience.timeoutMs} ms in vain for ${what}`);
  return output(`waited for ${what}`, screen);
}

async function resize(terminal: Terminal, columns: number, rows: number): Promise<Output> {
  await terminal.resize(columns, rows);
  return output(`resized the terminal to ${columns}×${rows}`, { columns, rows });
}

export const TERMINAL_ACTIONS: {
  [T in Action["type"]]?: (action: Of<Action, T>, terminal: Terminal, artifacts: Artifacts) => Promise<Output>;
} = {
  snapshot: async (_, terminal) => output("took a snapshot", await terminal.screen()),
  press: ({ key }, terminal) => terminal.press(key).then(() => output(`pressed ${key}`, { key })),
  terminal_paste: ({ text }, terminal) =>
    terminal.paste(text).then(() => output("pasted text", { bytes: utf8(text).length })),
  terminal_resize: ({ columns, rows }, terminal) => resize(terminal, columns, rows),
  viewport({ width, height, scale }, terminal) {
    if (scale !== undefined) throw tuiProblem("action_unsupported", "a terminal has no scale");
    return resize(terminal, width, height);
  },
  wait: ({ condition }, terminal) => waitFor(condition, terminal),
  async terminal_recording({ path }, terminal, artifacts) {
    const screen = await terminal.screen();
    const { bytes } = artifacts.redactor.body(new Body(terminal.output.retained));
    return output("saved the recording", screen.output, artifacts.write(path, "application/octet-stream", bytes));
  },
};

export class TerminalSurface implements Surface {
  private constructor(readonly terminal: Terminal, readonly artifacts: Artifacts, readonly timeoutMs: number) {}

  static async open(options: TerminalOptions, artifacts: Artifacts, patience: Patience): Promise<TerminalSurface> {
    return new TerminalSurface(await Terminal.open(options, patience), artifacts, patience.timeoutMs);
  }

  async perform(action: Action, signal: AbortSignal): Promise<Output> {
    if (action.type === "assert") return await this.observe(action.expectation, signal);
    this.terminal.tmux.patience = { signal, timeoutMs: this.timeoutMs };
    const act = TERMINAL_ACTIONS[action.type];
    if (!act) throw tuiProblem("action_unsupported", `${action.type} is for the web surface, not the terminal`);
    return await act(action as never, this.terminal, this.artifacts);
  }

  async observe({ type, value }: Expectation, signal: AbortSignal): Promise<Output> {
    if (type !== "text_visible") throw tuiProblem("assertion_unsupported", "in a terminal, only text can be expected");
    this.terminal.tmux.patience = { signal, timeoutMs: this.timeoutMs };
    const screen = await this.terminal.screen();
    if (screen.viewport.text.includes(value)) return output("text holds", screen);
    throw new Mismatch(type, `the terminal does not show ${JSON.stringify(value)}`, { expected: value });
  }

  async explain(_action: Action, _thrown: unknown, name: string): Promise<{ hints: string[]; evidence: Artifact[] }> {
    this.terminal.tmux.patience = { signal: new AbortController().signal, timeoutMs: 2000 };
    try {
      const text = this.artifacts.redactor.text((await this.terminal.screen()).viewport.text);
      const last = text.split("\n").slice(-LINES_SHOWN).map((line) => `  ${line}`);
      const hints = text ? ["the screen ends with:", ...last] : ["the screen is empty"];
      return { hints, evidence: [this.artifacts.write(`${name}.txt`, "text/plain", `${text}\n`)] };
    } catch {
      return { hints: [], evidence: [] };
    }
  }

  close(): Promise<void> {
    return this.terminal.close();
  }
}
