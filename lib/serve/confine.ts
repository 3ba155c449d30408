/** Keeps the paths that a client names inside some folders, through links too. */
import { AsyncLocalStorage } from "node:async_hooks";
import { problem, type Span } from "../core/diagnostic.ts";
import { guardReads, isLink, kindOf } from "../core/files.ts";
import { basename, dirname, displayPath, isInside, join, resolve } from "../core/path.ts";

/** Where a path leads, whether or not its last parts exist. A link to nothing leads nowhere. */
function destination(path: string): string | undefined {
  try {
    return join(Deno.realPathSync(path));
  } catch {
    const parent = isLink(path) || kindOf(path) || dirname(path) === path ? undefined : destination(dirname(path));
    return parent && join(parent, basename(path));
  }
}

/** Gives the absolute path. The refusal is the same whether or not the file exists. */
export function inside(folders: readonly string[], path: string, span?: Span): string {
  const absolute = resolve(path);
  const roots = folders.flatMap((folder) => destination(resolve(folder)) ?? []);
  const real = destination(absolute);
  if (real && roots.some((root) => isInside(root, real))) return absolute;
  const allowed = folders.map((folder) => displayPath(folder)).join(", ");
  throw problem("outside-folder", `${displayPath(absolute)} is outside the allowed folders (${allowed})`, { span });
}

const allowed = new AsyncLocalStorage<readonly string[]>();

/** Whatever `work` reads must lie in `folders`, however the file came to be named. */
export function confined<T>(folders: readonly string[], work: () => T): T {
  guardReads((path, span) => {
    const inForce = allowed.getStore();
    return inForce && inside(inForce, path, span);
  });
  return allowed.run(folders, work);
}
