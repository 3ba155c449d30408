/** What the names in a step's expressions stand for. */
import { own } from "../../../core/json.ts";
import type { Read } from "../../../expr/reads.ts";
import type { PlanFile } from "../format/plan.ts";
import type { Reading, Site } from "./expressions.ts";

/** What a response gives. They are there only once it has come. */
export const RESPONSE_NAMES = ["status", "headers", "cookies", "jar", "elapsed", "body", "text", "bytes", "outputs"];

/** What a `receive` step has read. In any other step they are free to be the ids of steps. */
export const MESSAGE_NAMES = ["message", "messages", "closed"];

export const PLAN_NAMES = ["inputs", "steps", "vars", "row", "item", "params", "env", "environment"];

export function isBuiltInName(name: string): boolean {
  return RESPONSE_NAMES.includes(name) || PLAN_NAMES.includes(name);
}

/** What decides whether a name is a step's. */
export interface Naming {
  hasStep(id: string): boolean;
  /** Those of `vars`, `row`, `item` and `params` that the plan or the step declares. */
  declares(name: string): boolean;
}

/** `{{item.id}}` reads a step called `item`, unless the step that says it has items of its own. */
export function shortFormReadsStep(name: string, naming: Naming): boolean {
  return !isBuiltInName(name) || (naming.hasStep(name) && !naming.declares(name));
}

/** The step and the output that a read names, if it names a step. `inputs` and `outputs` are the reading step's. */
export function stepReadBy(
  read: Read,
  site: Site,
  naming: Naming,
  own: { inputs: readonly string[]; outputs: readonly string[] },
): { step: string; output?: string } | undefined {
  const { name, field, subfield, form, inPlaceholder } = read;
  if (form === "input") return undefined;
  if (form === "output") return shortFormReadsStep(name, naming) ? { step: name, output: field } : undefined;
  if (inPlaceholder ? own.inputs.includes(name) : readsData(name, site, own.outputs)) return undefined;
  if (site.hasMessages && MESSAGE_NAMES.includes(name)) return undefined;
  if (name === "steps") return field === undefined ? undefined : { step: field, output: subfield };
  return !isBuiltInName(name) && naming.hasStep(name) ? { step: name, output: field } : undefined;
}

/** Whether a bare name, outside any placeholder, is a field of the data that the site is evaluated over. */
export function readsData(name: string, site: Site, outputs: readonly string[]): boolean {
  return site.readsOutputsByName ? outputs.includes(name) : site.syntax === "predicate";
}

export function namingOf(
  plan: Pick<PlanFile, "vars" | "params">,
  hasRow: boolean,
  step: Reading,
  ids: { has(id: string): boolean },
): Naming {
  const declared: Record<string, unknown> = { vars: plan.vars, params: plan.params, row: hasRow, item: step.each };
  return { hasStep: (id) => ids.has(id), declares: (name) => Boolean(own(declared, name)) };
}
