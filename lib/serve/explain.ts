/** Words an error for a client that is no terminal. */
import { Problem, unforeseen } from "../core/diagnostic.ts";
import { drawDiagnostics } from "../report/terminal/draw.ts";
import { PLAIN } from "../report/terminal/screen.ts";

/** What went wrong, with the user's own lines where it has a place. */
export function explainError(thrown: unknown): string {
  if (!(thrown instanceof Problem)) return unforeseen(thrown);
  const isPlain = thrown.diagnostics.every(({ span, advice }) => !span && !advice);
  return isPlain ? thrown.message : drawDiagnostics(thrown.diagnostics, PLAIN).join("\n").trim();
}
