/** Finds and reads the manifest. */
import { type Problem, problem } from "../../../core/diagnostic.ts";
import { eitherYaml, kindOf, readSource } from "../../../core/files.ts";
import { dirname, foldersUpward, join, resolve } from "../../../core/path.ts";
import { decode } from "../../../core/shape/mod.ts";
import { entryOf, parseYaml } from "../../../core/yaml/mod.ts";
import { type ManifestFile, manifestFile } from "../format/manifest.ts";

const MANIFEST_NAMES = ["aat-project.yaml", "aat-project.yml"];
const PATH_KEYS = [
  "graph",
  "templates",
  "domain",
  "environment",
  "workflows",
  "layers",
  "docs",
  "archives",
  "traces",
  "visualizers",
] as const;

/** Every path in it is absolute. */
export interface Manifest extends ManifestFile {
  path: string;
  folder: string;
}

/** The first file with one of these names in the first of the folders that has one. */
export function findIn(folders: readonly string[], names: readonly string[]): string | undefined {
  return folders.flatMap((folder) => names.map((name) => join(folder, name))).find((path) => kindOf(path) === "file");
}

/** The manifest of the project that a file belongs to. */
export function manifestAbove(file: string): string | undefined {
  return findIn(foldersUpward(dirname(file)), MANIFEST_NAMES);
}

/** `place` is a manifest, or a folder that holds one. */
function manifestAt(place: string | undefined): string | undefined {
  if (!place) return undefined;
  const candidates = kindOf(place) === "folder" ? MANIFEST_NAMES.map((name) => resolve(place, name)) : [resolve(place)];
  return candidates.find((path) => kindOf(path) === "file");
}

function userConfigFolder(): string | undefined {
  const home = Deno.env.get("HOME");
  if (Deno.build.os === "windows") return Deno.env.get("APPDATA");
  if (Deno.build.os === "darwin") return home && join(home, "Library/Application Support");
  return Deno.env.get("XDG_CONFIG_HOME") || (home && join(home, ".config"));
}

function userDefaultProject(): string | undefined {
  const folder = userConfigFolder();
  const path = folder && eitherYaml(join(folder, "aat/config.yaml"));
  const named = path && kindOf(path) ? entryOf(parseYaml(readSource(path)), "default_project")?.value : undefined;
  const home = Deno.env.get(Deno.build.os === "windows" ? "USERPROFILE" : "HOME");
  return named?.kind === "scalar" ? named.text.replace(/^~(?=[\\/])/, () => home ?? "~") : undefined;
}

/** The manifest's path: `explicit`, else the nearest one upward, else `AAT_PROJECT`, else the user's default. */
export function locateManifest(explicit?: string): string | undefined {
  if (!explicit) {
    return findIn(foldersUpward("."), MANIFEST_NAMES) ?? manifestAt(Deno.env.get("AAT_PROJECT")) ??
      manifestAt(userDefaultProject());
  }
  const path = manifestAt(explicit);
  if (path) return path;
  throw problem("no-manifest", `manifest not found: ${explicit}`);
}

export function readManifest(path: string): Manifest {
  const folder = dirname(resolve(path));
  const manifest = { ...decode(manifestFile, readSource(path)), path: resolve(path), folder };
  for (const key of PATH_KEYS) if (manifest[key]) manifest[key] = resolve(folder, manifest[key]);
  for (const key of ["plans", "oas", "proto"] as const) {
    manifest[key] &&= manifest[key].map((one) => resolve(folder, one));
  }
  return manifest;
}

export function findManifest(explicit?: string): Manifest | undefined {
  const path = locateManifest(explicit);
  return path === undefined ? undefined : readManifest(path);
}

export function noManifest(): Problem {
  const fallbacks = Object.entries({ AAT_PROJECT: Deno.env.get("AAT_PROJECT"), default_project: userDefaultProject() });
  const elsewhere = fallbacks.map(([name, place]) => place ? `, nor in ${place} (${name})` : "").join("");
  return problem("no-manifest", `no aat-project.yaml found in this folder or any above it${elsewhere}`, {
    advice: "start a project with `aat init`, name one with --manifest, or try `aat demo`",
  });
}

export function requireManifest(explicit?: string): Manifest {
  const manifest = findManifest(explicit);
  if (!manifest) throw noManifest();
  return manifest;
}

export const DEFAULT_ARCHIVES = "_output/runs";

/** Where runs are kept: `output`, else the manifest's `archives`, else `_output/runs`. */
export function archiveFolder(output: string | undefined, manifest: () => Manifest | undefined): string {
  return resolve(output ?? manifest()?.archives ?? DEFAULT_ARCHIVES);
}

/** Where `aat prompt --trace` writes, and `aat web` looks. */
export function traceFolder(manifest: Manifest | undefined): string {
  return manifest ? resolve(manifest.folder, manifest.traces ?? "traces") : resolve("_output/traces");
}
