/** Checks that every name in a plan's expressions stands for something, before anything is sent. */
import type { Span } from "../../../core/diagnostic.ts";
import { oncePer } from "../../../core/memo.ts";
import { originOf, spanOf } from "../../../core/shape/mod.ts";
import { suggestion } from "../../../core/suggest.ts";
import { spanWithin } from "../../../expr/mistake.ts";
import { type Read, readsOf } from "../../../expr/reads.ts";
import { mapTexts, type Site, sitesOf, treeOf } from "../compose/expressions.ts";
import { isBuiltInName, type Naming, namingOf, PLAN_NAMES, readsData, RESPONSE_NAMES } from "../compose/names.ts";
import { MESSAGE_NAMES, stepReadBy } from "../compose/names.ts";
import { allSteps, type Plan, type PlannedStep } from "../compose/plan.ts";
import { readingOf } from "../compose/references.ts";
import type { PlanFile } from "../format/plan.ts";
import type { ProblemList } from "../format/problems.ts";
import { namesOf } from "../project/graph.ts";

/** Where an expression stands: what it may read there. */
interface Setting {
  naming: Naming;
  inputs: string[];
  outputs: string[];
  /** The step's outputs are not all declared, since a script may add to them. */
  hasOtherOutputs?: boolean;
  /** For a step that uses a stream, and so has no response. */
  via?: string;
  /** The step reads its stream to the end. */
  readsEnd?: boolean;
  /** For what belongs to the plan rather than to a step: its key, as messages call it. */
  planKey?: "vars" | "params" | "when";
}

const MISSING: Record<string, string> = {
  row: "the plan has no data rows; give it each, or pass --data",
  item: "the step has no each",
  params: "the plan declares no params",
};

/** What `message` and `closed` hold. */
const STREAM_FIELDS: Record<string, string[] | undefined> = {
  message: ["type", "id", "text", "data", "base64"],
  closed: ["code", "reason", "trailers"],
};

function messageFault({ name, field }: Read, site: Site, setting: Setting): string | undefined {
  if (!site.hasMessages) return `"${name}" has no value here: only a receive step's until, check and save have it`;
  if (name === "closed" && !setting.readsEnd) return `"closed" has no value: it needs receive: { end: true }`;
  const fields = STREAM_FIELDS[name];
  if (!fields || field === undefined || fields.includes(field)) return undefined;
  const hint = name === "message" ? `; a field of its JSON is message.data.${field}` : "";
  return `${name} has no "${field}", only ${fields.join(", ")}${hint}`;
}

class NameChecker {
  #ids: Set<string>;

  constructor(readonly plan: Plan, readonly hasRow: boolean, readonly found: ProblemList) {
    this.#ids = new Set(plan.steps.map(({ id }) => id));
  }

