/** Keeps a new project's archives, traces and personal overlay out of its repository. */
import { fileProblem, isLink, kindOf, writeAtomically } from "../../core/files.ts";
import { join } from "../../core/path.ts";

const PATTERNS = ["_output/", "traces/trace-*/", ".aat-overrides.yaml"];

/** Without the marks that only say how far a pattern reaches, or that reverse it. */
function subjectOf(pattern: string): string {
  return pattern.trim().replace(/^!?\/?|\/$/g, "");
}

/** Adds the missing patterns to the folder's `.gitignore`. What the file says already stays as it is, a `!` too. */
export function keepOutOfGit(folder: string): void {
  const path = join(folder, ".gitignore");
  // Git does not read a `.gitignore` that is a link, so there the folder of archives gets one of its own.
  if (isLink(path)) {
    const inner = join(folder, "_output/.gitignore");
    if (!kindOf(inner)) writeAtomically(inner, "*\n");
    return;
  }
  try {
    const text = kindOf(path) ? Deno.readTextFileSync(path) : "";
    const mentioned = new Set(text.split("\n").map(subjectOf));
    const missing = PATTERNS.filter((pattern) => !mentioned.has(subjectOf(pattern)));
    if (missing.length === 0) return;
    const lineBreak = text === "" || text.endsWith("\n") ? "" : "\n";
    Deno.writeTextFileSync(path, `${lineBreak}${missing.join("\n")}\n`, { append: true });
  } catch (cause) {
    throw fileProblem("write", path, cause);
  }
}
