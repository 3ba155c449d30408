/** Brings a flow to where a journal's run left it. */
import { problem, throwErrors } from "../../../core/diagnostic.ts";
import { isObject, type JsonObject } from "../../../core/json.ts";
import { dictionary, mapValues } from "../../../core/shape/mod.ts";
import { suggestion } from "../../../core/suggest.ts";
import { valueText } from "../../../expr/values.ts";
import { ownPairing, unnamedNode } from "../compose/bind.ts";
import type { Plan, PlannedStep } from "../compose/plan.ts";
import type { Caller } from "../execute/caller.ts";
import { cleanupKey, type Entry, type Header, type StoredCaller } from "../execute/cleanup/entries.ts";
import type { StoredCleanup, Try } from "../execute/cleanup/entries.ts";
import type { Accepted } from "../execute/cleanup/ledger.ts";
import type { CleanupLog } from "../execute/cleanup/log.ts";
import { restore } from "../execute/cleanup/withheld.ts";
import type { Flow } from "../execute/flow.ts";
import { ProblemList } from "../format/problems.ts";
import { type BoundNode, type BoundPairing, isRead, methodOf } from "../project/bound.ts";
import type { Project } from "../project/project.ts";

/** A journal knows the plan's nodes, not its steps, so one step stands for all on a node. */
function stepOn(node: string): string {
  return `(${node})`;
}

function nodeOfRun(project: Project, name: string): BoundNode {
  const node = project.node(name);
  if (node) return node;
  const hint = suggestion(name, Object.keys(project.graph.nodes));
  throw problem("unknown-node", `the run used the node "${name}", which the graph now lacks${hint}`);
}

/** Enough of a plan for its cleanup, so that the plan's file may since have changed. */
export function outlinePlan(
  project: Project,
  about: Pick<Plan, "name" | "file"> & Caller["plan"],
  { nodes, listed }: Pick<Header, "nodes" | "listed">,
): Plan {
  const steps = nodes.map((name): PlannedStep => {
    return {
      id: stepOn(name),
      action: { kind: "call" },
      node: nodeOfRun(project, name),
      dependsOn: [],
      values: dictionary(),
    };
  });
  const cleanup = listed.map((entry) => ({ ...entry, node: nodeOfRun(project, entry.node) }));
  const { auth, headers } = about.loaded;
  return { ...about, layers: [], steps, verification: [], cleanup, loaded: { auth, headers, execution: {} } };
}

export class Rebuilder {
  /** `given` are the credentials that the command line gives again. `planAt` reads a plan's own auth and headers. */
  constructor(
    readonly flow: Flow,
    readonly log: CleanupLog,
    readonly given: Record<string, string>,
    readonly planAt: (file: string) => Caller["plan"],
  ) {}

  /** Gives every try of the plan's own steps, oldest first. */
  rebuild(entries: readonly Entry[]): Try[] {
    const { log, flow: { project, shared: { ledger }, state } } = this;
    const tries = new Map<number, Try>();
    for (const entry of entries) {
      if (entry.type === "outcome") continue;
      log.count = Math.max(log.count, entry.n);
      const attempt = tries.get(entry.n);
      if (entry.type === "intent") tries.set(entry.n, { ...entry, inputs: this.#restored(entry.inputs) });
      else if (entry.type === "use") {
        const caller = this.#caller(entry.caller);
        const plan = outlinePlan(project, { ...caller.plan, name: entry.id }, entry);
        log.numbers.set(ledger.addUse(entry.id, plan, caller), entry.n);
      } else if (attempt) attempt.result = { ...entry, outputs: entry.outputs && this.#restored(entry.outputs) };
    }
    for (const attempt of tries.values()) {
      const { n, node, phase, debt, detour, use, inline, result } = attempt;
      if (result?.outputs) log.numbers.set(result.outputs, n);
      if (phase === "cleanup") log.cleanups.set(cleanupKey(node, debt), attempt);
      else if (result?.outputs) {
        const accepted = this.#accepted(attempt, result.outputs);
        ledger.add(accepted, { canRelease: phase !== "verification" && !result.unconfirmed, variant: detour, use });
        if (!detour && !inline) state.steps.set(stepOn(node), accepted);
      }
    }
    return [...tries.values()].filter(({ phase }) => phase !== "cleanup");
  }

  /**
   * A create with no answer can still be undone if its cleanup starts by looking, and needs only what the create sent.
   * Gives whether it can.
   */
  lookInto(attempt: Try): boolean {
    const accepted = this.#accepted(attempt, {});
    const first = accepted.node.pairing?.node;
    if (!first?.pairing?.when || !isRead(methodOf(first))) return false;
    if (!first.inputs.every((input) => input.optional || Object.hasOwn(attempt.inputs, input.name))) return false;
    this.log.numbers.set(accepted.outputs, attempt.n);
    this.flow.shared.ledger.add(accepted, { canRelease: false, variant: attempt.detour, use: attempt.use });
    return true;
  }

  #restored(values: JsonObject): JsonObject {
    return restore(values, this.given, this.flow.run.secrets);
  }

  #accepted({ id, node: name, inline, cleanup, inputs, result }: Try, outputs: JsonObject): Accepted {
    const { project } = this.flow;
    let node = inline ? unnamedNode(name, [], {}) : nodeOfRun(project, name);
    if (cleanup) node = { ...node, pairing: this.#pairing(cleanup) };
    const cleanupInputs = result?.cleanupInputs && this.#restored(result.cleanupInputs);
    return { id, node, inputs, outputs, status: result?.status, cleanupInputs, caller: this.#caller(result?.caller) };
  }

  #pairing({ node, request, inputs }: StoredCleanup): BoundPairing | undefined {
    const found = new ProblemList();
    const values = Object.fromEntries(inputs.map((name) => [name, {}]));
    const restored = isObject(request?.headers) ? { ...request, headers: this.#restored(request.headers) } : request;
    const pairing = ownPairing(this.flow.project, { node, request: restored, values }, found);
    throwErrors(found.all);
    return pairing;
  }

  /** A journal of release 0.1.0 names no callers: the plan sent everything. */
  #caller(stored: StoredCaller | undefined): Caller {
    if (!stored) return { plan: this.flow.plan };
    const { as, origin, planFile } = stored;
    const plan = planFile ? this.planAt(planFile) : { file: this.flow.plan.file, loaded: {} };
    if (!isObject(as) || !isObject(as.headers)) return { plan, origin, as: typeof as === "string" ? as : undefined };
    return { plan, origin, as: { headers: mapValues(this.#restored(as.headers), valueText) } };
  }
}
