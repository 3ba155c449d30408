/** The files that hold test data and its presentation: the domain file, layers and the list of visualizers. */
import { type Infer, listOf, mapOf, optional, record, required, text, texts } from "../../../core/shape/mod.ts";
import { withRules } from "../../../core/shape/mod.ts";
import { regex } from "./checked.ts";
import { defaultValue } from "./value.ts";

const concept = record("concept", {
  description: required(text, "What it means."),
  applies_to: required(texts, "The fields that it concerns."),
  constraint: optional(text, "Its rule, in words."),
  examples: optional(mapOf(texts), "Example values, by kind."),
});

const typeField = record("type field", {
  type: optional(text, "Its type."),
  description: optional(text, "What it means."),
  constraint: optional(text, "Its rule, in words."),
  strategy: optional(text, "How to choose a value, in words."),
});

const domainType = record("domain type", {
  description: required(text, "What it means."),
  format: required(text, "How it is written."),
  validation: optional(regex, "What a value must match."),
  pool: optional(text, "The pool that the fuzzer draws valid values from."),
  fields: optional(mapOf(typeField), "For a structure: its fields."),
});

const valuePool = withRules(
  record("value pool", {
    description: required(text, "What the values are."),
    type: required(text, "Their type."),
    values: optional(texts, "The values. They are converted by the input's type."),
    groups: optional(mapOf(texts), "More values, in named groups."),
  }),
  ({ values = [], groups = {} }, complain) => {
    if (values.length + Object.keys(groups).length === 0) complain(undefined, "a value pool needs values or groups");
  },
);

export const domainFile = record("domain", {
  concepts: optional(mapOf(concept), "Ideas of the domain, for docs and assistants."),
  types: optional(mapOf(domainType), "What custom input types mean."),
  valuePools: optional(mapOf(valuePool), "Named sets of values for `poolRef`."),
});

export const layerFile = record("layer", {
  name: required(text, "What `--layer` and recipes call it."),
  description: optional(text, "What it varies."),
  selectionHint: optional(text, "Tells `aat prompt` when to choose it."),
  inputs: optional(mapOf(defaultValue), "A default for each `input` or `node.input`."),
});

const match = withRules(
  record("visualizer match", {
    node: optional(text, "The step's node."),
    bodyContains: optional(text, "A top-level key of the response."),
    bodyPath: optional(text, "A GJSON path that is not null in the response."),
  }),
  (value, complain) =>
    Object.keys(value).length === 0 && complain(undefined, "match needs node, bodyContains or bodyPath"),
);

const visualizer = record("visualizer", {
  id: required(text, "Unique in the list."),
  name: optional(text, "Its tab's title. Default: the id."),
  file: required(text, "An HTML file in the same folder."),
  match: optional(match, "The steps to show it for. All that is given must hold."),
});

export const visualizersFile = record("visualizers", {
  visualizers: optional(listOf(visualizer), "Pages that draw a response in `aat web`."),
});

export type Domain = Infer<typeof domainFile>;
export type Layer = Infer<typeof layerFile>;
export type Visualizer = Infer<typeof visualizer>;
