/** One plan while it runs. A plan that another uses has a flow of its own, which shares the run's cleanup and cookies. */
import type { Span } from "../../../core/diagnostic.ts";
import type { JsonObject } from "../../../core/json.ts";
import type { Auth } from "../../../environment/format.ts";
import type { Target } from "../../../environment/target.ts";
import type { PausePoint } from "../../../run/pause.ts";
import type { StepKind, StepOpening } from "../../../run/record.ts";
import type { Run } from "../../../run/run.ts";
import type { Credential, HeaderMap } from "../../../transport/message.ts";
import { allSteps, type Plan, type PlannedStep, sendsRequest, withUsedPlans } from "../compose/plan.ts";
import type { Contracts } from "../contract/contracts.ts";
import type { Identity } from "../format/identity.ts";
import type { Project } from "../project/project.ts";
import { StepScope } from "../resolve/scope.ts";
import { type PlanFiles, PlanState } from "../resolve/state.ts";
import { type Caller, CookieJars, filledIdentity } from "./caller.ts";
import { Ledger } from "./cleanup/ledger.ts";
import type { CleanupLog } from "./cleanup/log.ts";
import { frameOf } from "./frame.ts";
import { credentialOutputs } from "./secrets.ts";
import { Streams } from "./streams.ts";

/** What a command opens once for all its runs. */
export interface Surroundings {
  project: Project;
  target: Target;
  contracts: Contracts;
  files: PlanFiles;
  logins: Logins;
  updateSnapshots?: boolean;
}

/** Gives the credentials that plans fetch. */
export interface Logins {
  /** Nothing if no plan is needed for it. */
  credentialFor(auth: Auth, run: Run): LoginCredential | undefined;
}

export interface LoginCredential extends Credential {
  /** Takes the status that the credential got. Gives true if it had worked and now does not, so that a new one is due. */
  hasLapsed(status: number): boolean;
}

/** What all the plans of one run share. */
export class RunState {
  readonly ledger = new Ledger();
  readonly cookies: CookieJars;
  /** Only for a run that has cleanup. */
  log?: CleanupLog;
  /** The headers that each step sent, kept only for a state dump. */
  sentHeaders?: Map<string, { headers: HeaderMap; auth?: Auth }>;
  /** What snapshots mask. Kept only for a plan that has some. */
  readonly volatile?: Map<string, string>;
  /** The mutation or the round of fuzzing that is under way. */
  variant?: string;
  /** The origin of the last whole URL that a step wrote. */
  origin?: string;
  /** Not every step ran. */
  endedShort = false;
  /** Some step has been carried out, rather than skipped. */
  hasRun = false;

  constructor(target: Target, plan: Plan) {
    this.cookies = new CookieJars(target.environment.settings?.cookies ?? false);
    if (withUsedPlans(plan).flatMap(allSteps).some(({ snapshot }) => snapshot)) this.volatile = new Map();
  }
}

/** How a plan is run by another. */
export interface Use {
  /** Absent for a login, which has a run of its own. */
  parent?: { flow: Flow; stepId: string };
  params: JsonObject;
  /** Who sends the steps that do not say. */
  as?: Identity;
}

function kindOf(step: Pick<PlannedStep, "action" | "node">): StepKind {
  if (sendsRequest(step)) return step.node.template.protocol ?? "http";
  return step.action.kind === "send" || step.action.kind === "receive" ? "stream" : "workflow";
}

export class Flow {
  readonly project: Project;
  readonly target: Target;
  readonly contracts: Contracts;
  readonly state: PlanState;
  readonly shared: RunState;
  readonly streams: Streams;
  /** Some step has failed under a known issue. */
  hasFailed = false;
  /** Why the plan's `when` skips every step, or false if it does not. Unset until the first step. */
  skipped?: string | false;
  /** Set when a run has many flows, one after another. It leads the ids of this one's steps. */
  label?: string;
  #credentialOutputs?: Map<string, string[]>;

  constructor(readonly run: Run, readonly surroundings: Surroundings, readonly plan: Plan, readonly use?: Use) {
    this.project = surroundings.project;
    this.target = surroundings.target;
    this.contracts = surroundings.contracts;
    this.shared = use?.parent?.flow.shared ?? new RunState(this.target, plan);
    this.streams = new Streams(run);
    this.state = new PlanState(plan, this.target.environment, surroundings.files, use?.params, this.shared.volatile);
  }

  /** The id of the `use` step that runs this plan. */
  get parentId(): string | undefined {
    return this.use?.parent?.stepId;
  }

  /** A step's id in the record. In a plan that another uses, it is led by that of the `use` step. */
  recordedId(id: string): string {
    const lead = this.parentId ?? this.label;
    return lead ? `${lead}/${id}` : id;
  }

  /** Opens a step, with no inputs yet. */
  open(
    { id, action, node }: Pick<PlannedStep, "id" | "action" | "node">,
    opening: Omit<StepOpening, "stepId" | "node" | "kind"> & { holdsOthers?: boolean },
    span: Span | undefined,
    item?: StepScope["item"],
  ): StepScope {
    const { parentId, run } = this;
    const { holdsOthers, ...rest } = opening;
    const kind = holdsOthers ? "workflow" : kindOf({ action, node });
    const stepId = this.recordedId(id);
    const parent = rest.parent ?? parentId;
    const step = run.step(
      { ...rest, parent, isPart: parent !== undefined || undefined, stepId, node: node.name, kind },
      span,
    );
    // Not before the first step, since the run must first be told which headers carry credentials.
    this.#credentialOutputs ??= credentialOutputs(this.plan, run.redactor);
    step.expectCredentials(this.#credentialOutputs.get(node.name) ?? []);
    return new StepScope(step, this.state, item);
  }

  /** Who sends a step. */
  callerOf({ as }: Pick<PlannedStep, "as">, scope: StepScope): Caller {
    return { plan: this.plan, as: filledIdentity(as, scope) ?? this.use?.as, origin: this.shared.origin };
  }

  /** Only for a run that has a debugger. */
  async pause(kind: PausePoint["kind"], scope: StepScope, span: Span | undefined): Promise<void> {
    const stack = [frameOf(this.plan.name, scope, span)];
    await this.run.debugger?.pause({ kind, stepId: scope.step.record.stepId, span, stack });
  }
}
