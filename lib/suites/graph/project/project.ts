/** A project: the graph with its templates and domain, loaded together so that all their problems show at once. */
import { collecting, type Diagnostic, hasErrors, problem, type Span, throwErrors } from "../../../core/diagnostic.ts";
import { dirname, resolve } from "../../../core/path.ts";
import { spanOf } from "../../../core/shape/mod.ts";
import { suggestion } from "../../../core/suggest.ts";
import type { Domain, Layer } from "../format/data.ts";
import type { Template } from "../format/template.ts";
import { checkGraph } from "../check/graph.ts";
import { readDomain, readLayers, readTemplates } from "./files.ts";
import { type Graph, readGraph } from "./graph.ts";
import { findManifest, type Manifest, noManifest } from "./manifest.ts";

/** Paths that win over the manifest's. */
export interface ProjectPaths {
  manifest?: string;
  graph?: string;
  templates?: string;
  domain?: string;
}

export class Project {
  #layers?: Map<string, Layer>;

  constructor(
    readonly manifest: Manifest | undefined,
    readonly graph: Graph,
    /** By adapter. */
    readonly templates: ReadonlyMap<string, Template>,
    readonly domain: Domain | undefined,
    /** False when only a graph was named, as `aat validate graph` allows. */
    readonly hasTemplates: boolean,
  ) {}

  /** The manifest's folder, or without one the graph's. */
  get folder(): string {
    return this.manifest?.folder ?? dirname(this.graph.path);
  }

  /** By name. They are read when first asked for. */
  get layers(): ReadonlyMap<string, Layer> {
    if (this.#layers) return this.#layers;
    const problems: Diagnostic[] = [];
    const layers = this.manifest?.layers ? readLayers(this.manifest.layers, problems) : new Map();
    throwErrors(problems);
    return this.#layers = layers;
  }

  /** `span` is where the layer was asked for. */
  layer(name: string, span?: Span): Layer {
    const layer = this.layers.get(name);
    if (layer) return layer;
    const hint = this.manifest?.layers
      ? suggestion(name, this.layers.keys(), "layers")
      : ": the manifest has no layers key";
    throw problem("unknown-layer", `layer "${name}" not found${hint}`, { span });
  }
}

/** Where the manifest names a file, unless a flag has replaced it. */
function namedAt(
  manifest: Manifest | undefined,
  paths: ProjectPaths,
  key: "graph" | "templates" | "domain",
): Span | undefined {
  return paths[key] ? undefined : spanOf(manifest, key);
}

/** Adds what is wrong to `problems`, and gives the project unless its graph cannot be read. Templates may be absent. */
export function readProject(
  manifest: Manifest | undefined,
  paths: ProjectPaths,
  problems: Diagnostic[],
): Project | undefined {
  const [graphPath, templatesPath, domainPath] = (["graph", "templates", "domain"] as const)
    .map((key) => (paths[key] ? resolve(paths[key]) : manifest?.[key]));
  if (!graphPath) throw noManifest();
  const graph = collecting(problems, () => readGraph(graphPath, problems, namedAt(manifest, paths, "graph")));
  const templates = templatesPath
    ? readTemplates(templatesPath, problems, namedAt(manifest, paths, "templates"))
    : new Map();
  const before = problems.length;
  const domain = domainPath ? readDomain(domainPath, problems, namedAt(manifest, paths, "domain")) : undefined;
  if (!graph) return undefined;
  // Advice on the graph's style is for `aat validate`; a run shows only what stops it.
  if (!hasErrors(problems.slice(before))) {
    problems.push(...checkGraph(graph, domain).filter((d) => d.severity === "error"));
  }
  return new Project(manifest, graph, templates, domain, templatesPath !== undefined);
}

/** Throws all of the project's errors together, or adds its warnings to `warnings`. */
export function loadProject(paths: ProjectPaths = {}, warnings: Diagnostic[] = []): Project {
  const problems: Diagnostic[] = [];
  const project = readProject(findManifest(paths.manifest), paths, problems);
  throwErrors(problems);
  warnings.push(...problems);
  return project!;
}
