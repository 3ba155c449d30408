/** How a command is declared. Parsing, `--help`, completion and the reference all come from the declaration. */
import { type Problem, problem } from "../../lib/core/diagnostic.ts";
import { suggestion } from "../../lib/core/suggest.ts";
import { commaItems } from "../../lib/core/text.ts";

export interface Flag<T> {
  readonly doc: string;
  /** What the value is called in help, such as `FILE`. A switch has none. */
  readonly value?: string;
  /** One letter. */
  readonly short?: string;
  readonly choices?: readonly string[];
  readonly repeatable?: boolean;
  readonly initial: T;
  /** Throws an `Error` that says what the flag takes. */
  read(text: string, previous: T): T;
  /** Called before the command runs, if the flag was given. `flags` has the values of them all. */
  prepare?(value: T, flags: Readonly<Record<string, unknown>>): Promise<void>;
  /** Called when a problem ends the command, if the flag was given. */
  onProblem?(value: T, problem: Problem): Promise<void>;
}

function refuse(wanted: string): never {
  throw new Error(wanted);
}

/** The kinds of flag. Add a short form by spreading: `{ ...flag.list("K=V", "…"), short: "i" }`. */
export const flag = {
  boolean: (doc: string): Flag<boolean> => ({
    doc,
    initial: false,
    read: (text) => /^(?:true|false|1|0)$/i.test(text) ? /^(?:true|1)$/i.test(text) : refuse("true or false"),
  }),

  text: <D extends string | undefined = undefined>(value: string, doc: string, initial?: D): Flag<string | D> => ({
    doc,
    value,
    initial: initial as D,
    read: (text) => text,
  }),

  choice: <const T extends string, D extends T | undefined = undefined>(
    choices: readonly T[],
    doc: string,
    initial?: D,
  ): Flag<T | D> => ({
    doc,
    value: choices.join("|"),
    choices,
    initial: initial as D,
    read: (text) => choices.includes(text as T) ? text as T : refuse(choices.join(", ") + suggestion(text, choices)),
  }),

  integer: <D extends number | undefined = undefined>(doc: string, least: number, initial?: D): Flag<number | D> => ({
    doc,
    value: "N",
    initial: initial as D,
    read: (text) =>
      /^-?\d+$/.test(text) && Number.isSafeInteger(Number(text)) && Number(text) >= least
        ? Number(text)
        : refuse(`a whole number of ${least} or more`),
  }),

  /** Repeatable. */
  list: (value: string, doc: string): Flag<string[]> => ({
    doc,
    value,
    repeatable: true,
    initial: [],
    read: (text, previous) => [...previous, text],
  }),

  /** Repeatable, and each use may hold several items between commas. */
  commaList: (value: string, doc: string): Flag<string[]> => ({
    ...flag.list(value, doc),
    read: (text, previous) => [...previous, ...commaItems(text)],
  }),

  /** Repeatable `NAME=VALUE`. */
  pairs: (value: string, doc: string): Flag<[string, string][]> => ({
    doc,
    value,
    repeatable: true,
    initial: [],
    read(text, previous) {
      const at = text.indexOf("=");
      return at > 0 ? [...previous, [text.slice(0, at), text.slice(at + 1)]] : refuse(value);
    },
  }),
};

/** Spread into the flags of every command that writes a file whose path the user chooses. */
export const FORCE_FLAG = { force: flag.boolean("overwrite an output file even if aat did not write it") };

export type Flags = Record<string, Flag<unknown>>;
export type FlagValues<F extends Flags> = { [K in keyof F]: F[K]["initial"] };

export interface Argument {
  name: string;
  doc: string;
  optional?: boolean;
  /** Takes all that remain. */
  variadic?: boolean;
  /** For completion. The command checks the value itself. */
  choices?: readonly string[];
}

export interface Invocation<F extends Flags> {
  args: string[];
  flags: FlagValues<F>;
  /** From this call on, Ctrl-C and SIGTERM abort the signal instead of ending the process. */
  interrupt(): AbortSignal;
}

export interface Command<F extends Flags = Flags> {
  /** Shown in help, under the summary that the table gives. */
  details?: string;
  args?: readonly Argument[];
  flags: F;
  /** Gives the exit code. A `Problem` that it throws is drawn on standard error, and exits 2. */
  run(invocation: Invocation<F>): number | Promise<number>;
  /**
   * Called first with a `Problem` from parsing or from `run`, for commands that answer errors in JSON or with another
   * exit code. If it gives a code, nothing more is printed.
   */
  onProblem?(problem: Problem, flags: Partial<FlagValues<F>>): number | undefined;
}

export function defineCommand<F extends Flags>(command: Command<F>): Command<F> {
  return command;
}

/** A row of the command table: a command, a group of them, or both. */
export interface Entry {
  summary: string;
  load?(): Promise<{ default: Command }>;
  commands?: Record<string, Entry>;
  /** Left out of help. */
  hidden?: boolean;
}

export function usageProblem(message: string, advice?: string): Problem {
  return problem("usage", message, { kind: "usage", advice });
}
