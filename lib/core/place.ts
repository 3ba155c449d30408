/** A span as it is stored and shown: its file, line and column, and the text of that line. */
import { type Diagnostic, lineSpan, type Position, positionOf, type Span } from "./diagnostic.ts";
import { displayPath } from "./path.ts";
import { REDACTED } from "./secrets.ts";
import { isSensitiveName, isSensitiveSetting } from "./sensitive/names.ts";

export interface Place extends Position {
  /** The line, or the part of a long line that starts at `excerptColumn`. */
  excerpt?: string;
  excerptColumn?: number;
  /** How many characters to underline. */
  width?: number;
}

const LONGEST_EXCERPT = 200;
const ASSIGNMENT = /([\w-]+)(["']?\s*[:=][ \t]*)("[^"]*"|'[^']*'|[^\s,{}[\]"'][^,{}[\]]*)/g;

/** A file that fails to load has registered no secrets, so its excerpt hides values by the look of their key. */
function withoutCredentials(line: string, around: string): string {
  return line.replace(ASSIGNMENT, (whole, key: string, separator: string, value: string) => {
    const isLiteralCredential = /^va(?!r$)/.test(key) && around.includes("literal");
    // A key that ends in `-Key` is a header's or a variable's. A reference says only where a secret comes from.
    const isSecret = isSensitiveName(key) || (isSensitiveSetting(key) && /[-_]/.test(key)) || isLiteralCredential;
    return isSecret && !/\{\{|\$[{a-z]|^["']?(?:body|header|response)\./.test(value)
      ? key + separator + REDACTED
      : whole;
  });
}

const shownPaths = new WeakMap<object, string>();

/** The position alone, which is cheap enough to take for every step. */
export function shortPlaceOf(span: Span): Place {
  let file = shownPaths.get(span.source);
  if (file === undefined) shownPaths.set(span.source, file = displayPath(span.source.path));
  const { line, column } = positionOf(span);
  return { file, line, column };
}

/** The position with its excerpt. `hide` removes known secrets before a long line is cut. */
export function placeOf(span: Span, hide: (text: string) => string = (text) => text): Place {
  const place = shortPlaceOf(span);
  const { text } = span.source;
  const line = lineSpan(span.source, place.line);
  const around = text.slice(Math.max(0, line.start - 80), line.end + 80);
  const clean = (end: number): string => withoutCredentials(hide(text.slice(line.start, end)), around);
  const whole = clean(Math.min(line.end, span.start + 20 * LONGEST_EXCERPT));
  const before = clean(span.start).length;
  const skipped = before < LONGEST_EXCERPT - 40 ? 0 : before - 60;
  const excerpt = whole.slice(skipped, skipped + LONGEST_EXCERPT).trimEnd();
  const width = Math.max(1, Math.min(span.end - span.start, excerpt.length + skipped - before));
  const excerptColumn = place.column - (before - skipped);
  return { ...place, excerpt, width, ...(excerptColumn === 1 ? {} : { excerptColumn }) };
}

/** A diagnostic as JSON outputs and events carry it. */
export interface Notice {
  severity: Diagnostic["severity"];
  code: string;
  message: string;
  advice?: string;
  source?: Place;
}

export function noticeOf({ severity, code, message, advice, span }: Diagnostic): Notice {
  return { severity, code, message, advice, source: span && placeOf(span) };
}

/** `plans/a.yaml:14:7`. */
export function placeLabel(place: Position): string {
  return `${place.file}:${place.line}:${place.column}`;
}

/** Diagnostics as plain lines, each led by its place, for a JSON `error` field. */
export function diagnosticsText(diagnostics: readonly Diagnostic[]): string {
  const lines = diagnostics.map(({ span, message }) => (span ? `${placeLabel(shortPlaceOf(span))}: ` : "") + message);
  return lines.length === 1 ? lines[0] : `${lines.length} problems:\n  ${lines.join("\n  ")}`;
}
