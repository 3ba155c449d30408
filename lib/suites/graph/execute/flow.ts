/** The state of one plan while it runs. */
import type { Span } from "../../../core/diagnostic.ts";
import { bareObject, type JsonObject } from "../../../core/json.ts";
import type { PausePoint } from "../../../run/pause.ts";
import type { StepOpening, StepPhase, StepRecord } from "../../../run/record.ts";
import type { Run } from "../../../run/run.ts";
import { CookieJar } from "../../../transport/cookies.ts";
import type { HeaderMap } from "../../../transport/message.ts";
import type { Plan } from "../compose/plan.ts";
import type { Contracts } from "../contract/contracts.ts";
import type { GraphNode } from "../project/graph.ts";
import type { Project } from "../project/project.ts";
import type { Target } from "../../../environment/target.ts";
import type { Keeper } from "./cleanup/keeper.ts";
import { StepScope, type StepState } from "../resolve/scope.ts";
import { frameOf } from "./frame.ts";
import { Ledger } from "./cleanup/ledger.ts";
import { credentialOutputs } from "./secrets.ts";

export class Flow {
  /** By step id, in the order run. */
  readonly states = new Map<string, StepState>();
  readonly ledger = new Ledger();
  readonly cookies?: CookieJar;
  /** Only for a plan that has cleanup, in a run that keeps journals. */
  journal?: Keeper;
  /** The headers that each step sent, kept only for a state dump. */
  sentHeaders?: Map<string, HeaderMap>;
  /** The mutation or the round of fuzzing that is under way. */
  detour?: string;
  /** Some step has failed under a known issue. */
  hasFailed = false;
  /** Not every step ran. */
  endedShort = false;
  #credentialOutputs?: Map<string, string[]>;
  /** The steps that are expected to fail. Even if the API accepts one, it is not trusted to have released anything. */
  #refusals: Set<string>;

  constructor(
    readonly run: Run,
    readonly project: Project,
    readonly target: Target,
    readonly plan: Plan,
    readonly contracts: Contracts,
  ) {
    if (target.environment.settings?.cookies) this.cookies = new CookieJar();
    this.#refusals = new Set(plan.steps.filter((step) => step.expectFailure).map(({ id }) => id));
  }

  /** Opens a step on a node, with no inputs yet. */
  open(opening: Omit<StepOpening, "node" | "kind">, node: string, span: Span | undefined): StepScope {
    const kind = this.project.templates.get(this.project.graph.nodes[node].adapter)?.protocol ?? "http";
    const step = this.run.step({ ...opening, node, kind }, span);
    // Not before the first step, since the run must first be told which headers carry credentials.
    this.#credentialOutputs ??= credentialOutputs(this.project, this.plan, this.run.redactor);
    step.expectCredentials(this.#credentialOutputs.get(node) ?? []);
    return new StepScope(step, this.states, this.target.environment.values, bareObject());
  }

  remember(id: string, node: GraphNode, inputs: JsonObject): StepState {
    return this.states.set(id, { id, node, inputs }).get(id)!;
  }

  /** The API has accepted a request, so something may now exist, or be gone, whatever becomes of the step. */
  accepted(state: Required<StepState>, phase: StepPhase): void {
    const isRefusal = this.#refusals.has(state.id) || this.target.route(state.node.name).expectFailure !== undefined;
    if (phase !== "cleanup") this.ledger.add(state, phase !== "verification" && !isRefusal, this.detour);
  }

  noteRequest({ stepId, request }: StepRecord): void {
    if (request) this.sentHeaders?.set(stepId, request.headers);
  }

  /** Only for a run that has a debugger. */
  pause(kind: PausePoint["kind"], scope: StepScope, span: Span | undefined): Promise<void> {
    const stack = [frameOf(this.plan.name, scope, span)];
    return this.run.debugger!.pause({ kind, stepId: scope.step.record.stepId, span, stack });
  }
}
