/** What several `--json` outputs have in common. */
import { anyOf, exactly, integer, type Keys, listOf, object, type Shape, string } from "../../core/shape/mod.ts";

export const texts = listOf(string);
export const place = object({ "file excerpt?": string, "line column excerptColumn? width?": integer });
export const notice = object({
  severity: exactly("error", "warning"),
  "code message advice?": string,
  "source?": place,
});

const OUTCOMES = ["passed", "failed", "error", "aborted", "stopped", "skipped"];
export const outcome = exactly(...OUTCOMES);

/** The output, or the document that says why the command could not start. */
export function orProblem(form: Shape<unknown>, more: Keys = {}): Shape<unknown> {
  return anyOf(form, object({ error: string, diagnostics: listOf(notice), ...more }));
}
