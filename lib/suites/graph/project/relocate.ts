/** Moves the paths that a stored run names into today's copy of its project, which may be on another machine. */
import { dirname, isInside, join, relative } from "../../../core/path.ts";
import { locateManifest } from "./manifest.ts";

const PATH_KEYS = ["graph", "templates", "domain", "envConfig", "overlay", "autoOverlay"] as const;

type Paths = { manifest?: string } & { [key in typeof PATH_KEYS[number]]?: string | false };

/** `file` is the plan's. `manifest` is what the command line gave; without it, the usual search finds one. */
export function relocate<S extends Paths>(settings: S, file: string, manifest?: string): { settings: S; file: string } {
  const then = settings.manifest;
  const now = locateManifest(manifest);
  if (!then || !now) return { settings, file };
  const move = (path: string): string =>
    isInside(dirname(then), path) ? join(dirname(now), relative(dirname(then), path)) : path;
  const moved = PATH_KEYS.flatMap((key) => (settings[key] ? [[key, move(settings[key])]] : []));
  return { settings: { ...settings, ...Object.fromEntries(moved), manifest: now }, file: move(file) };
}
