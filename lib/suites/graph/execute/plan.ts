/** Runs a plan: its steps, its verification, any fuzzing, and then its cleanup, whatever happened. */
import { counted, listedUpTo } from "../../../core/text.ts";
import type { RunDescription, Verdict } from "../../../run/outcome.ts";
import type { StepRecord } from "../../../run/record.ts";
import type { RunReport } from "../../../run/run.ts";
import { Step } from "../../../run/step.ts";
import { allSteps, archivedFile, instantiatedFile, type PlannedStep, withUsedPlans } from "../compose/plan.ts";
import { Cleaner } from "./cleaner.ts";
import type { Flow } from "./flow.ts";
import { planOutputs } from "./kinds.ts";
import { beginCleanup } from "./owed.ts";
import { registerSecrets } from "./secrets.ts";
import { runSteps } from "./step.ts";

/** Sends the cases of a plan's fuzzed steps. */
export interface Fuzzer {
  /** Called when a step of the plan has passed. */
  afterStep(step: PlannedStep, record: StepRecord): Promise<void>;
  /** Called after the plan's own steps. Gives the run's verdict, with the findings. */
  finish(verdict: Verdict): Promise<Verdict>;
}

export interface ExecuteOptions extends Pick<RunDescription, "attempt" | "totalAttempts" | "invocation"> {
  /** Stops once this step has passed, with no verification and no cleanup. */
  stopAfter?: string;
  /** Gets the cleaner, to remove what each case leaves as it goes. */
  fuzzer?(flow: Flow, cleaner: Cleaner): Fuzzer;
}

function deferCleanup(flow: Flow, cleaner: Cleaner, invocation: object | undefined): void {
  const finish = beginCleanup(flow, cleaner, invocation);
  if (finish) flow.run.defer(finish);
}

/** The verdict of a plan that passed, with its declared outputs. One that has a todo, or skipped every step, has not. */
function withOutputs(flow: Flow, verdict: Verdict): Verdict {
  const { run, plan } = flow;
  const unfinished = withUsedPlans(plan).flatMap(allSteps).filter(({ todo }) => todo?.length);
  if (verdict.outcome === "passed" && unfinished.length > 0) {
    const ids = listedUpTo(unfinished.map(({ id }) => id), 5);
    const error = `${counted(unfinished.length, "step has", "steps have")} a todo, so the test is not whole: ${ids}`;
    return { outcome: "failed", error, errorCode: "todo" };
  }
  if (verdict.outcome !== "passed" || verdict.endedEarly) return verdict;
  if (!flow.shared.hasRun && !run.signal.aborted) {
    const [first] = flow.state.steps.values();
    return { outcome: "skipped", skipReason: flow.skipped || first.skipped || "no step had anything to do" };
  }
  if (!plan.loaded.outputs) return verdict;
  const unrecorded = new Step(run, { stepId: "outputs", node: plan.name, kind: "workflow", phase: "main" }, undefined);
  return { ...verdict, outputs: planOutputs(flow, unrecorded) };
}

/** Runs a plan inside a run that is under way, as the setup of another test. Its cleanup comes when that run ends. */
export async function executeWithin(flow: Flow, invocation?: object): Promise<Verdict> {
  registerSecrets(flow.run.secrets, flow.target, flow.plan);
  deferCleanup(flow, new Cleaner(flow), invocation);
  return withOutputs(flow, await runSteps(flow));
}

/**
 * A run in which `work` sends the steps itself. None of the plan's is run: they only tell the journal which cleanup may
 * come to be owed. That cleanup follows the work, whatever happened.
 */
export function driveSteps(flow: Flow, invocation: object, work: () => Promise<void>): Promise<RunReport> {
  const { run, plan, target } = flow;
  registerSecrets(run.secrets, target, plan);
  return run.perform({ language: "aat", planName: plan.name, invocation }, async () => {
    deferCleanup(flow, new Cleaner(flow), invocation);
    await work();
    return { outcome: "passed" };
  });
}

export function executePlan(flow: Flow, options: ExecuteOptions = {}): Promise<RunReport> {
  const { run, plan, target, project, contracts } = flow;
  const { attempt, totalAttempts, invocation, stopAfter } = options;
  const cleaner = new Cleaner(flow);
  const fuzzer = options.fuzzer?.(flow, cleaner);
  registerSecrets(run.secrets, target, plan);
  run.redactor.learn(plan.row?.value);
  const description: RunDescription = {
    language: "aat",
    planName: plan.name,
    row: plan.row?.name,
    file: plan.file,
    plannedSteps: allSteps(plan).length,
    environment: target.environment.name || undefined,
    graphVersion: project.graph.version || undefined,
    layers: plan.layers.length > 0 ? plan.layers : undefined,
    oasValidation: contracts.mode,
    attempt,
    totalAttempts,
    invocation,
    plan: archivedFile(plan),
    instantiatedPlan: instantiatedFile(plan),
  };
  return run.perform(description, async () => {
    deferCleanup(flow, cleaner, invocation);
    const verdict = await runSteps(flow, { stopAfter, afterStep: fuzzer?.afterStep.bind(fuzzer) });
    return withOutputs(flow, fuzzer && verdict.outcome !== "stopped" ? await fuzzer.finish(verdict) : verdict);
  });
}
