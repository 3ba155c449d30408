/** Finds the Arazzo documents under a folder. */
import { type Diagnostic, Problem, problem } from "../../core/diagnostic.ts";
import { kindOf, listFiles, readSource } from "../../core/files.ts";
import { join } from "../../core/path.ts";
import { suggestion } from "../../core/suggest.ts";
import type { Description, Workflow } from "./document/model.ts";
import { loadDescription } from "./document/read.ts";

/** At the start of a line in YAML, or after any member in JSON. */
const ARAZZO_KEY = /(?:^["']?|[{,]\s*")arazzo["']?\s*:\s*["']?\d/m;

/** The Arazzo documents under a folder, relative to it: those named so, and those that have an `arazzo` key. */
export function findDocuments(folder: string): string[] {
  if (kindOf(folder) !== "folder") throw problem("dir-read", `cannot read ${folder}: it is not a folder`);
  return listFiles(folder, /\.(?:ya?ml|json)$/i, true).filter((file) => {
    if (/(?:^|\/)node_modules\//.test(file)) return false;
    if (/(?:^|[/.])arazzo\.\w+$/i.test(file)) return true;
    try {
      return ARAZZO_KEY.test(readSource(join(folder, file)).text);
    } catch {
      return false;
    }
  });
}

/** The documents under a folder that load, and the first error of each that does not. */
export async function loadFolder(folder: string) {
  const loaded: { file: string; description: Description }[] = [];
  const skipped: { file: string; cause: Diagnostic }[] = [];
  for (const file of findDocuments(folder)) {
    try {
      loaded.push({ file, description: await loadDescription(join(folder, file)) });
    } catch (thrown) {
      if (!(thrown instanceof Problem)) throw thrown;
      skipped.push({ file, cause: thrown.diagnostics[0] });
    }
  }
  return { loaded, skipped };
}

/** The one workflow with this id among the documents that were loaded from `folder`. */
export function onlyWorkflow(
  loaded: readonly { file: string; description: Description }[],
  id: string,
  folder: string,
): { file: string; workflow: Workflow } {
  const holders = loaded.flatMap(({ file, description }) => {
    const workflow = description.workflows.get(id);
    return workflow ? { file, workflow } : [];
  });
  if (holders.length === 1) return holders[0];
  if (holders.length > 1) {
    const files = holders.map(({ file }) => file).join(", ");
    throw problem("workflow-ambiguous", `workflow "${id}" is in several documents: ${files}`);
  }
  const hint = suggestion(id, loaded.flatMap(({ description }) => [...description.workflows.keys()]));
  throw problem("workflow-not-found", `workflow "${id}" not found under ${folder}${hint}`);
}
