/** Runs a plan: its steps, its verification, any fuzzing, and then its cleanup, whatever happened. */
import { type RunDescription, type Verdict } from "../../../run/outcome.ts";
import type { StepRecord } from "../../../run/record.ts";
import type { RunReport } from "../../../run/run.ts";
import { instantiatedFile, type PlannedStep } from "../compose/plan.ts";
import { registerAuth, registerNamed } from "../../../environment/credentials.ts";
import { Cleaner } from "./cleanup/cleaner.ts";
import type { Flow } from "./flow.ts";
import { runStep } from "./step.ts";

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

export function failureOf({ stepId, node, error, errorCode, failure, knownIssue }: StepRecord): Verdict {
  const expiry = knownIssue?.expired ? ` (knownIssue expired ${knownIssue.until})` : "";
  const label = `step "${stepId}"${stepId === node || failure?.startsWith("failed mechanical") ? "" : ` (${node})`}`;
  return error
    ? { outcome: "error", error: `${label}: ${error}${expiry}`, errorCode }
    : { outcome: "failed", error: `${label} ${failure}${expiry}` };
}

async function runSteps(flow: Flow, stopAfter: string | undefined, fuzzer: Fuzzer | undefined): Promise<Verdict> {
  const { plan: { steps, verification }, run } = flow;
  const all = [...steps, ...verification];
  let failed: { verdict: Verdict; mutations: Set<string> } | undefined;
  for (const [index, planned] of all.entries()) {
    // Mutations are independent, so after one fails the others still run, and one run shows them all.
    if (run.signal.aborted || (failed && !planned.mutation)) break;
    if (failed?.mutations.has(planned.mutation!)) continue;
    flow.detour = planned.mutation;
    const record = await runStep(flow, planned, index < steps.length ? "main" : "verification");
    if (record.passed) {
      if (planned.id === stopAfter && !failed) return { outcome: "stopped", stoppedAt: stopAfter };
      if (fuzzer) await fuzzer.afterStep(planned, record);
    } else if (!record.knownIssue?.applied) {
      failed ??= { verdict: failureOf(record), mutations: new Set() };
      if (!planned.mutation || record.error) break;
      failed.mutations.add(planned.mutation);
    } else if (
      planned.id === stopAfter || (!record.outputs && !record.expectFailure?.passed && planned.mutation !== planned.id)
    ) {
      if (index < all.length - 1 && !failed) return { outcome: "passed", endedEarly: true };
    }
  }
  return failed?.verdict ?? { outcome: "passed" };
}

export function registerSecrets({ run, plan, target }: Flow): void {
  target.registerSecrets(run.secrets);
  registerAuth(run.secrets, plan.loaded.auth);
  registerNamed(run.secrets, plan.loaded.headers);
}

/** A plan that has no cleanup keeps no journal, and does not even load the code. */
async function deferCleanup(flow: Flow, cleaner: Cleaner, invocation: object | undefined): Promise<void> {
  const { run: { journals }, project: { graph }, plan: { loaded, steps, verification } } = flow;
  const isOwed = ({ node }: PlannedStep) => graph.nodes[node].cleanup;
  if (journals && invocation && (loaded.execution.cleanup?.length || steps.some(isOwed) || verification.some(isOwed))) {
    (await import("./cleanup/keeper.ts")).keepJournal(flow, journals, invocation);
  }
  flow.run.defer(({ outcome, endedEarly }) => {
    flow.endedShort = outcome !== "passed" || endedEarly === true;
    if (outcome !== "stopped") return cleaner.run(outcome);
  });
}

/** Runs a plan inside a run that is under way, as the setup of another test. Its cleanup comes when that run ends. */
export async function executeWithin(flow: Flow, invocation?: object): Promise<Verdict> {
  registerSecrets(flow);
  await deferCleanup(flow, new Cleaner(flow), invocation);
  return runSteps(flow, undefined, undefined);
}

export function executePlan(flow: Flow, options: ExecuteOptions = {}): Promise<RunReport> {
  const { run, plan, target, project, contracts } = flow;
  const { attempt, totalAttempts, invocation } = options;
  const cleaner = new Cleaner(flow);
  const fuzzer = options.fuzzer?.(flow, cleaner);
  registerSecrets(flow);
  const description: RunDescription = {
    language: "aat",
    planName: plan.name,
    file: plan.file,
    plannedSteps: plan.steps.length + plan.verification.length,
    environment: target.environment.name,
    graphVersion: project.graph.version,
    layers: plan.layers.length > 0 ? plan.layers : undefined,
    oasValidation: contracts.mode,
    attempt,
    totalAttempts,
    invocation,
    plan: plan.loaded,
    instantiatedPlan: instantiatedFile(plan),
  };
  return run.perform(description, async () => {
    await deferCleanup(flow, cleaner, invocation);
    const verdict = await runSteps(flow, options.stopAfter, fuzzer);
    return fuzzer && verdict.outcome !== "stopped" ? await fuzzer.finish(verdict) : verdict;
  });
}
