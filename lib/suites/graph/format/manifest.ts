/** `aat-project.yaml`. */
import { type Infer, oneOrMore, optional, record, required, text, texts } from "../../../core/shape/mod.ts";
import { exploreBlock } from "./explore.ts";

export const manifestFile = record("manifest", {
  name: optional(text, "The project's name, for display."),
  description: optional(text, "What the project tests."),
  tags: optional(texts, "Labels, for display."),
  graph: required(text, "The graph file. Every path here is relative to the manifest."),
  templates: required(text, "The folder of templates. Subfolders are not read."),
  domain: optional(text, "The domain file."),
  environment: optional(text, "The environment file."),
  defaultEnvironment: optional(text, "The environment to use when that file has several."),
  workflows: optional(text, "The folder of workflow files that `aat validate` checks."),
  layers: optional(text, "The folder of layers. Subfolders are not read."),
  plans: optional(oneOrMore(text), "The folders of plans and recipes."),
  oas: optional(oneOrMore(text), "OpenAPI files for the MCP tools. Runs use the graph's `oas`."),
  proto: optional(oneOrMore(text), "Descriptor sets or `.proto` files for gRPC nodes."),
  docs: optional(text, "The folder of per-node notes."),
  archives: optional(text, "Where runs are kept. Default: `_output/runs`."),
  traces: optional(text, "Where `aat prompt --trace` writes."),
  visualizers: optional(text, "The folder of response visualizers for `aat web`."),
  explore: optional(exploreBlock, "What `aat explore` calls and checks."),
});

export type ManifestFile = Infer<typeof manifestFile>;
