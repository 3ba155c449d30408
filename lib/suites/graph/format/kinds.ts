/** Every kind of file in a project, for schemas and docs. */
import type { Shape } from "../../../core/shape/mod.ts";
import { domainFile, layerFile, visualizersFile } from "./data.ts";
import { multiEnvironmentFile, overlayFile, singleEnvironmentFile } from "../../../environment/format.ts";
import { graphFile } from "./graph.ts";
import { manifestFile } from "./manifest.ts";
import { planFile, recipeFile } from "./plan.ts";
import { templateFile } from "./template.ts";

export interface FileKind {
  doc: string;
  /** Where such files usually are, as globs. */
  files: string[];
  /** The forms that it can take. */
  shapes: Shape<unknown>[];
}

export const FILE_KINDS = {
  manifest: {
    doc: "Names the project's other files.",
    files: ["aat-project.yaml"],
    shapes: [manifestFile],
  },
  graph: {
    doc: "The API's operations, and the workflows built from them.",
    files: ["graph.yaml"],
    shapes: [graphFile],
  },
  template: {
    doc: "How one operation's request is written, and how its outputs are read.",
    files: ["templates/*.yaml"],
    shapes: [templateFile],
  },
  plan: {
    doc: "A test, step by step. A workflow file has the same form, and a plans folder may also hold recipes.",
    files: ["plans/**/*.yaml", "workflows/**/*.yaml"],
    shapes: [planFile, recipeFile],
  },
  recipe: { doc: "A test that names a workflow and what to change in it.", files: [], shapes: [recipeFile] },
  environment: {
    doc: "Where requests go and how they authenticate: one environment, or several under `environments`.",
    files: ["env.yaml"],
    shapes: [singleEnvironmentFile, multiEnvironmentFile],
  },
  overlay: {
    doc: "Changes to the environment, for one command or one machine.",
    files: [".aat-overrides.yaml", "aat-overrides.yaml", "overlays/*.yaml"],
    shapes: [overlayFile],
  },
  layer: { doc: "A named set of input values to run plans with.", files: ["layers/*.yaml"], shapes: [layerFile] },
  domain: { doc: "Concepts, types and pools of values.", files: ["domain.yaml"], shapes: [domainFile] },
  visualizers: {
    doc: "Pages that draw responses in `aat web`.",
    files: ["visualizers/visualizers.yaml"],
    shapes: [visualizersFile],
  },
} satisfies Record<string, FileKind>;

export type FileKindName = keyof typeof FILE_KINDS;
