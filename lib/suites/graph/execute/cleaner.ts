/** Runs a run's cleanup: the steps that its plans list, then each create's pairing, newest first, with its chain. */
import { collecting, problem, type Span } from "../../../core/diagnostic.ts";
import type { JsonObject } from "../../../core/json.ts";
import { spanOf } from "../../../core/shape/mod.ts";
import { judgeCondition } from "../../../expr/explain.ts";
import { parsePlainPredicate } from "../../../expr/parse.ts";
import { dataScope } from "../../../expr/scope.ts";
import { inputUses } from "../../../expr/template.ts";
import type { CleanupSkip, Outcome } from "../../../run/outcome.ts";
import { allSteps, type ListedCleanup, uniqueId, withUsedPlans } from "../compose/plan.ts";
import { textsOf } from "../format/template.ts";
import { type BoundNode, isRead, methodOf } from "../project/bound.ts";
import { namesOf } from "../project/graph.ts";
import { responseHeader } from "../resolve/response.ts";
import type { StepScope } from "../resolve/scope.ts";
import type { Caller } from "./caller.ts";
import type { Accepted, Position } from "./cleanup/ledger.ts";
import { type Doubt, ListedForVariants, unpairedCleanup } from "./cleanup/listed.ts";
import type { Flow } from "./flow.ts";
import { buildRequest } from "./request.ts";
import { whileBusy, withRetries } from "./retry.ts";
import { hasResponse, send } from "./send.ts";
import { checkContract, refusalOf } from "./verdict.ts";

const BUSY_RETRIES = 2;

/** One cleanup request to make. */
export interface CleanupTask {
  node: BoundNode;
  inputs: JsonObject;
  caller: Caller;
  /** Where it is asked for. */
  span?: Span;
  /** The create, then the cleanups so far. Empty for a step that a plan lists. */
  chain: readonly Accepted[];
  /** What tells it from other cleanups on the same node: the create's outputs, or the `use` step that lists it. */
  owedFor?: object;
  /** Why its `when` could not be evaluated. */
  whenError?: string;
}

export type CleanupResult =
  | { state: "cleaned"; accepted: Accepted }
  /** The server said that it is not there. */
  | { state: "gone" }
  | { state: "failed" | "skipped"; reason?: string };

export class Cleaner {
  hasFailed = false;
  #ids: Map<string, number>;
  #listed: ListedForVariants;

  constructor(readonly flow: Flow) {
    this.#ids = new Map(allSteps(flow.plan).map(({ id }) => [id, 1]));
    this.#listed = new ListedForVariants(flow.shared.ledger, flow.state);
  }

  get doubts(): readonly Doubt[] {
    return this.#listed.doubts;
  }

  async run(outcome: Outcome): Promise<void> {
    const { plan, shared: { ledger, log, origin } } = this.flow;
    log?.note({ type: "outcome", outcome });
    const applies = ({ runOn = "always" }: ListedCleanup): boolean =>
      runOn === "always" || (runOn === "success") === (outcome === "passed");
    const listed = withUsedPlans(plan).flatMap(({ cleanup }) => cleanup);
    const barred = new Set(listed.map(({ node }) => node.name));
    for (const { node } of listed.filter(applies)) barred.delete(node.name);
    const { as } = plan.loaded;
    const ownPlan = { plan, caller: { plan, as: typeof as === "string" ? as : this.flow.use?.as, origin } };
    for (const lister of [ownPlan, ...ledger.uses.toReversed()]) {
      const use = "stepId" in lister ? lister : undefined;
      for (const entry of unpairedCleanup(lister.plan).filter(applies)) {
        const { node } = entry;
        const inputs = ledger.inputsFor(node, [], { index: 0, use: use?.stepId });
        const caller = ledger.newestOf(namesOf(node.inputs), use?.stepId)?.step.caller ?? lister.caller;
        const result = await this.send({ node, inputs, caller, span: spanOf(entry), chain: [], owedFor: use });
        if (result.state === "cleaned") {
          await this.#follow([result.accepted], { index: Infinity, use: use?.stepId }, barred);
        }
      }
    }
    await this.cleanUpSince(0, barred);
  }

  /** Runs the pairings from an index of the ledger on, newest first. `barred` are the nodes that must not run. */
  async cleanUpSince(index: number, barred: ReadonlySet<string> = new Set()): Promise<void> {
    const { pending } = this.flow.shared.ledger;
    this.#listed.update();
    for (let last = pending.at(-1); last && last.index >= index; last = pending.at(-1)) {
      pending.pop();
      await this.#follow([last.step], last, barred);
    }
  }

