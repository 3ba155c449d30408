/** A project: the graph with its templates, domain and layers. */
import { type Diagnostic, problem, type Span, throwErrors } from "../../../core/diagnostic.ts";
import { dirname, resolve } from "../../../core/path.ts";
import { dictionary } from "../../../core/shape/mod.ts";
import { suggestion } from "../../../core/suggest.ts";
import type { Domain, Layer } from "../format/data.ts";
import type { Template } from "../format/template.ts";
import { type BoundNode, NO_TEMPLATE } from "./bound.ts";
import { readLayers } from "./files.ts";
import type { Graph, GraphNode } from "./graph.ts";
import type { Manifest } from "./manifest.ts";

/** Paths that win over the manifest's. */
export interface ProjectPaths {
  manifest?: string;
  graph?: string;
  templates?: string;
  domain?: string;
}

export class Project {
  #folder?: string;
  #layers?: Map<string, Layer>;
  #bound = new Map<string, BoundNode>();

  constructor(
    readonly manifest: Manifest | undefined,
    readonly graph: Graph,
    /** By adapter. */
    readonly templates: ReadonlyMap<string, Template>,
    readonly domain: Domain | undefined,
    /** False when only a graph was named, as `aat validate graph` allows. */
    readonly hasTemplates: boolean,
  ) {}

  /** For plans that stand alone: it has no nodes, and its folder is the working directory. */
  static none(): Project {
    const graph = { version: "", path: resolve("graph.yaml"), nodes: dictionary<GraphNode>(), workflows: [] };
    return new Project(undefined, graph, new Map(), undefined, true);
  }

  get isNone(): boolean {
    return this.graph.version === "";
  }

  /** The manifest's folder, or without one the graph's. */
  get folder(): string {
    return this.#folder ??= this.manifest?.folder ?? dirname(this.graph.path);
  }

  /** The graph must have passed its checks, which rule out a circle of cleanups. */
  node(name: string): BoundNode | undefined {
    const node = this.graph.nodes[name];
    if (!node || this.#bound.has(name)) return this.#bound.get(name);
    const cleanupNode = node.cleanup && this.node(node.cleanup.node);
    const bound: BoundNode = {
      ...node,
      template: this.templates.get(node.adapter) ?? NO_TEMPLATE,
      errorRules: this.errorRules(node),
      pairing: cleanupNode && { ...node.cleanup, node: cleanupNode },
    };
    this.#bound.set(name, bound);
    return bound;
  }

  /** A node's rules replace the graph's. */
  errorRules(node?: GraphNode): BoundNode["errorRules"] {
    const rules = node?.errorDetection?.length ? node.errorDetection : this.graph.errorDetection ?? [];
    return { rules, status: this.graph.errorStatus };
  }

  /** By name. They are read when first asked for. */
  get layers(): ReadonlyMap<string, Layer> {
    if (this.#layers) return this.#layers;
    const problems: Diagnostic[] = [];
    const layers = this.manifest?.layers ? readLayers(this.manifest.layers, problems) : new Map();
    throwErrors(problems);
    this.#layers = layers;
    return layers;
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
