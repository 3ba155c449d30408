/** Errors as data. `draw.ts` renders them; `main.ts` turns their kind into an exit code. */

/** A text that diagnostics can point into. `path` is absolute, or a label such as `<inline>`. */
export interface Source {
  readonly path: string;
  readonly text: string;
}

/** A range of UTF-16 offsets in a source. */
export interface Span {
  readonly source: Source;
  readonly start: number;
  readonly end: number;
}

export interface Diagnostic {
  /** Stable and lower-case, such as `unknown-key`. */
  readonly code: string;
  readonly message: string;
  readonly severity: "error" | "warning";
  readonly span?: Span;
  /** The way out, when the message does not make it obvious. */
  readonly advice?: string;
}

/** `usage`: a bad command line. `input`: a bad file or value. `runtime`: the machine or the network let us down. */
export type ProblemKind = "usage" | "input" | "runtime";

/** The one error class that is meant to reach users. */
export class Problem extends Error {
  override name = "Problem";

  constructor(readonly diagnostics: readonly Diagnostic[], readonly kind: ProblemKind = "input", cause?: unknown) {
    super(diagnostics.map((diagnostic) => diagnostic.message).join("\n"), { cause });
  }

  /** The code of the first diagnostic. */
  get code(): string {
    return this.diagnostics[0].code;
  }
}

export function error(code: string, message: string, span?: Span, advice?: string): Diagnostic {
  return { code, message, severity: "error", span, advice };
}

export function warning(code: string, message: string, span?: Span, advice?: string): Diagnostic {
  return { code, message, severity: "warning", span, advice };
}

export interface ProblemDetails {
  span?: Span;
  advice?: string;
  kind?: ProblemKind;
  cause?: unknown;
}

/** A {@link Problem} with one error in it. */
export function problem(code: string, message: string, details: ProblemDetails = {}): Problem {
  return new Problem([error(code, message, details.span, details.advice)], details.kind, details.cause);
}

export function hasErrors(diagnostics: readonly Diagnostic[]): boolean {
  return diagnostics.some((diagnostic) => diagnostic.severity === "error");
}

/** Throws the errors among `diagnostics`, all together, if there are any. */
export function throwErrors(diagnostics: readonly Diagnostic[]): void {
  if (hasErrors(diagnostics)) throw new Problem(diagnostics.filter((d) => d.severity === "error"));
}

/** Runs `work`; a {@link Problem} goes into `diagnostics` instead of being thrown, and gets `span` if it has none. */
export function collecting<T>(diagnostics: Diagnostic[], work: () => T, span?: Span): T | undefined {
  try {
    return work();
  } catch (thrown) {
    if (!(thrown instanceof Problem)) throw thrown;
    for (const found of thrown.diagnostics) diagnostics.push(found.span ? found : { ...found, span });
    return undefined;
  }
}

/** Runs `work`; a {@link Problem} that it throws gets `span` if it has none. */
export function locating<T>(span: Span | undefined, work: () => T): T {
  try {
    return work();
  } catch (thrown) {
    if (!(thrown instanceof Problem)) throw thrown;
    const located = thrown.diagnostics.map((found) => ({ ...found, span: found.span ?? span }));
    throw new Problem(located, thrown.kind, thrown.cause);
  }
}

export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}

/** Whether the stack ran out, as it does on a chain of thousands of references, which no limit foresees. */
export function isOverflow(thrown: unknown): boolean {
  return thrown instanceof RangeError && thrown.message.includes("call stack");
}

/** The words for something thrown that is no {@link Problem}. */
export function unforeseen(thrown: unknown): string {
  return isOverflow(thrown)
    ? "the input nests, or refers from one part to the next, too deeply to follow"
    : `internal error: ${messageOf(thrown)}`;
}

/** A place in a file, as it is stored and printed. Lines and columns count from 1. */
export interface Position {
  file: string;
  line: number;
  column: number;
}

const lineStarts = new WeakMap<Source, number[]>();

function startsOf(source: Source): number[] {
  let starts = lineStarts.get(source);
  if (!starts) {
    starts = [0];
    for (const ending = /\r\n?|\n/g; ending.test(source.text);) starts.push(ending.lastIndex);
    lineStarts.set(source, starts);
  }
  return starts;
}

export function positionOf(span: Span): Position {
  const starts = startsOf(span.source);
  let low = 0;
  for (let high = starts.length - 1; low < high;) {
    const middle = (low + high + 1) >> 1;
    if (starts[middle] <= span.start) low = middle;
    else high = middle - 1;
  }
  return { file: span.source.path, line: low + 1, column: span.start - starts[low] + 1 };
}

/** The span of one line, counted from 1, without its line ending. */
export function lineSpan(source: Source, line: number): Span {
  const starts = startsOf(source);
  const start = starts[Math.max(0, Math.min(line, starts.length) - 1)];
  const text = source.text.slice(start, starts[line] ?? source.text.length).replace(/[\r\n]+$/, "");
  return { source, start, end: start + text.length };
}

/** The same for two diagnostics that say one thing at one place. */
export function diagnosticKey({ span, message }: Diagnostic): string {
  return `${span?.source.path}:${span?.start}:${message}`;
}

/** Drops repeats of one message at one place, as when many steps inherit one faulty default. */
export function distinct(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  return [...new Map(diagnostics.map((found) => [diagnosticKey(found), found])).values()];
}
