/** Everything that chooses what runs. */
import { resolve } from "../../../core/path.ts";
import type { OasMode } from "../../../environment/format.ts";
import type { FuzzSettings } from "../format/fuzz.ts";
import { findManifest, type Manifest } from "./manifest.ts";
import type { ProjectPaths } from "./project.ts";
import { findAutoOverlay, type TargetSettings } from "./target.ts";

/** It is plain JSON, and an archive keeps it as `metadata.invocation`. */
export interface Settings extends ProjectPaths, TargetSettings {
  /** There was no project, so none is looked for when the run is replayed or recovered. */
  noProject?: boolean;
  layers?: string[];
  oasValidate?: OasMode;
  noMutations?: boolean;
  stopAfter?: string;
  /** How many times to run a plan again after it fails. */
  retries?: number;
  /** `false` ignores the plans' own fuzz blocks. */
  fuzz?: FuzzSettings | false;
  /** A file of data rows, in place of the plan's own. */
  data?: string;
  /** The name of the one data row to run. */
  row?: string;
  updateSnapshots?: boolean;
}

/** Makes every path absolute and every implied choice, so that the settings mean the same from any folder. */
export function settled(given: Settings): { settings: Settings; manifest?: Manifest } {
  const manifest = given.noProject && !given.manifest ? undefined : findManifest(given.manifest);
  const settings: Settings = {
    ...given,
    manifest: manifest?.path,
    noProject: !manifest && !given.graph || undefined,
    autoOverlay: given.autoOverlay ?? findAutoOverlay(manifest),
  };
  for (const key of ["graph", "templates", "domain", "envConfig", "overlay", "data"] as const) {
    settings[key] &&= resolve(settings[key]);
  }
  return { settings, manifest };
}
