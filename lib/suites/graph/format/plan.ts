/** Plans, which spell out their steps, and recipes, which name a workflow. Workflow files are plans too. */
import { error } from "../../../core/diagnostic.ts";
import type { Json } from "../../../core/json.ts";
import { anything, either, type Infer, keySpanOf, listOf, mapOf, oneOf, oneOrMore } from "../../../core/shape/mod.ts";
import { optional, record, refine, required, type Shape, text, texts } from "../../../core/shape/mod.ts";
import { auth } from "../../../environment/format.ts";
import { assertion } from "./assertion.ts";
import { expression, valueWithPlaceholders } from "./checked.ts";
import { knownIssue } from "./controls.ts";
import { identity } from "./identity.ts";
import { step, verificationStep } from "./step.ts";
import { literalValue, selectionOverride } from "./value.ts";

const metadata = record("metadata", {
  created: optional(text, "When it was written."),
  notes: optional(text, "Free text."),
  prompt: optional(text, "The request that it was drafted from."),
  graphVersion: optional(text, "The graph version that it was written for. Another major version is refused."),
});

const constraint = record("intent constraint", {
  type: optional(text, "Its kind."),
  name: optional(text, "Its name."),
  description: optional(text, "The constraint in words."),
  applies_to: optional(texts, "Steps, or `step.input`."),
});

const intent = record("intent", {
  goal: optional(text, "The id of the `isGoal` step."),
  description: optional(text, "What the plan tests."),
  constraints: optional(
    record("intent constraints", {
      hard: optional(listOf(constraint), "What must hold."),
      soft: optional(listOf(constraint), "What should hold."),
      free: optional(texts, "What may vary."),
    }),
    "Notes on the chosen values. Runs ignore them.",
  ),
});

const cleanupStep = record("cleanup step", {
  node: required(text, "The node to run. Its inputs are matched to earlier outputs by name."),
  runOn: optional(oneOf(["always", "success", "failure"]), "Default: `always`."),
});

const execution = record("execution", {
  steps: optional(listOf(step), "Of the steps that are ready, the one written first runs next."),
  verification: optional(listOf(verificationStep), "Checks that run once every step has passed."),
  cleanup: optional(listOf(cleanupStep), "Cleanup beyond what the graph pairs."),
});

/** What chooses and multiplies a test, whether it is a plan or a recipe. */
const TEST_FIELDS = {
  tags: optional(oneOrMore(text), "Labels for `--tag` and `--exclude-tag`."),
  each: optional(
    either<string | Json[]>({ scalar: text, list: listOf(anything) }),
    "Makes one run for each `row` of a list, or of a CSV, JSON or YAML file.",
  ),
  when: optional(expression, "Skips every step if this is false."),
  as: optional(identity, "Who sends the steps that do not say."),
  vars: optional(mapOf(valueWithPlaceholders), "Values for several steps to share. Each is evaluated once a run."),
};

export const TEST_KEYS = Object.keys(TEST_FIELDS) as (keyof typeof TEST_FIELDS)[];

const planRecord = record("plan", {
  steps: optional(listOf(step), "Short for `execution.steps`."),
  ...TEST_FIELDS,
  params: optional(
    mapOf(valueWithPlaceholders),
    "What a `use` step may set, with defaults. One left empty must be set.",
  ),
  outputs: optional(mapOf(expression), "What a `use` step gets, each from an expression."),
  metadata: optional(metadata, "Where the plan came from."),
  graph: optional(text, "The graph that it was written for, as a note."),
  auth: optional(auth, "Replaces the environment's."),
  headers: optional(mapOf(text), "Sent with every request."),
  intent: optional(intent, "What the plan is for."),
  knownIssue: optional(knownIssue, "Covers every step that declares none."),
  execution: optional(execution, "What to run."),
});

export type PlanFile = Omit<Infer<typeof planRecord>, "steps"> & { execution: Infer<typeof execution> };

export const planFile: Shape<PlanFile> = refine(planRecord, ({ steps, ...plan }, node, problems) => {
  if (steps && plan.execution?.steps) {
    problems.push(error("invalid-value", "a plan takes steps or execution.steps, not both", keySpanOf(plan, "steps")));
  } else if (!steps && !plan.execution) {
    problems.push(error("missing-key", 'plan is missing the required key "steps" or "execution"', node));
  }
  return { ...plan, execution: { ...plan.execution, ...steps && { steps } } };
});

export const recipeFile = record("recipe", {
  kind: required(oneOf(["recipe"]), "Marks the file as a recipe."),
  metadata: optional(metadata, "Where the recipe came from."),
  ...TEST_FIELDS,
  selection: required(
    record("recipe selection", {
      workflow: required(text, "The base workflow."),
      description: optional(text, "What the recipe tests."),
      layers: optional(texts, "Layers to apply before those of the command line."),
      choices: optional(mapOf(text), "An option for each slot."),
      addons: optional(texts, "Addons to splice in."),
    }, { refused: { repetitions: "write the repeated steps in a workflow or a full plan" } }),
    "What to compose.",
  ),
  overrides: optional(
    record("recipe overrides", {
      values: optional(mapOf(literalValue), "A value for each `step.input`."),
      selections: optional(mapOf(selectionOverride), "Changes to `step.selection` or `step.input`."),
      assertions: optional(mapOf(listOf(assertion)), "More assertions for each step."),
    }, { retired: { descriptions: "delete it" } }),
    "What to change in the composed plan.",
  ),
});

export type RecipeFile = Infer<typeof recipeFile>;
export type CleanupStep = Infer<typeof cleanupStep>;
