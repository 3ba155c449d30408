/** File paths, always with forward slashes, which Windows accepts too. `node:path` would slow every start. */

const WINDOWS = Deno.build.os === "windows";

function slashed(path: string): string {
  return WINDOWS ? path.replaceAll("\\", "/") : path;
}

/** Windows ignores case. */
function folded(text: string): string {
  return WINDOWS ? text.toLowerCase() : text;
}

/** `/`, and on Windows `C:/` or `//server/`; empty for a relative path. */
function rootOf(path: string): string {
  return (WINDOWS ? /^(?:[A-Za-z]:\/|\/\/[^/]+\/|\/)/ : /^\//).exec(path)?.[0] ?? "";
}

export function isAbsolute(path: string): boolean {
  return rootOf(slashed(path)) !== "";
}

/** An empty path or segment, or a `.` or `..` one. */
const UNTIDY = /^$|\/\/|\/$|(?:^|\/)\.\.?(?:\/|$)/;

/** Joins the parts and collapses `.` and `..`. */
export function join(...parts: string[]): string {
  const path = slashed(parts.filter((part) => part !== "").join("/"));
  if (!UNTIDY.test(path)) return path;
  const root = rootOf(path);
  const kept: string[] = [];
  for (const segment of path.slice(root.length).split("/")) {
    if (segment === "" || segment === ".") continue;
    if (segment !== "..") kept.push(segment);
    else if (kept.length > 0 && kept.at(-1) !== "..") kept.pop();
    else if (root === "") kept.push(segment);
  }
  return root + kept.join("/") || ".";
}

/** An absolute path: each part is taken relative to those before it, and the first to the working directory. */
export function resolve(...parts: string[]): string {
  const last = parts.findLastIndex(isAbsolute);
  return last < 0 ? join(Deno.cwd(), ...parts) : join(...parts.slice(last));
}

export function dirname(path: string): string {
  return join(path, "..");
}

export function basename(path: string): string {
  const tidy = join(path);
  return tidy.slice(tidy.lastIndexOf("/") + 1);
}

/** The last extension with its dot, in lower case, or nothing. */
export function extname(path: string): string {
  return /(?<=.)\.[^.]+$/.exec(basename(path))?.[0].toLowerCase() ?? "";
}

/** The way from the folder `from` to `to`. On another Windows drive there is none, so it is `to` in full. */
export function relative(from: string, to: string): string {
  const start = resolve(from);
  const end = resolve(to);
  if (folded(rootOf(start)) !== folded(rootOf(end))) return end;
  const segmentsOf = (path: string): string[] => path.slice(rootOf(path).length).split("/").filter(Boolean);
  const up = segmentsOf(start);
  const down = segmentsOf(end);
  let shared = 0;
  while (shared < up.length && folded(up[shared]) === folded(down[shared] ?? "")) shared++;
  return [...up.slice(shared).map(() => ".."), ...down.slice(shared)].join("/") || ".";
}

/** Whether `path` is `folder` or lies beneath it, by name alone: links are not followed. */
export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith("../") && !isAbsolute(way);
}

/** What Windows refuses in a name, drops from its end, or takes for a device. */
export const UNFIT_FOR_WINDOWS = /[<>"|?*]|[. ]$|^(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$)/i;

/** Whether `name` names one entry of a folder here, and could lead out of it on no system. */
export function isPlainName(name: string): boolean {
  if (WINDOWS && UNFIT_FOR_WINDOWS.test(name)) return false;
  // deno-lint-ignore no-control-regex
  return /^[^\x00-\x1f/\\:]+$/.test(name) && !/^[. ]+$/.test(name);
}

/** A path as users should see it: relative when it lies under the working directory. */
export function displayPath(path: string): string {
  const here = `${slashed(Deno.cwd())}/`;
  if (path.startsWith(here) && !UNTIDY.test(path)) return slashed(path.slice(here.length));
  return isAbsolute(path) && isInside(".", path) ? relative(".", path) : path;
}

/** A folder and each one above it, nearest first. */
export function foldersUpward(from: string): string[] {
  const folders: string[] = [];
  for (let folder = resolve(from); folder !== folders.at(-1); folder = dirname(folder)) folders.push(folder);
  return folders;
}
