/** A mistake in an expression's text, and the way from there to its place in a file. */
import { type Diagnostic, error, Problem, type Span } from "../core/diagnostic.ts";
import type { Located } from "./tree.ts";

export class Mistake extends Problem {
  constructor(code: string, message: string, readonly at: Located, advice?: string) {
    super([error(code, message, undefined, advice)]);
  }
}

/** Narrows the span of a YAML value to a part of its text. Escapes or folded lines leave the span as it is. */
export function spanWithin(whole: Span | undefined, text: string, { start, end }: Located): Span | undefined {
  if (!whole) return undefined;
  const written = whole.source.text.slice(whole.start, whole.end);
  const offset = written.indexOf(text.slice(0, end));
  if (offset < 0) return whole;
  return { source: whole.source, start: whole.start + offset + start, end: whole.start + offset + end };
}

/** Parses `text`, which is written at `span`. What is wrong with it goes into `problems`, with a caret at its place. */
export function parsedAt<T>(
  text: string,
  span: Span | undefined,
  parse: (text: string) => T,
  problems: Diagnostic[],
): T | undefined {
  try {
    return parse(text);
  } catch (thrown) {
    if (!(thrown instanceof Problem)) throw thrown;
    const place = thrown instanceof Mistake ? spanWithin(span, text, thrown.at) : span;
    problems.push(...thrown.diagnostics.map((found) => ({ ...found, span: place })));
    return undefined;
  }
}
