/** Standard output and error: colour on a terminal, plain lines in a pipe, and one live status line. */
import { clearAlarm, setAlarm } from "../../core/alarm.ts";
import { writeFully } from "../../core/files.ts";
import { printable, utf8 } from "../../core/text.ts";

const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };
export type Style = keyof typeof STYLES;

/** Something that draws text: a {@link Screen}, or {@link PLAIN} for text that is kept or sent elsewhere. */
export interface Painter {
  /** Makes outside text safe to print, and styles it where styles show. */
  paint(text: string, style?: Style): string;
}

export const PLAIN: Painter = { paint: printable };

const CLEAR_LINE = "\r\x1b[K";
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 100;

interface StatusLine {
  screen: Screen;
  draw(): string;
  timer: ReturnType<typeof setInterval>;
  /** It is on the screen now, and must be cleared before anything else is written. */
  shown: boolean;
}

let live: StatusLine | undefined;

/** Lines that wait a moment to be written together, and are written before anything else on either stream. */
let held: { screen: Screen; text: string } | undefined;
const HOLD_MS = 50;

function release(): void {
  if (!held) return;
  const { screen, text } = held;
  held = undefined;
  clearAlarm(release);
  screen.write(text);
}

export class Screen implements Painter {
  /** Whether a person is watching. `NO_COLOR` and `TERM=dumb` say no. */
  isTerminal = false;
  /** Why a write failed, unless the reader merely left, as `head` does. */
  failure?: unknown;
  #closed = false;
  #takeJson?: (value: unknown) => void;

  constructor(public stream: Pick<typeof Deno.stdout, "writeSync" | "isTerminal">) {
    this.divert(stream);
  }

  /** From now on text goes to `stream`, and JSON documents to `takeJson`. */
  divert(stream: Screen["stream"], takeJson?: (value: unknown) => void): void {
    this.stream = stream;
    this.#takeJson = takeJson;
    this.isTerminal = stream.isTerminal() && !Deno.env.get("NO_COLOR") && Deno.env.get("TERM") !== "dumb";
  }

  get width(): number {
    return (this.isTerminal && Deno.consoleSize().columns) || 80;
  }

  paint(text: string, style?: Style): string {
    return this.isTerminal && style && text ? `\x1b[${STYLES[style]}m${printable(text)}\x1b[0m` : printable(text);
  }

  /** Writes as is. A closed pipe ends the output but not the work, so cleanup still runs. */
  write(content: string | Uint8Array): void {
    release();
    if (live?.shown) {
      live.shown = false;
      live.screen.write(CLEAR_LINE);
    }
    try {
      if (!this.#closed) writeFully(this.stream, typeof content === "string" ? utf8(content) : content);
    } catch (thrown) {
      this.#closed = true;
      if (!(thrown instanceof Deno.errors.BrokenPipe)) this.failure = thrown;
    }
  }

  /** Writes lines whose outside text has been through `paint`. */
  line(...lines: string[]): void {
    if (lines.length > 0) this.write(`${lines.join("\n")}\n`);
  }

  /** Like {@link line}, for lines that may come by the thousand. Something else must be written before the exit. */
  lineSoon(lines: readonly string[]): void {
    if (held && held.screen !== this) release();
    if (!held) setAlarm(release, HOLD_MS);
    held ??= { screen: this, text: "" };
    held.text += `${lines.join("\n")}\n`;
    if (this.isTerminal) release();
  }

  json(value: unknown, compact: boolean = false): void {
    if (this.#takeJson) this.#takeJson(value);
    else this.line(JSON.stringify(value, null, compact ? undefined : 2));
  }

  /** On a terminal, keeps redrawing one line under the output, until it is called with nothing. */
  status(draw?: () => string): void {
    if (!this.isTerminal) return;
    if (live && draw) {
      live.draw = draw;
      return;
    }
    if (live) {
      clearInterval(live.timer);
      this.write("");
    }
    live = draw && { screen: this, draw, shown: false, timer: setInterval(() => this.#redraw(), FRAME_MS) };
  }

  #redraw(): void {
    if (!live) return;
    const frame = SPINNER[Math.floor(Date.now() / FRAME_MS) % SPINNER.length];
    const text = live.draw().replace(/\s/g, " ").slice(0, this.width - 5);
    live.shown = false;
    this.write(`${CLEAR_LINE}  ${this.paint(frame, "cyan")} ${this.paint(text, "dim")}`);
    live.shown = true;
  }
}

export const stdout: Screen = new Screen(Deno.stdout);
export const stderr: Screen = new Screen(Deno.stderr);

/** Rows as aligned columns, two spaces apart. */
export function columns(rows: readonly (readonly string[])[], indent: string = ""): string[] {
  // deno-lint-ignore no-control-regex
  const visible = (cell: string): number => cell.replace(/\x1b\[\d+m/g, "").length;
  const widths: number[] = [];
  for (const row of rows) row.forEach((cell, index) => (widths[index] = Math.max(widths[index] ?? 0, visible(cell))));
  const pad = (cell: string, index: number): string => cell + " ".repeat(widths[index] - visible(cell));
  return rows.map((row) => (indent + row.map(pad).join("  ")).trimEnd());
}
