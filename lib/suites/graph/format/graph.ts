/** `graph.yaml`: the nodes, and the workflows built from them. */
import { problem } from "../../../core/diagnostic.ts";
import { boolean, checkedText, type Infer, integer, listOf, mapOf, oneOrMore } from "../../../core/shape/mod.ts";
import { optional, record, required, text, texts } from "../../../core/shape/mod.ts";
import { errorRule, errorStatus, node } from "./node.ts";
import { injectedValue } from "./value.ts";

const version = checkedText("X.Y.Z", (written) => {
  if (!/^\d+\.\d+\.\d+$/.test(written)) {
    throw problem("bad-version", `version must be X.Y.Z, such as 1.0.0, not "${written}"`);
  }
});

const slot = record("slot", {
  name: required(text, "What the base workflow's `slot:` step and a recipe's `choices` call it."),
  description: optional(text, "What is being chosen."),
  options: optional(texts, "The slot workflows that can fill it."),
  default: optional(text, "The option for a recipe that makes no choice."),
});

const workflow = record("workflow", {
  name: required(text, "What recipes call it, in any case."),
  description: optional(text, "What it does."),
  kind: optional(text, "`slot` or `addon`. A base workflow has none."),
  template: optional(text, "Its plan file, relative to the graph."),
  after: optional(oneOrMore(text), "For an addon: the node to follow. Of several, the first in the plan is used."),
  wire: optional(
    mapOf(text),
    "For an addon: a source for each AUTOWIRE input: `step.output`, `$after.output` or `MANUAL`.",
  ),
  priority: optional(integer, "For an addon: lower goes first."),
  slots: optional(listOf(slot), "For a base workflow: its choice points."),
  inject: optional(mapOf(injectedValue), "For a slot option: values for the inputs of these names, on every step."),
  selectionHint: optional(text, "Tells `aat prompt` when to choose it."),
  deprecated: optional(boolean, "Hides it from `aat prompt`."),
});

const example = record("example", {
  input: optional(text, "A request in words."),
  output: optional(text, "What it should lead to."),
});

const condition = record("condition", {
  when: required(text, "The circumstance."),
  require: optional(texts, "Nodes that it calls for."),
  before: optional(texts, "Nodes that those must precede."),
});

export const graphFile = record("graph", {
  version: required(version, "The graph's own version."),
  title: optional(text, "The title of generated docs."),
  description: optional(text, "What the API is."),
  notes: optional(text, "Free text for generated docs."),
  oas: optional(text, "The OpenAPI file that runs are checked against, relative to the graph."),
  proto: optional(text, "The descriptor set or `.proto` file, relative to the graph."),
  nodes: optional(mapOf(node), "The operations, by name."),
  workflows: optional(listOf(workflow), "Reusable plans that recipes compose."),
  examples: optional(listOf(example), "Hints for `aat prompt`."),
  conditions: optional(listOf(condition), "Hints for planning tools. Runs ignore them."),
  errorDetection: optional(listOf(errorRule), "Rules that fail a successful response whose body reports an error."),
  errorStatus: optional(errorStatus, "The status that such an error stands for."),
}, {
  refused: { edges: "wire an input with default: {from: node.output}, and order nodes with requires and satisfies" },
});

export type GraphFile = Infer<typeof graphFile>;
export type Workflow = Infer<typeof workflow>;
export type Slot = Infer<typeof slot>;
