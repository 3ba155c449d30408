/** What several `--json` outputs have in common. */
import type { JsonObject } from "../../core/json.ts";
import { anyOf, count, type Fields, list, object, text, word } from "../../core/schema.ts";

export const texts = list(text);
export const place = object({ "file excerpt?": text, "line column excerptColumn? width?": count });
export const notice = object({ severity: word("error", "warning"), "code message advice?": text, "source?": place });

const OUTCOMES = ["passed", "failed", "error", "aborted", "stopped", "skipped"];
export const outcome = word(...OUTCOMES);

/** The output, or the document that says why the command could not start. */
export function orProblem(form: JsonObject, more: Fields = {}): JsonObject {
  return anyOf(form, object({ error: text, diagnostics: list(notice), ...more }));
}
