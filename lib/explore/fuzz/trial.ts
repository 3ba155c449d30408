/** Sends the cases of one target, each as a step of its own. */
import { Problem, problem } from "../../core/diagnostic.ts";
import { spanOf } from "../../core/shape/mod.ts";
import { holds } from "../../expr/evaluate.ts";
import { parsePlainPredicate } from "../../expr/parse.ts";
import { dataScope } from "../../expr/scope.ts";
import type { FuzzCaseRecord, StepRecord } from "../../run/record.ts";
import type { Step } from "../../run/step.ts";
import {
  type Answer,
  type Caller,
  checkContract,
  type Flow,
  rawInputs,
  resolveInputs,
  send,
  StepScope,
  throttlingOnly,
  uniqueId,
  withRetries,
} from "../../suites/graph/engine.ts";
import { FAILING_FINDINGS, type FuzzMode } from "../../suites/graph/project/mod.ts";
import { changeName, type FuzzCase } from "./case.ts";
import { type Breach, breachesOf, findingOf, isAccepted, signatureOf } from "./judge.ts";
import type { Setup } from "./setup.ts";
import type { FuzzTarget } from "./targets.ts";
import { changedInputs, variedRequest } from "./vary.ts";

/** What is kept of a case that found something. */
export interface CaseResult {
  fuzzCase: FuzzCase;
  record: Pick<StepRecord, "stepId" | "request"> & { fuzz: FuzzCaseRecord };
  signature: string;
  /** The status, or why there was none. */
  got: string;
}

export class Trial {
  /** `baseline` holds the breaches of the target's own exchange, which say nothing about a case. */
  constructor(
    readonly flow: Flow,
    readonly target: FuzzTarget,
    readonly setup: Setup,
    readonly baseline: readonly Breach[],
  ) {}

  /** `shrinks` is the id of the case that this one simplifies. Throws only when the run is interrupted. */
  async send(fuzzCase: FuzzCase, shrinks?: string): Promise<CaseResult | undefined> {
    const { flow, setup, target: { step: planned, block } } = this;
    const { id, mode, strategy, changes } = fuzzCase;
    flow.run.signal.throwIfAborted();
    const fuzz: FuzzCaseRecord = {
      id,
      target: planned.id,
      mode,
      strategy,
      shrinks,
      input: changes.map(changeName).join(", "),
    };
    fuzz.value = changes.length === 1 ? changes[0].value : changes.map(({ value }) => value ?? null);
    fuzz.setup = block.scope === "shared"
      ? "shared"
      : setup.steps.length === 0
      ? undefined
      : setup.isReady
      ? "reused"
      : "fresh";
    const obstacle = await setup.ensure(id);
    const stepId = uniqueId(`${planned.id}__${shrinks ? "shrink" : "fuzz"}_${id.replace(/\W/g, "_")}`, setup.ids);
    const { step, step: { record } } = flow.open({ ...planned, id: stepId }, { phase: "main" }, spanOf(planned));
    record.fuzz = fuzz;
    let answer: Answer;
    let breaches: Breach[];
    try {
      answer = await this.#call(step, fuzzCase, obstacle);
      if (fuzz.setup === "reused" && (answer.status === 410 || answer.bodyError?.stale)) {
        await setup.retire();
        fuzz.setup = "rebuilt";
        answer = await this.#call(step, fuzzCase, await setup.ensure(id));
      }
      breaches = await this.#judge(step, fuzzCase, answer);
    } catch (thrown) {
      step.error(thrown);
      fuzz.finding = "not-sent";
      throw thrown;
    } finally {
      step.end();
    }
    const mayHaveChanged = isAccepted(answer) || fuzz.finding === "server-error" || fuzz.finding === "no-response";
    if (mayHaveChanged || block.scope === "isolated") await setup.retire();
    const got = String(
      answer.response?.grpcCode ?? answer.status ??
        answer.problem!.message.replace(/^(?:executing \w+|building) request: /, ""),
    );
    const breach = fuzz.finding === "schema-violation" ? breaches[0] : undefined;
    return fuzz.finding
      ? {
        fuzzCase,
        record: { stepId, request: record.request, fuzz },
        signature: signatureOf(record, breaches, answer),
        got: breach ? `${got}, with ${breach.text}` : got,
      }
      : undefined;
  }

  async #call(step: Step, { changes }: FuzzCase, obstacle: string | undefined): Promise<Answer> {
    const { flow } = this;
    if (obstacle) return { problem: problem("unsendable", obstacle) };
    const planned = this.setup.onCopies(this.target.step);
    const { node, save } = planned;
    const scope = new StepScope(step, flow.state);
    let caller: Caller;
    try {
      caller = flow.callerOf(planned, scope);
      resolveInputs(planned, scope, flow.target.route(node.name).values, flow.project.domain);
    } catch (thrown) {
      if (thrown instanceof Problem) return { problem: problem("unsendable", thrown.message) };
      throw thrown;
    }
    const usual = { inputs: scope.inputs, raw: rawInputs(planned), caller, scope };
    const inputs = changedInputs(scope.inputs, changes);
    step.record.inputs = inputs;
    scope.inputs = inputs;
    const build = () => variedRequest(flow, node, usual, changes);
    return await withRetries(
      step,
      throttlingOnly(planned.retry),
      () => send(flow, scope, { node, inputs, caller, save, build }),
    );
  }

  /** A valid value that the step's own constraint rules out is neither right nor wrong. */
  #modeFor({ mode, changes }: FuzzCase, { inputs = {} }: StepRecord): FuzzMode {
    const isExcluded = (name: string): boolean => {
      const { constraint } = this.target.step.values[name] ?? {};
      try {
        return constraint !== undefined && name in inputs &&
          !holds(parsePlainPredicate(constraint), dataScope({ ...inputs, value: inputs[name] }));
      } catch {
        return true;
      }
    };
    return mode === "positive" && changes.map(changeName).some(isExcluded) ? "edge" : mode;
  }

  /** Gives the new breaches of the response. */
  async #judge(step: Step, fuzzCase: FuzzCase, answer: Answer): Promise<Breach[]> {
    const { flow, target: { step: planned, block, operation } } = this;
    const { record } = step;
    const fuzz = step.record.fuzz!;
    if (answer.response) await checkContract(flow, step, planned.node, answer, { isLenient: true });
    const fresh = breachesOf(record).filter(({ key }) => !this.baseline.some((known) => known.key === key));
    const { request: violations = [], response: breaches = [] } = Object.groupBy(fresh, ({ side }) => side);
    // Swagger 2.0 has no way to allow null, so its silence does not forbid null in an optional field.
    const isUnsaid = fuzzCase.strategy === "null" && operation?.node.file.dialect === "2.0";
    const mode = violations.length > 0 && !isUnsaid ? "negative" : this.#modeFor(fuzzCase, record);
    const finding = findingOf(record, breaches, answer, mode, block);
    const fails = finding !== undefined && (block.fail?.length ? block.fail : FAILING_FINDINGS).includes(finding);
    const specViolations = violations.length > 0 ? violations.map(({ text }) => text) : undefined;
    Object.assign(fuzz, {
      judgedAs: mode === fuzz.mode ? undefined : mode,
      specViolations,
      finding,
      fails: fails || undefined,
    });
    Object.assign(record, { responseBodyError: answer.bodyError, errorClassification: undefined });
    if (!answer.response) record.error = answer.problem!.message;
    // A request made while shrinking only looks for a smaller form of a failure that is already counted.
    if (fails && !fuzz.shrinks) step.fail(`found ${finding}`);
    return breaches;
  }
}
