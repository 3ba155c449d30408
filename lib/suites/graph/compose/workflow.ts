/** A plan while it is being composed from workflow files, and the reading of those files. */
import { type Diagnostic, problem, type Span } from "../../../core/diagnostic.ts";
import { readSource } from "../../../core/files.ts";
import { dirname, resolve } from "../../../core/path.ts";
import { decode, type Dictionary, dictionary, spanOf } from "../../../core/shape/mod.ts";
import { suggestion } from "../../../core/suggest.ts";
import type { Workflow } from "../format/graph.ts";
import { type CleanupStep, type PlanFile, planFile } from "../format/plan.ts";
import type { StepFile, VerificationStep } from "../format/step.ts";
import type { ValueSource } from "../format/value.ts";
import { type Graph, namesOf, workflowNamed } from "../project/graph.ts";
import { idOf } from "./plan.ts";

export interface DraftStep extends StepFile {
  id: string;
  values: Dictionary<ValueSource>;
}

export interface Draft {
  steps: DraftStep[];
  verification: (VerificationStep & Pick<DraftStep, "values">)[];
  cleanup: CleanupStep[];
  /** The addon that each step id came from, counted from 0. The base and its slots have none. */
  groups: Map<string, number>;
}

const KINDS: Record<string, string> = { "": "a base workflow", slot: "a slot option", addon: "an addon" };

/** `span` is where the workflow was asked for. */
export function findWorkflow(
  graph: Graph,
  name: string,
  kind: "" | "slot" | "addon",
  span: Span | undefined,
): Workflow {
  const kindOf = ({ kind = "" }: Workflow): string => (kind === "slot" || kind === "addon" ? kind : "");
  const workflow = workflowNamed(graph, name);
  if (workflow && kindOf(workflow) === kind) return workflow;
  const noun = kind === "slot" ? "slot option" : kind || "workflow";
  const hint = suggestion(name, namesOf(graph.workflows.filter((one) => kindOf(one) === kind)), `${noun}s`);
  const message = workflow
    ? `"${name}" is ${KINDS[kindOf(workflow)]}, not ${KINDS[kind]}`
    : `${noun} "${name}" not found${hint}`;
  throw problem("unknown-workflow", message, { span });
}

export function workflowPath(graph: Graph, workflow: Workflow): string {
  if (workflow.template) return resolve(dirname(graph.path), workflow.template);
  throw problem("no-template", `workflow "${workflow.name}" has no template`, { span: spanOf(workflow, "name") });
}

const files = new WeakMap<Workflow, PlanFile>();

/** The file is shared by every recipe that uses it, so it must not be changed. */
export function readWorkflow(graph: Graph, workflow: Workflow, warnings: Diagnostic[] = []): PlanFile {
  let file = files.get(workflow);
  if (!file) {
    file = decode(planFile, readSource(workflowPath(graph, workflow), spanOf(workflow, "template")), warnings);
    files.set(workflow, file);
  }
  return file;
}

/** A copy of a file's parts that composition may change. */
export function draftOf({ execution: { steps = [], verification = [], cleanup = [] } }: PlanFile): Draft {
  return {
    steps: steps.map((step, index) => ({ ...step, id: idOf(step, index), values: dictionary(step.values) })),
    verification: verification.map((step) => ({ ...step, values: dictionary(step.values) })),
    cleanup: [...cleanup],
    groups: new Map(),
  };
}

/** Takes in a part's checks, which replace earlier checks of the same node, and its cleanup, which does not. */
export function mergeEndings(draft: Draft, part: Draft): void {
  const checked = new Set(part.verification.map(({ node }) => node));
  checked.delete(undefined);
  draft.verification = [...draft.verification.filter(({ node }) => !checked.has(node)), ...part.verification];
  draft.cleanup.push(...part.cleanup.filter(({ node }) => !draft.cleanup.some((earlier) => earlier.node === node)));
}

/** Makes the steps of a part that depend on none of its others depend on `ids`. */
export function attachRoots(part: readonly DraftStep[], ids: readonly string[]): void {
  const isInside = (name: string): boolean => part.some((step) => step.id === name || step.node === name);
  for (const step of part) {
    if (!step.dependsOn?.some(isInside)) step.dependsOn = [...new Set([...step.dependsOn ?? [], ...ids])];
  }
}
