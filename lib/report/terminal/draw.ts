/** The one renderer of diagnostics: the message, the user's own line, and the way out. */
import type { Diagnostic } from "../../core/diagnostic.ts";
import { type Notice, noticeOf, type Place, placeLabel } from "../../core/place.ts";
import type { Painter, Style } from "./screen.ts";

/** The `-->` line, and the excerpt with its marker if the place has one. */
export function drawPlace(place: Place, painter: Painter, style: Style = "red"): string[] {
  const gutter = " ".repeat(String(place.line).length);
  const dim = (text: string): string => painter.paint(text, "dim");
  const lines = [`${dim(`${gutter}-->`)} ${painter.paint(placeLabel(place))}`];
  if (!place.excerpt) return lines;
  const before = place.excerpt.slice(0, Math.max(0, place.column - (place.excerptColumn ?? 1)));
  const marker = before.replace(/[^\t]/gu, " ") + painter.paint("^".repeat(place.width ?? 1), style);
  const excerpt = `${dim(`${place.line} |`)} ${painter.paint(place.excerpt)}`;
  return [...lines, dim(`${gutter} |`), excerpt, `${dim(`${gutter} |`)} ${marker}`];
}

/** `label` replaces the `error` before an error's message. */
export function drawNotice(notice: Notice, painter: Painter, label: string = "error"): string[] {
  const name = notice.severity === "error" ? label : "warning";
  const style = notice.severity === "error" ? "red" : "yellow";
  return [
    ...`${painter.paint(`${name}:`, style)} ${painter.paint(notice.message, "bold")}`.split("\n"),
    ...notice.source ? drawPlace(notice.source, painter, style) : [],
    ...notice.advice ? `  ${painter.paint("help:", "cyan")} ${painter.paint(notice.advice)}`.split("\n") : [],
  ];
}

/** More than this many are counted, not drawn: one wrong indent can cause thousands. */
const MOST_DRAWN = 50;

export function drawDiagnostics(diagnostics: readonly Diagnostic[], painter: Painter, label?: string): string[] {
  const lines = diagnostics.slice(0, MOST_DRAWN).flatMap((found) => drawNotice(noticeOf(found), painter, label));
  return diagnostics.length > MOST_DRAWN ? [...lines, `… and ${diagnostics.length - MOST_DRAWN} more`] : lines;
}

/** What stopped a command, led by `aat:`. */
export function drawProblem(diagnostics: readonly Diagnostic[], painter: Painter): string[] {
  if (diagnostics.length === 1) return drawDiagnostics(diagnostics, painter, "aat");
  const heading = `${painter.paint("aat:", "red")} ${diagnostics.length} problems:`;
  return [heading, ...indented(drawDiagnostics(diagnostics, painter), 2)];
}

export function indented(lines: readonly string[], spaces: number): string[] {
  return lines.flatMap((line) => line.split("\n")).map((line) => line && " ".repeat(spaces) + line);
}
