/** Runs whole plans as a batch would, to see which pass, what they cover, and where the server departs from its description. */
import { covers, type Departure, departureOf } from "../../contract/openapi/departures.ts";
import { NOT_CHECKED } from "../../contract/openapi/mod.ts";
import { Problem, type Source } from "../../core/diagnostic.ts";
import { shorten } from "../../core/text.ts";
import { coverageOf } from "../../report/coverage/measure.ts";
import type { StepRecord } from "../../run/record.ts";
import type { Workspace } from "../../suites/graph/mod.ts";
import { payloadOf } from "../../transport/message.ts";
import type { Endpoint } from "./api/endpoint.ts";
import type { Layout } from "./api/layout.ts";
import { refusalOf, textOf } from "./guess/refusal.ts";
import type { Runs } from "./trial/runs.ts";
import { reasonFor, type Watch } from "./trial/watch.ts";

export type Proof =
  | { outcome: "passed" }
  /** It is skipped, needs params, was throttled, or was not within the budget. */
  | { outcome: "unknown" }
  | { outcome: "failed"; reason: string; step?: StepRecord; errorCode?: string };

export interface FoundDeparture extends Departure {
  /** The first violation of this kind. */
  message: string;
}

const LONGEST_REASON = 300;

function departuresIn({ oasValidation, request, response, expectFailure }: StepRecord): FoundDeparture[] {
  // A step that asks for a refusal is not held to the description.
  if (!request || !response || expectFailure || response.status >= 400) return [];
  return (["request", "response"] as const).flatMap((side) => {
    const { errors = [], compilationWarnings = [] } = oasValidation?.[side] ?? {};
    const unapplied = compilationWarnings.map((message) => ({ path: "/", rule: NOT_CHECKED, message }));
    const checked = { side, payload: payloadOf(side === "request" ? request : response), status: response.status };
    return [...errors, ...unapplied].map(({ rule = "", ...violation }) => (
      { ...departureOf({ ...violation, rule }, checked), message: violation.message }
    ));
  });
}

export class Prover {
  /** By the path of each plan that passed, the endpoints that it got a success from. */
  readonly passing = new Map<string, Set<Endpoint>>();
  /** By node, those that passing plans met, and that are not pinned yet. */
  readonly departures = new Map<string, FoundDeparture[]>();
  /** How many responses of each status have come. */
  readonly statuses = new Map<number, number>();

  /** The workspace must only warn of violations. */
  constructor(public workspace: Workspace, readonly layout: Layout, readonly runs: Runs) {}

  get covered(): Set<Endpoint> {
    return new Set(this.passing.values().flatMap((endpoints) => endpoints));
  }

  /** With `watch`, a plan that leaves something behind fails. A person's plan may mean to. */
  async prove(name: string, source: Source, watch?: Watch): Promise<Proof> {
    const { workspace, runs } = this;
    const steps: StepRecord[] = [];
    try {
      const plan = workspace.planFrom(name, source);
      const needsParams = Object.values(plan.loaded.params ?? {}).includes(null);
      if (needsParams || !runs.canAfford(plan.steps.length)) return { outcome: "unknown" };
      const { report: { result } } = await workspace.run(plan, () => runs.start((step) => steps.push(step)));
      for (const { response } of steps) {
        if (response) this.statuses.set(response.status, (this.statuses.get(response.status) ?? 0) + 1);
      }
      const [stray] = await watch?.after(steps) ?? [];
      if (stray) {
        return {
          outcome: "failed",
          reason: reasonFor(stray),
          step: steps.find(({ stepId }) => stepId === stray.stepId),
        };
      }
      if (result.outcome === "skipped" || result.outcome === "aborted") return { outcome: "unknown" };
      if (result.outcome === "passed") return this.#notePass(source, steps);
      const step = steps.find(({ passed }) => !passed);
      // Being throttled says nothing about the plan.
      if (step?.response?.status === 429) return { outcome: "unknown" };
      const { status = 0, body } = step?.response ?? {};
      const said = status >= 400
        ? textOf(refusalOf(status, body?.json ?? body?.text ?? ""))
        : step?.validation?.results.find(({ passed }) => !passed)?.message;
      const reason = shorten([result.error, said].filter(Boolean).join(": ").replace(/\s+/g, " "), LONGEST_REASON);
      return { outcome: "failed", reason, step, errorCode: result.errorCode };
    } catch (thrown) {
      if (!(thrown instanceof Problem)) throw thrown;
      return { outcome: "failed", reason: thrown.message, errorCode: thrown.code };
    }
  }

  #notePass({ path }: Source, steps: readonly StepRecord[]): Proof {
    const { endpoints } = this.layout;
    const { operations } = coverageOf(steps, endpoints.map(({ operation }) => operation), []);
    const routes = new Set(operations.filter(({ successes }) => successes > 0).map(({ operation }) => operation));
    this.passing.set(path, new Set(endpoints.filter(({ operation }) => routes.has(operation.route))));
    for (const step of steps) {
      const operationId = step.oasValidation?.operationId;
      const endpoint = this.layout.named(step.node) ??
        endpoints.find(({ node }) => node.oas?.operationId === operationId);
      if (!endpoint) continue;
      const known = this.departures.get(endpoint.name) ?? [];
      for (const found of departuresIn(step)) if (!known.some((one) => covers(one, found))) known.push(found);
      if (known.length > 0) this.departures.set(endpoint.name, known);
    }
    return { outcome: "passed" };
  }
}
