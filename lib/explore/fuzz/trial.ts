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
import { FAILING_FINDINGS, type FindingName, type FuzzMode } from "../../suites/graph/project/mod.ts";
import { changeName, type FuzzCase } from "./case.ts";
import { type Breach, breachesOf, findingOf, isAccepted, signatureOf, UNLISTED_REFUSAL } from "./judge.ts";
import type { Setup } from "./setup.ts";
import type { FuzzTarget } from "./targets.ts";
import { changedInputs, variedRequest } from "./vary.ts";

/** What is kept of a case once it has been sent. */
export interface CaseResult {
  fuzzCase: FuzzCase;
  stepId: string;
  fuzz: FuzzCaseRecord;
  /** Its mode, once the contract and the step's constraints have had their say. */
  judgedAs: FuzzMode;
  finding?: FindingName;
  /** Kept only with a finding. */
  request?: StepRecord["request"];
  /** Without its body. */
  response?: StepRecord["response"];
  status?: number;
  grpcCode?: string;
  /** It could have been sent, but its setup or its login failed. */
  isLost: boolean;
  signature: string;
  /** The status, or why there was none. */
  got: string;
}

export type Found = CaseResult & { finding: FindingName };

export function isFound(result: CaseResult): result is Found {
  return result.finding !== undefined;
}

interface Judgement {
  judgedAs: FuzzMode;
  finding?: FindingName;
  /** The breaches of the response that the target's own response did not have. */
  breaches: Breach[];
}

export class Trial {
  /** `baseline` holds the breaches of the target's own exchange, which say nothing about a case. */
  constructor(
    readonly flow: Flow,
    readonly target: FuzzTarget,
    readonly setup: Setup,
    readonly baseline: readonly Breach[],
  ) {}

  /**
   * `shrinks` is the id of the case that this request follows up. Such a request is not counted as a case.
   * Throws only when the run is interrupted.
   */
  async send(fuzzCase: FuzzCase, shrinks?: string): Promise<CaseResult> {
    const { flow, setup, target: { step: planned, block } } = this;
    flow.run.signal.throwIfAborted();
    const fuzz = this.#recordOf(fuzzCase, shrinks);
    const obstacle = await setup.ensure(fuzz.id);
    const stepId = uniqueId(`${planned.id}__${shrinks ? "shrink" : "fuzz"}_${fuzz.id.replace(/\W/g, "_")}`, setup.ids);
    const { step } = flow.open({ ...planned, id: stepId }, { phase: "main" }, spanOf(planned));
    step.record.fuzz = fuzz;
    let answer: Answer;
    let judgement: Judgement;
    try {
      answer = await this.#call(step, fuzzCase, obstacle);
      if (fuzz.setup === "reused" && (answer.status === 410 || answer.bodyError?.stale)) {
        await setup.retire();
        fuzz.setup = "rebuilt";
        answer = await this.#call(step, fuzzCase, await setup.ensure(fuzz.id));
      }
      judgement = await this.#judge(step, fuzz, fuzzCase, answer);
    } catch (thrown) {
      step.error(thrown);
      fuzz.finding = "not-sent";
      throw thrown;
    } finally {
      step.end();
    }

    const { judgedAs, finding, breaches } = judgement;
    const mayHaveChanged = isAccepted(answer) || finding === "server-error" || finding === "no-response";
    if (mayHaveChanged || block.scope === "isolated") await setup.retire();
    const { status, problem: failure } = answer;
    const grpcCode = answer.response?.grpcCode;
    const got = String(grpcCode ?? status ?? failure?.message);
    return {
      fuzzCase,
      stepId,
      fuzz,
      judgedAs,
      finding,
      request: finding && step.record.request,
      response: finding && answer.response && { ...answer.response, body: undefined },
      status,
      grpcCode,
      isLost: failure?.code === "no-setup" || failure?.code === "auth-failed",
      signature: signatureOf(finding, breaches, answer),
      got: finding === "schema-violation" ? `${got}, with ${breaches[0].text}` : got,
    };
  }

  #recordOf({ id, mode, strategy, changes }: FuzzCase, shrinks: string | undefined): FuzzCaseRecord {
    return {
      id,
      target: this.target.step.id,
      mode,
      strategy,
      shrinks,
      input: changes.map(changeName).join(", "),
      value: changes.length === 1 ? changes[0].value : changes.map(({ value }) => value ?? null),
      setup: this.#setupLabel(),
    };
  }

  #setupLabel(): string | undefined {
    if (this.target.block.scope === "shared") return "shared";
    if (this.setup.steps.length === 0) return undefined;
    return this.setup.isReady ? "reused" : "fresh";
  }

  async #call(step: Step, { changes }: FuzzCase, obstacle: string | undefined): Promise<Answer> {
    const { flow } = this;
    if (obstacle) return { problem: problem("no-setup", obstacle) };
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

  /** Fills in the case's record, and fails its step if the finding is one that fails. */
  async #judge(step: Step, fuzz: FuzzCaseRecord, fuzzCase: FuzzCase, answer: Answer): Promise<Judgement> {
    const { flow, target: { step: planned, block } } = this;
    const { record } = step;
    await checkContract(flow, step, planned.node, answer, { isLenient: true });
    const fresh = breachesOf(record).filter(({ key }) => !this.baseline.some((known) => known.key === key));
    const { request: violations = [], response: breaches = [] } = Object.groupBy(fresh, ({ side }) => side);
    const judgedAs = violations.length > 0 ? "negative" : this.#modeFor(fuzzCase, record);
    const finding = findingOf(record, breaches, answer, judgedAs, block);
    const failing = block.fail?.length ? block.fail : FAILING_FINDINGS;

    const isOnlyNoted = signatureOf(finding, breaches, answer) === UNLISTED_REFUSAL &&
      !failing.includes("undocumented-status");
    fuzz.finding = isOnlyNoted ? undefined : finding;
    if (judgedAs !== fuzz.mode) fuzz.judgedAs = judgedAs;
    if (violations.length > 0) fuzz.specViolations = violations.map(({ text }) => text);
    if (finding && failing.includes(finding)) fuzz.fails = true;
    record.responseBodyError = answer.bodyError;
    record.errorClassification = undefined;
    if (!answer.response) record.error = answer.problem?.message;
    // A request made while shrinking only looks for a smaller form of a failure that is already counted.
    if (fuzz.fails && !fuzz.shrinks) step.fail(`found ${finding}`);
    return { judgedAs, finding, breaches };
  }
}
