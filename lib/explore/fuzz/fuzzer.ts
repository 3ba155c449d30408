/** Fuzzes the targets of one plan, around the plan's own steps. */
import { warning } from "../../core/diagnostic.ts";
import { spanOf } from "../../core/shape/mod.ts";
import { counted } from "../../core/text.ts";
import type { Finding, Verdict } from "../../run/outcome.ts";
import type { StepRecord } from "../../run/record.ts";
import type { Cleaner, ExecuteOptions, Flow, Fuzzer, Plan, PlannedStep } from "../../suites/graph/engine.ts";
import { type FuzzSettings, isReadOnly, type Settings, SHRINK_BUDGET } from "../../suites/graph/project/mod.ts";
import type { Workspace } from "../../suites/graph/mod.ts";
import { findingFrom, groupResults, simplest } from "./findings.ts";
import { breachesOf, UNLISTED_REFUSAL } from "./judge.ts";
import { whyUntested } from "./reach.ts";
import { savePlan } from "./save.ts";
import { Setup, stepsToCopy } from "./setup.ts";
import { casesOf, type FuzzTarget, fuzzTargets, knownIn, requireMatches } from "./targets.ts";
import { type CaseResult, isFound, Trial } from "./trial.ts";

const NO_CASES = "it has no cases (an input that is wired from another step has some only if --fuzz-input names it)";

class PlanFuzzer implements Fuzzer {
  #findings: Finding[] = [];
  /** The targets whose step has passed, each with that step's record. */
  #waiting: [FuzzTarget, StepRecord][] = [];
  #passed = new Set<PlannedStep>();
  /** Why each target that was not really tested was not. */
  #untested = new Map<FuzzTarget, string>();
  #hasSent = false;
  #ids: Map<string, number>;

  constructor(
    readonly flow: Flow,
    readonly cleaner: Cleaner,
    readonly targets: readonly FuzzTarget[],
    readonly settings: Settings,
  ) {
    this.#ids = new Map([...flow.plan.steps, ...flow.plan.verification].map(({ id }) => [id, 1]));
  }

  async afterStep(step: PlannedStep, record: StepRecord): Promise<void> {
    this.#passed.add(step);
    const target = this.targets.find((one) => one.step === step);
    if (!target) return;
    if (target.block.scope !== "shared") {
      this.#waiting.push([target, record]);
      return;
    }
    if (!isReadOnly(step.node)) {
      const message =
        `step "${step.id}" changes state, and with the scope shared its cases change what later steps read`;
      this.flow.run.warn(warning("shared-fuzz-scope", message, spanOf(step)));
    }
    await this.#fuzz(target, record);
  }

  async finish(verdict: Verdict): Promise<Verdict> {
    for (const [target, record] of this.#waiting) await this.#fuzz(target, record);
    const findings = this.#findings.toSorted((a, b) => Number(b.fails) - Number(a.fails));
    const reported = { ...verdict, findings: findings.length > 0 ? findings : undefined };
    if (verdict.outcome !== "passed") return reported;

    const failing = Map.groupBy(findings.filter(({ fails }) => fails), ({ finding }) => finding);
    const counts = [...failing].map(([name, groups]) => `${groups.flatMap(({ cases }) => cases).length} ${name}`);
    const error = counts.length > 0 ? `fuzzing found ${counts.join(", ")}` : this.#whatWasNotFuzzed();
    return error ? { ...reported, outcome: "failed", error } : reported;
  }

  #whatWasNotFuzzed(): string | undefined {
    const { run } = this.flow;
    if (run.signal.aborted) return undefined;
    const messages: string[] = [];
    for (const target of this.targets) {
      const { step, isNamed } = target;
      const hasRun = this.#passed.has(step);
      const reason = hasRun ? this.#untested.get(target) : "it was skipped, or a known issue kept it from passing";
      if (reason === undefined || (reason === NO_CASES && this.#isLeftOut(target))) continue;
      const message = `step "${step.id}" was not fuzzed: ${reason}`;
      // The plan's own `when` or `knownIssue` excuses its own block, but not what the command line asked for.
      if (hasRun || isNamed) messages.push(message);
      else run.warn(warning("not-fuzzed", message, spanOf(step)));
    }
    return messages.join("; ") || undefined;
  }

  /** Whether the flags chose cases or inputs that belong to another step. */
  #isLeftOut({ isNamed }: FuzzTarget): boolean {
    const { only, inputs, matchedElsewhere = false } = this.settings.fuzz || {};
    return isNamed && (only ?? inputs) !== undefined && (this.#hasSent || matchedElsewhere);
  }

  /** After an interrupt it stops sending, but still reports what it has found. */
  async #fuzz(target: FuzzTarget, record: StepRecord): Promise<void> {
    const { flow, flow: { run, plan }, settings } = this;
    const { step, block } = target;
    const { shrink = SHRINK_BUDGET, save, saveAll } = settings.fuzz || {};
    const cases = casesOf(target, `${record.startTime.slice(0, 19)}Z`, () => run.random(step.id, "fuzz"));
    if (cases.length === 0) {
      this.#untested.set(target, NO_CASES);
      return;
    }
    this.#hasSent = true;
    const copies = block.scope === "shared" ? [] : stepsToCopy(plan.steps, step);
    const trial = new Trial(flow, target, new Setup(flow, this.cleaner, copies, this.#ids), breachesOf(record));
    const unlessInterrupted = (thrown: unknown): undefined => {
      if (!run.signal.aborted) throw thrown;
    };

    const results: CaseResult[] = [];
    for (const [index, fuzzCase] of cases.entries()) {
      run.progress(`fuzzing ${step.id}: case ${index + 1} of ${cases.length}`);
      const result = await trial.send(fuzzCase).catch(unlessInterrupted);
      if (result) results.push(result);
    }
    const reason = !run.signal.aborted && await whyUntested(trial, results).catch(unlessInterrupted);
    if (reason) this.#untested.set(target, reason);

    for (const group of groupResults(results.filter(isFound))) {
      if (group[0].signature === UNLISTED_REFUSAL && !group[0].fuzz.fails) {
        const statuses = [...new Set(group.map(({ got }) => got))].sort().join(", ");
        const message = `step "${step.id}": ${
          counted(group.length, "case was", "cases were")
        } refused with ${statuses}`;
        run.warn(warning("unlisted-refusal", `${message}, which the description does not list`));
        continue;
      }
      const { result = group[0], note } = await simplest(trial, group[0], shrink).catch(unlessInterrupted) ?? {};
      const finding = findingFrom(trial, settings, group, result, note);
      if (save && (finding.fails || saveAll) && finding.finding !== "not-sent") {
        finding.savedPlan = savePlan(save, trial, result);
      }
      this.#findings.push(finding);
    }
    await trial.setup.retire();
  }
}

/** Throws, before anything is sent, if the flags or a block name something that is not there. */
export async function fuzzerFor(
  workspace: Workspace,
  plan: Plan,
  fuzz: FuzzSettings,
): Promise<ExecuteOptions["fuzzer"]> {
  const targets = await fuzzTargets(workspace, plan, fuzz);
  if (!fuzz.matchedElsewhere) requireMatches(fuzz, [knownIn(workspace, plan, targets)]);
  return (flow, cleaner) => new PlanFuzzer(flow, cleaner, targets, workspace.settings);
}
