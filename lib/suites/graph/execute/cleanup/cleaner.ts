/** Runs a plan's cleanup: the steps that it lists, then the graph's pairings, newest first, each with its chain. */
import { messageOf } from "../../../../core/diagnostic.ts";
import type { JsonObject } from "../../../../core/json.ts";
import { spanOf } from "../../../../core/shape/mod.ts";
import type { Outcome } from "../../../../run/outcome.ts";
import { uniqueId } from "../../compose/plan.ts";
import type { CleanupStep } from "../../format/plan.ts";
import { holds } from "../../language/holds.ts";
import { coerce } from "../../language/values.ts";
import { cleanupChain, type GraphNode, outputOf } from "../../project/graph.ts";
import { isReadOnly } from "../../project/methods.ts";
import { call } from "../call.ts";
import type { Flow } from "../flow.ts";
import type { Accepted, Place } from "./ledger.ts";
import { checkContract, refusalOf } from "../verdict.ts";

/** One cleanup request to make. */
export interface Errand {
  node: GraphNode;
  inputs: JsonObject;
  /** Where it is asked for. */
  written: object;
  /** The create, then the cleanups so far. Empty for a step that the plan lists. */
  chain: readonly Accepted[];
  whenError?: string;
}

export class Cleaner {
  #ids: Map<string, number>;

  constructor(readonly flow: Flow) {
    this.#ids = new Map([...flow.plan.steps, ...flow.plan.verification].map(({ id }) => [id, 1]));
  }

  async run(outcome: Outcome): Promise<void> {
    const { project: { graph }, plan, ledger, journal } = this.flow;
    journal?.note({ type: "outcome", outcome });
    const listed = plan.loaded.execution.cleanup ?? [];
    const applies = ({ runOn = "always" }: CleanupStep): boolean =>
      runOn === "always" || (runOn === "success") === (outcome === "passed");
    const barred = new Set(listed.map(({ node }) => node));
    for (const { node } of listed.filter(applies)) barred.delete(node);
    for (const step of this.#unpaired().filter(applies)) {
      const node = graph.nodes[step.node];
      const done = await this.send({
        node,
        inputs: ledger.inputsFor(node, [], { position: 0 }),
        written: step,
        chain: [],
      });
      if (done) await this.#follow([done], { position: Infinity }, barred);
    }
    await this.settle(0, barred);
  }

  /** The cleanup steps that the plan lists, less those that the graph pairs with one of its steps. */
  #unpaired(): CleanupStep[] {
    const { project: { graph }, plan } = this.flow;
    const listed = plan.loaded.execution.cleanup;
    if (!listed?.length) return [];
    const used = new Set([...plan.steps, ...plan.verification].map(({ node }) => graph.nodes[node]));
    const paired = new Set([...used].flatMap((node) => cleanupChain(graph, node).map(({ name }) => name)));
    return listed.filter(({ node }) => !paired.has(node));
  }

  /**
   * A cleanup that only the plan lists runs once, for the plan's own resource. So it is owed again for whatever a detour
   * made on the node that made that resource.
   */
  #oweForExtras(): void {
    const { ledger, plan, project, project: { graph: { nodes } }, states } = this.flow;
    // Debts are paid from the end, which puts those of one resource back in the order listed.
    for (const listed of this.#unpaired().reverse()) {
      const { inputs } = nodes[listed.node];
      const naming = inputs.filter(({ optional }) => !optional || inputs.every((one) => one.optional));
      const origin = ledger.originOf(naming.map(({ name }) => name));
      if (!origin || isReadOnly(project, origin.creator.node.name)) continue;
      // The cleanup may be meant for what a step that has not succeeded yet would make.
      const isRivalled = plan.steps.some(({ id, node, mutation, expectFailure }) =>
        !mutation && !expectFailure && !states.get(id)?.outputs && node !== origin.creator.node.name &&
        !isReadOnly(project, node) && outputOf(nodes[node], origin.output)
      );
      if (!isRivalled) ledger.oweForExtras(listed, origin);
    }
  }

  /** Pays the debts from a position on, newest first. `barred` are the nodes that must not run. */
  async settle(from: number, barred: ReadonlySet<string> = new Set()): Promise<void> {
    const { debts, hasExtras } = this.flow.ledger;
    if (hasExtras) this.#oweForExtras();
    while (debts.length > 0 && debts.at(-1)!.position >= from) {
      const debt = debts.pop()!;
      await this.#follow([debt.creator], debt, barred);
    }
  }

  /** Runs the pairing of the chain's last step, then that cleanup's own, and so on. */
  async #follow(chain: Accepted[], place: Place, barred: ReadonlySet<string>): Promise<void> {
    const { project: { graph }, ledger, run } = this.flow;
    const { id: cleanupFor, node: { cleanup: pairing }, outputs } = chain.at(-1)!;
    if (!pairing || barred.has(pairing.node)) return;
    const { node, when } = pairing;
    const inputs = ledger.inputsFor(graph.nodes[node], chain, place);
    const releasedBy = ledger.releaser(pairing, inputs, place.position);
    if (releasedBy) return run.skipCleanup({ node, cleanupFor, reason: "released", releasedBy });
    let whenError: string | undefined;
    try {
      if (when && !holds(when, outputs)) return run.skipCleanup({ node, cleanupFor, reason: "when", when });
    } catch (thrown) {
      whenError = messageOf(thrown);
    }
    const done = await this.send({ node: graph.nodes[node], inputs, written: pairing, chain, whenError });
    if (done) await this.#follow([...chain, done], place, barred);
  }

  /** Gives what the step sent and got, if the API accepted it. */
  protected async send({ node, inputs, written, chain, whenError }: Errand): Promise<Accepted | undefined> {
    const { flow } = this;
    const cleanupFor = chain.at(-1)?.id;
    const id = uniqueId(node.name, this.#ids);
    const { step, step: { record } } = flow.open(
      { stepId: id, phase: "cleanup", cleanupFor },
      node.name,
      spanOf(written),
    );
    for (const { name, type } of node.inputs) if (name in inputs) inputs[name] = coerce(inputs[name], type);
    Object.assign(record, { inputs, whenError });
    try {
      const answer = await call(flow, step, { node, inputs, exactPath: true, debt: chain[0] });
      const lacking = node.inputs.find(({ name, optional }) => !optional && !(name in inputs));
      if (!answer.response) {
        const isMoot = !cleanupFor && lacking && answer.problem!.code === "unresolved-placeholder" && flow.endedShort;
        if (isMoot) record.skipped = `no step produced ${lacking.name}`;
        else step.error(answer.problem);
        return undefined;
      }
      const refusal = refusalOf(answer);
      if (refusal) step.fail(refusal);
      // The resource is gone even if the reply cannot be read.
      if (answer.problem) step.warn(answer.problem.message);
      Object.assign(record, { outputs: answer.outputs, responseBodyError: answer.bodyError });
      await checkContract(flow, step, node, answer, false);
      return answer.outputs && { id, node, inputs, outputs: answer.outputs };
    } catch (thrown) {
      step.error(thrown);
    } finally {
      step.end();
    }
  }
}