  step(step: PlannedStep): void {
    const { node } = step;
    const setting = {
      naming: namingOf(this.plan.loaded, this.hasRow, step, this.#ids),
      inputs: namesOf(node.inputs),
      outputs: namesOf(node.outputs),
      hasOtherOutputs: node.template.response?.transform !== undefined,
      via: step.via,
      readsEnd: step.receive?.end,
    };
    for (const site of sitesOfStep(step)) this.#site(site, setting);
  }

  planLevel(): void {
    const { loaded } = this.plan;
    const base = { naming: namingOf(loaded, this.hasRow, {}, this.#ids), inputs: [], outputs: [] };
    for (const { key, site } of planSitesOf(loaded)) {
      this.#site(site, { ...base, planKey: key === "outputs" ? undefined : key });
    }
  }

  #site(site: Site, setting: Setting): void {
    for (const read of readsOf(treeOf(site))) {
      const fault = this.#fault(read, site, setting);
      if (fault) this.found.error("unknown-name", fault, spanWithin(site.span(), site.text, read));
    }
  }

  #fault(read: Read, site: Site, setting: Setting): string | undefined {
    const { name, inPlaceholder, form } = read;
    const named = stepReadBy(read, site, setting.naming, setting);
    if (named && setting.planKey) return `the plan's ${setting.planKey} cannot read the step "${named.step}"`;
    // The references of steps are checked with the rest of the data flow.
    if (named) return undefined;
    if (inPlaceholder && form !== "output" && setting.inputs.includes(name)) return undefined;
    if (!inPlaceholder && readsData(name, site, setting.outputs)) return undefined;
    if (MESSAGE_NAMES.includes(name) && !setting.hasOtherOutputs) return messageFault(read, site, setting);
    if (isBuiltInName(name)) return this.#builtInFault(read, site, setting);
    if (site.readsOutputsByName && !inPlaceholder && setting.hasOtherOutputs) return undefined;
    const own = inPlaceholder ? setting.inputs : site.readsOutputsByName ? setting.outputs : [];
    const elsewhere = {
      outputs: setting.outputs,
      inputs: setting.inputs,
      vars: Object.keys(this.plan.loaded.vars ?? {}),
    };
    const [holder] = Object.entries(elsewhere).find(([, names]) => names.includes(name)) ?? [];
    const afterwards = site.hasMessages ? MESSAGE_NAMES : RESPONSE_NAMES;
    const known = [...own, ...site.time === "after" ? afterwards : [], ...PLAN_NAMES, ...this.#ids];
    const hint = holder ? ` (did you mean "${holder}.${name}"?)` : suggestion(name, known, "names");
    return `unknown name "${name}"${hint}`;
  }

  #builtInFault({ name, field, isTested }: Read, site: Site, setting: Setting): string | undefined {
    const { params = {} } = this.plan.loaded;
    if (RESPONSE_NAMES.includes(name) && site.time === "before") {
      const orStep = this.#ids.has(name) ? `; the step is steps.${name}` : "; save it in an earlier step";
      return `"${name}" is the response's, and there is none yet${orStep}`;
    }
    if (RESPONSE_NAMES.includes(name) && name !== "outputs" && setting.via !== undefined) {
      const instead = site.hasMessages ? "read message.data or message.text" : "read what comes in a receive step";
      return `"${name}" is a response's, and this step has none; ${instead}, or check it in step "${setting.via}"`;
    }
    if (name in MISSING && !setting.naming.declares(name)) {
      return `"${name}" has no value: ${MISSING[name]}${this.#ids.has(name) ? ` (the step is steps.${name})` : ""}`;
    }
    const fields = new Map([
      ["params", Object.keys(params)],
      ["inputs", setting.inputs],
      ["outputs", setting.hasOtherOutputs ? undefined : setting.outputs],
    ]).get(name);
    if (!fields || field === undefined || fields.includes(field)) return undefined;
    return `${name} has no "${field}"${isTested ? ", ever" : ""}${suggestion(field, fields, name)}`;
  }
}

/** The expressions that belong to a plan rather than to one of its steps. */
export function planSitesOf(loaded: PlanFile): { key: "vars" | "params" | "when" | "outputs"; site: Site }[] {
  const found: ReturnType<typeof planSitesOf> = [];
  for (const key of ["vars", "params"] as const) {
    mapTexts(loaded[key] ?? null, () => originOf(loaded[key]), "before", (site) => {
      found.push({ key, site });
      return site.text;
    });
  }
  const expression = (text: string, span: Site["span"]): Site => ({ text, syntax: "expression", time: "before", span });
  if (loaded.when) found.push({ key: "when", site: expression(loaded.when, () => spanOf(loaded, "when")) });
  for (const [name, text] of Object.entries(loaded.outputs ?? {})) {
    found.push({ key: "outputs", site: expression(text, () => spanOf(loaded.outputs, name)) });
  }
  return found;
}

/** For a step of a plan that is composed, and so changes no more. */
const sitesOfStep = oncePer((step: PlannedStep) => sitesOf(readingOf(step)));

/** Every expression of a composed plan. */
export function allSitesOf(plan: Plan): Site[] {
  return [...allSteps(plan).flatMap(sitesOfStep), ...planSitesOf(plan.loaded).map(({ site }) => site)];
}

/** Each place where a plan reads a field of `vars` or `row`. */
export function fieldReadsOf(plan: Plan, name: "vars" | "row"): { field: string; isTested?: boolean; span?: Span }[] {
  const sites = allSitesOf(plan).filter(({ text }) => text.includes(name));
  const isStep = plan.steps.some(({ id }) => id === name);
  return sites.flatMap((site) =>
    readsOf(treeOf(site)).flatMap((read) => {
      const { field, isTested, form, inPlaceholder } = read;
      const isData = !inPlaceholder && site.syntax === "predicate";
      if (read.name !== name || field === undefined || isData || (form === "output" && isStep)) return [];
      return {
        field,
        isTested: isTested && read.subfield === undefined,
        span: spanWithin(site.span(), site.text, read),
      };
    })
  );
}

export function checkNames(plan: Plan, hasRow: boolean, found: ProblemList): void {
  const checker = new NameChecker(plan, hasRow, found);
  for (const step of allSteps(plan)) checker.step(step);
  checker.planLevel();
}
