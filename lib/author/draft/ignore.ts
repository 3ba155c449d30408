/** Keeps a new project's archives, traces and personal overlay out of its repository. */
import { kindOf, writeAtomically } from "../../core/files.ts";
import { join } from "../../core/path.ts";

/** A `.gitignore` that is there already is the user's own, and stays as it is. */
export function writeGitignore(project: string): void {
  const path = join(project, ".gitignore");
  if (!kindOf(path)) writeAtomically(path, "_output/\ntraces/\n.aat-overrides.yaml\n");
}
