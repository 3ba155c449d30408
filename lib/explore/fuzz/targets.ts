/** Which steps of a plan are fuzzed, and with which cases: the plan's `fuzz:` blocks under the command line's flags. */
import type { Operation } from "../../contract/openapi/mod.ts";
import { Problem, problem } from "../../core/diagnostic.ts";
import { readSource } from "../../core/files.ts";
import type { Random } from "../../core/random.ts";
import { spanOf } from "../../core/shape/mod.ts";
import { suggestion } from "../../core/suggest.ts";
import type { Target } from "../../environment/target.ts";
import type { Plan, PlannedStep } from "../../suites/graph/engine.ts";
import { type FuzzBlock, type FuzzSettings, namesOf, type PlanEntry } from "../../suites/graph/project/mod.ts";
import type { Workspace } from "../../suites/graph/mod.ts";
import { fromPinned, type FuzzCase } from "./case.ts";
import { allCases, chooseCases, type Subject } from "./cases.ts";
import { subjectOf } from "./fields.ts";
import { markedRequest } from "./survey.ts";

export interface FuzzTarget {
  step: PlannedStep;
  block: FuzzBlock;
  /** The command line named it. */
  isNamed: boolean;
  /** Absent when the block only pins cases. */
  subject?: Subject;
  operation?: Operation;
}

/** What keeps a step from being fuzzed, if anything does. */
function obstacleOf({ node, action, each, expectFailure, rawBody }: PlannedStep, target: Target): string | undefined {
  if (action.kind !== "call" && action.kind !== "connect") return "sends no request of its own";
  if (each !== undefined) return "has each";
  return expectFailure || rawBody || target.route(node.name).expectFailure ? "has expectFailure or rawBody" : undefined;
}

/** An inline request is matched to an operation by its method and path. */
function operationOf(
  { project, target, contracts }: Workspace,
  plan: Plan,
  { node }: PlannedStep,
): Promise<Operation | undefined> {
  const request = node.isInline ? markedRequest({ project, target, plan }, node, node.inputs) : undefined;
  return request ? contracts.matchingOperation(request) : contracts.operation(node);
}

function candidates({ block, subject }: FuzzTarget, now: string): FuzzCase[] {
  const wantsPairs = block.pairs || block.only?.some((id) => id.startsWith("pairs."));
  return subject ? allCases(subject, now, wantsPairs ?? false) : [];
}

/** Pinned cases come first, and stand in for generated ones of the same id. */
export function casesOf(target: FuzzTarget, now: string, random: () => Random): FuzzCase[] {
  const { block, isNamed } = target;
  const pinned = (block.pinned ?? []).map(fromPinned).filter(({ id }) =>
    !isNamed || !block.only || block.only.includes(id)
  );
  return [
    ...pinned,
    ...chooseCases(candidates(target, now).filter(({ id }) => !pinned.some((one) => one.id === id)), block, random),
  ];
}

function caseIds(target: FuzzTarget): string[] {
  return [...target.block.pinned ?? [], ...candidates(target, new Date().toISOString())].map(({ id }) => id);
}

export async function fuzzTargets(workspace: Workspace, plan: Plan, settings: FuzzSettings): Promise<FuzzTarget[]> {
  const { project, target, contracts } = workspace;
  const { steps: names = [], ignoreBlocks, scope, fail, mode, inputs, cases, only, pairs } = settings;
  const given = (flags: FuzzBlock): FuzzBlock =>
    Object.fromEntries(Object.entries(flags).filter(([, value]) => value !== undefined));
  const targets: FuzzTarget[] = [];
  for (const step of plan.steps) {
    const obstacle = obstacleOf(step, target);
    if (obstacle && names.includes(step.id) && step.id !== step.node.name) {
      throw problem("not-fuzzable", `step "${step.id}" ${obstacle}, so it cannot be fuzzed`, {
        span: spanOf(step),
      });
    }
    const isNamed = names.includes(step.id) || (names.includes(step.node.name) && !step.mutation);
    const own = ignoreBlocks ? undefined : step.fuzz;
    if (obstacle || (!isNamed && !own)) continue;
    const block = { ...own, ...given({ scope, fail }), ...isNamed && given({ mode, inputs, cases, only, pairs }) };
    const generates = isNamed || !block.pinned ||
      [block.mode, block.inputs, block.cases, block.only, block.pairs].some((key) => key !== undefined);
    const operation = contracts.mode === "off" ? undefined : await operationOf(workspace, plan, step);
    const made = {
      step,
      block,
      isNamed,
      operation,
      subject: generates ? subjectOf({ project, target, plan }, step, block, operation) : undefined,
    };
    const stray = isNamed && only ? undefined : block.only?.find((id) => !caseIds(made).includes(id));
    if (stray) {
      throw problem("unknown-case", `no fuzz case "${stray}"${suggestion(stray, caseIds(made), "cases")}`, {
        span: spanOf(own, "only"),
      });
    }
    targets.push(made);
  }
  return targets;
}

/** What the flags could name in one plan. */
export interface Known {
  steps: string[];
  inputs: string[];
  only: string[];
}

export function knownIn({ target }: Workspace, { steps }: Plan, targets: readonly FuzzTarget[]): Known {
  const named = targets.filter(({ isNamed }) => isNamed);
  return {
    steps: steps.filter((step) => !obstacleOf(step, target)).flatMap(({ id, node }) =>
      node.isInline ? id : [id, node.name]
    ),
    inputs: named.flatMap(({ step }) => namesOf(step.node.inputs)),
    only: named.flatMap(caseIds),
  };
}

const FLAGS = { steps: ["--fuzz", "step or node"], inputs: ["--fuzz-input", "input"], only: ["--fuzz-case", "case"] };

/** A name that matches nothing is an error: the run would otherwise pass without having fuzzed. */
export function requireMatches(settings: FuzzSettings, known: readonly Known[]): void {
  for (const key of ["steps", "inputs", "only"] as const) {
    const names = new Set(known.flatMap((one) => one[key]));
    const stray = settings[key]?.find((name) => !names.has(name));
    const [flag, noun] = FLAGS[key];
    if (stray === undefined) continue;
    throw problem("unknown-fuzz-name", `${flag}: no ${noun} "${stray}" to fuzz${suggestion(stray, names, "valid")}`, {
      kind: "usage",
    });
  }
}

/** Checks the flags against all the plans of a batch, after which each plan need not match them. */
export async function matchAcross(workspace: Workspace, entries: readonly PlanEntry[]): Promise<void> {
  const settings = workspace.settings.fuzz as FuzzSettings;
  const known = [] as Known[];
  for (const { name, path } of entries) {
    try {
      const plan = workspace.planFrom(name, readSource(path));
      known.push(knownIn(workspace, plan, await fuzzTargets(workspace, plan, settings)));
    } catch (thrown) {
      // The plan's own job reports this.
      if (!(thrown instanceof Problem)) throw thrown;
    }
  }
  requireMatches(settings, known);
  settings.matchedElsewhere = true;
}
