/** Writes a project's profile. */
import { type Problem, problem } from "../../../core/diagnostic.ts";
import { kindOf, makeFolder, writeAtomically } from "../../../core/files.ts";
import { writeOutput } from "../../../core/output.ts";
import { dirname, displayPath, isInside, join } from "../../../core/path.ts";

/** Screenshots and downloads are kept as they are, so they may show secrets. */
const IGNORED = "/runs/\n/agent-sessions/\n";

function badPlace(path: string, why: string): Problem {
  return problem("test.project.profile_path", `${displayPath(path)} ${why}`);
}

/** `path` must lie in `root`, links followed. A file that is there is replaced only with `force`. */
export function writeProfile(root: string, path: string, text: string, force: boolean): void {
  if (isInside(root, path)) makeFolder(dirname(path));
  if (!isInside(root, path) || !isInside(Deno.realPathSync(root), Deno.realPathSync(dirname(path)))) {
    throw badPlace(path, "is outside the project");
  }
  if (kindOf(path) && !Deno.lstatSync(path).isFile) {
    throw badPlace(path, "is not a regular file, so it is not replaced");
  }
  writeOutput({ path, force }, text);
  const ignoreFile = join(root, ".a3s-test/.gitignore");
  if (!kindOf(ignoreFile)) writeAtomically(ignoreFile, IGNORED);
}
