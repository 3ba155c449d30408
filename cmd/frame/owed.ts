/** Reminds the user of runs whose cleanup was never finished. */
import { collecting, type Diagnostic, warning } from "../../lib/core/diagnostic.ts";
import { counted } from "../../lib/core/text.ts";
import { drawDiagnostics } from "../../lib/report/terminal/draw.ts";
import { stderr } from "../../lib/report/terminal/screen.ts";
import { findJournals } from "../../lib/run/journal.ts";

export function mentionOwed(journals: string): void {
  const found: Diagnostic[] = [];
  const owed = collecting(found, () => findJournals(journals))?.filter(({ state }) => state === "owed") ?? [];
  const ids = [...new Set(owed.map(({ runId }) => runId))];
  const names = ids.slice(0, 3).join(", ") + (ids.length > 3 ? ", …" : "");
  const message = `${counted(ids.length, "run has", "runs have")} unfinished cleanup (${names})`;
  if (ids.length > 0) {
    found.push(warning("owed", message, undefined, "aat recover --dry-run lists it, and aat recover runs it"));
  }
  stderr.line(...drawDiagnostics(found.map((one) => ({ ...one, severity: "warning" })), stderr));
}