  /** Runs the pairing of the chain's last step, then that cleanup's own, and so on. */
  async #follow(chain: Accepted[], position: Position, barred: ReadonlySet<string>): Promise<void> {
    const { flow, flow: { run, shared: { ledger } } } = this;
    const { id: cleanupFor, node: { pairing }, outputs, caller } = chain[chain.length - 1];
    if (!pairing || barred.has(pairing.node.name)) return;
    const { node, when } = pairing;
    const skip = (why: Omit<CleanupSkip, "node" | "cleanupFor">): void => {
      // The run keeps every skip until it ends, which one with many flows cannot afford.
      if (!flow.label) run.skipCleanup({ node: node.name, cleanupFor, ...why });
    };
    const inputs = ledger.inputsFor(node, chain, position);
    const prepared = collecting([], () => buildRequest(flow, node, { inputs, caller, exactPath: true }));
    const releasedBy = ledger.releaserOf(pairing, inputs, position.index) ??
      (prepared && ledger.deleterOf(prepared.request, position.index));
    if (releasedBy) return skip({ reason: "released", releasedBy });
    const judgement = when === undefined
      ? undefined
      : judgeCondition(when, parsePlainPredicate(when), dataScope(outputs));
    if (judgement && !judgement.passed && !judgement.error) return skip({ reason: "when", when });
    const task = { node, inputs, caller, span: spanOf(pairing), chain, owedFor: chain[0].outputs };
    const result = await this.send({ ...task, whenError: judgement?.error });
    if (result.state === "cleaned") return await this.#follow([...chain, result.accepted], position, barred);
    // The rest of a chain may remove something else, unless it is to be decided by an answer that did not come.
    if (result.state !== "gone" || isRead(methodOf(node)) || !node.pairing || node.pairing.when) return;
    const rest = [...chain, { id: node.name, node, inputs, outputs: {}, caller }];
    const next = node.pairing.node;
    if (!lackingInput(next, ledger.inputsFor(next, rest, position))) await this.#follow(rest, position, barred);
  }

  /** Why a 404 or a 410 does not show that the resource is gone, if it does not. */
  protected distrust(_task: CleanupTask): string | undefined {
    return undefined;
  }

  protected async send(task: CleanupTask): Promise<CleanupResult> {
    const { flow } = this;
    const { node, inputs, chain, span, whenError } = task;
    const id = uniqueId(node.isInline ? `cleanup_${chain[0].id}` : node.name, this.#ids);
    const scope = flow.open(
      { id, node, action: { kind: "call" } },
      { phase: "cleanup", cleanupFor: chain.at(-1)?.id },
      span,
    );
    const { step, step: { record } } = scope;
    Object.assign(record, { inputs, whenError });
    let result: CleanupResult | undefined;
    try {
      result = await this.#carryOut(task, scope);
    } catch (thrown) {
      step.error(thrown);
    }
    step.end();
    result ??= { state: "failed", reason: record.error ?? record.failure };
    this.hasFailed ||= result.state === "failed";
    return result;
  }

  /** Gives nothing if it failed, which the step's record then says. */
  async #carryOut(task: CleanupTask, scope: StepScope): Promise<CleanupResult | undefined> {
    const { flow } = this;
    const { node, inputs, caller, chain, owedFor } = task;
    const { step, step: { record } } = scope;
    const lacking = lackingInput(node, inputs);
    if (lacking && chain.length === 0 && flow.shared.endedShort && !flow.shared.ledger.mayHaveMade(lacking)) {
      record.skipped = `no step produced ${lacking}`;
      return { state: "skipped", reason: record.skipped };
    }
    if (lacking) throw problem("unresolved-placeholder", `building request: unresolved placeholders: ${lacking}`);
    const distrust = this.distrust(task);
    const sending = { node, inputs, caller, owedFor, exactPath: true, distrustsAbsence: distrust !== undefined };
    const answer = await withRetries(step, whileBusy(BUSY_RETRIES, node), () => send(flow, scope, sending));
    if (!hasResponse(answer)) throw answer.problem;
    const { status, outputs, bodyError, isOwn, response } = answer;
    Object.assign(record, { outputs, responseBodyError: bodyError });
    const isAbsent = status === 404 || status === 410;
    await checkContract(flow, step, node, answer, { isLenient: outputs === undefined || !isOwn });
    const destination = response.redirects?.at(-1)?.to ?? responseHeader(response, "Location");
    const doubt = !isOwn || (outputs && status >= 300)
      ? `was redirected to ${destination}, so the server has not said that it is gone`
      : isAbsent
      ? distrust
      : refusalOf(answer);
    record.removed = doubt === undefined;
    if (doubt) {
      step.fail(doubt);
      return undefined;
    }
    // The resource is gone even if the reply cannot be read.
    if (answer.problem) step.warn(answer.problem.message);
    return outputs
      ? { state: "cleaned", accepted: { id: record.stepId, node, inputs, outputs, caller } }
      : { state: "gone" };
  }
}

/** With an input missing, a cleanup could remove something else, such as a whole collection. */
function lackingInput({ inputs: declared, template }: BoundNode, inputs: JsonObject): string | undefined {
  const uses = textsOf(template).flatMap(({ text, isField }) =>
    inputUses(text.parts).map((use) => ({ ...use, isField }))
  );
  return declared.find(({ name, optional, default: usual }) => {
    const own = uses.filter((use) => use.name === name);
    // The graph's default does not apply here, but it shows that the input does not name the resource.
    const isDetail = usual !== undefined && usual.from === undefined &&
      own.every((use) => use.guarded || use.isField || use.as === "gate");
    return !optional && !(name in inputs) && own.length > 0 && !isDetail;
  })?.name;
}
