/** Plays moves on a flow of their own, checks each reply, and keeps the model. Nothing of it outlives its cleanup. */
import type { Census } from "../../../author/learn/mod.ts";
import { Problem } from "../../../core/diagnostic.ts";
import type { JsonObject } from "../../../core/json.ts";
import { dictionary } from "../../../core/shape/mod.ts";
import type { Run } from "../../../run/run.ts";
import { beginCleanup, Cleaner, type Flow, type PlannedStep, resolveInputs } from "../../../suites/graph/engine.ts";
import type { StepScope } from "../../../suites/graph/engine.ts";
import type { Workspace } from "../../../suites/graph/mod.ts";
import { isRead } from "../../../suites/graph/project/mod.ts";
import { expectedIn, itemOf, thingsInScope } from "../checks/listing.ts";
import { violationsOf } from "../checks/mod.ts";
import type { Violation } from "../checks/violation.ts";
import { type Endpoint, stepOn } from "../map/endpoint.ts";
import type { ApiMap } from "../map/mod.ts";
import type { Lessons } from "../model/lessons.ts";
import { isAccepted, type Move, movesNeededBy, type Played, type Reply, sourcesOf } from "../model/move.ts";
import { isQueued, QUEUED_MS } from "../model/move.ts";
import type { Thing } from "../model/thing.ts";
import { World } from "../model/world.ts";
import { type Exchange, isFullPage, sendMove } from "./exchange.ts";
import { deleteMove, settle } from "./removal.ts";
import { REQUESTS_PER_STRAY } from "./strays.ts";
import type { Traffic } from "./traffic.ts";

/** What all the sequences of a run share. */
export interface Ground {
  workspace: Workspace;
  run: Run;
  map: ApiMap;
  lessons: Lessons;
  traffic: Traffic;
  census: Census;
}

/** A violation, with the sequence up to the move that showed it. */
export interface Sighting {
  violation: Violation;
  played: Played[];
}

export interface PlayRules {
  /** How long a read may take to catch up with a write. */
  patienceMs: number;
  /** Whether a violation is of interest. */
  isWanted(violation: Violation, move: Move): boolean;
  /** Fails the step that shows one, as evidence. */
  failsStep?: boolean;
}

const FIRST_POLL_MS = 20;
/** An item that a list need not show, such as a deleted one, is looked for on this many pages. */
const PAGES_TO_SEARCH = 3;

export class Sequence {
  readonly world: World;
  readonly flow: Flow;
  readonly sightings: Sighting[] = [];
  /** Runs what cleanup is still owed, and closes the journal. */
  readonly close: () => Promise<void>;
  /** A move was not sent, since the requests that are left are needed for cleanup. */
  isOutOfRequests = false;

  constructor(readonly ground: Ground, label: string, readonly rules: PlayRules) {
    const { workspace, run, map, lessons } = ground;
    this.world = new World(lessons);
    this.flow = workspace.newFlow(run, map.outline);
    this.flow.label = label;
    const finish = beginCleanup(this.flow, new Cleaner(this.flow), workspace.settings);
    this.close = async () => await finish?.({ outcome: "passed" });
  }

  #canAfford(requests: number): boolean {
    const { traffic, census } = this.ground;
    const reserved = this.flow.shared.ledger.pending.length + census.due * REQUESTS_PER_STRAY + 2;
    const canAfford = traffic.allows(requests + reserved);
    this.isOutOfRequests ||= !canAfford;
    return canAfford;
  }

  /** Sends nothing, and gives nothing, if what the move needs is not there or the budget is spent. */
  async play(move: Move): Promise<Reply | undefined> {
    const { world, flow } = this;
    flow.run.signal.throwIfAborted();
    const hasCast = [...move.cast.values()].every((id) => (world.things.get(id)?.state ?? "replaced") !== "replaced");
    const isReady = hasCast && movesNeededBy(move).every((id) => flow.state.steps.has(id));
    if (!isReady || !this.#canAfford(2 * (move.copies ?? 1))) return undefined;
    // Once its subject is gone, an action can no longer be taken back.
    if (move.endpoint.role === "delete") await this.takeBack(({ undo }) => undo);
    const reply = await this.send(move);
    const { clock, signal } = flow.run;
    if (isQueued({ move, reply })) await clock.sleep(Math.max(QUEUED_MS, world.lessons.lagMs), signal);
    return reply;
  }

  /** Sends the DELETE that `removerOf` gives, for each move that still owes one. */
  async takeBack(removerOf: (endpoint: Endpoint) => Endpoint | undefined): Promise<void> {
    for (const { move, reply } of [...this.world.played]) {
      const remove = removerOf(move.endpoint);
      const isOwed = this.flow.shared.ledger.pending.some(({ step }) => step.id === reply.stepId);
      if (!remove || !isOwed) continue;
      await this.send({ ...deleteMove(`remove_${move.id}`, remove, move.cast), as: move.as }, false);
      settle(this.flow, reply.stepId);
    }
  }

  /** Whatever the budget says. */
  async send(move: Move, isChecked: boolean = true): Promise<Reply> {
    const { world, flow } = this;
    const first = this.#open(move, move.id);
    const others = Array.from(
      { length: (move.copies ?? 1) - 1 },
      (_, index) => this.#open(move, `${move.id}_${index + 2}`),
    );
    const all = [first, ...others];
    try {
      const failure = this.#resolve(first);
      for (const { scope } of others) scope.step.record.inputs = Object.assign(scope.inputs, first.scope.inputs);
      const { reply, violations } = failure ? { reply: failure, violations: [] } : await this.#exchange(first, others);
      for (const [index, { inputs, outputs }] of [reply, ...reply.others ?? []].entries()) {
        const { id, node } = all[index].planned;
        flow.state.steps.set(id, { id, node, inputs, outputs });
      }
      world.apply(move, reply);
      for (const violation of isChecked ? violations : []) {
        this.sightings.push({ violation, played: [...world.played] });
        if (this.rules.failsStep) first.scope.step.fail(`showed ${violation.check}: ${violation.sentence}`);
      }
      return reply;
    } catch (thrown) {
      first.scope.step.error(thrown);
      throw thrown;
    } finally {
      for (const { scope } of all) this.ground.census.noteMentions(scope.step.end());
    }
  }

  /** A PUT that should find nothing to update may create something instead, so it gets the cleanup of a create. */
  mayUpsert(move: Move): boolean {
    const { role, method } = move.endpoint;
    const isAstray = move.as ?? this.world.misplacedIn(move) ?? this.world.deletedInPath(move);
    return role === "update" && method !== "PATCH" && isAstray !== undefined;
  }

  #open(move: Move, id: string): Exchange {
    const { world, flow } = this;
    const { endpoint, cast, as } = move;
    const remove = this.mayUpsert(move) ? endpoint.subject?.remove : endpoint.undo;
    const written = remove && { node: remove.name, values: sourcesOf({ id, endpoint: remove, cast, values: {} }) };
    const node = remove ? { ...endpoint.node, pairing: { node: remove.node, written } } : endpoint.node;
    const planned: PlannedStep = { ...stepOn(node, id), values: dictionary(sourcesOf(move)), as, copyOf: move.id };
    const scope: StepScope = flow.open(planned, { phase: "main" }, undefined);
    const wantsMore = (reply: Reply): boolean => {
      const isUnseen = (thing: Thing): boolean => itemOf(thing, reply) === undefined;
      const mayBeFurther = reply.pages.length < PAGES_TO_SEARCH && isFullPage(reply) &&
        thingsInScope(world, move).some(isUnseen);
      return (move.readsAllPages || mayBeFurther || expectedIn(world, move).some(isUnseen)) && this.#canAfford(1);
    };
    const isIntrusion = as !== undefined || world.misplacedIn(move) !== undefined;
    return { flow, scope, planned, move, isIntrusion, wantsMore };
  }

  /** Gives a reply only if the inputs cannot be had. */
  #resolve({ flow, planned, scope }: Exchange): Reply | undefined {
    const overrides: JsonObject = flow.target.route(planned.node.name).values;
    try {
      resolveInputs(planned, scope, overrides, flow.project.domain);
      return undefined;
    } catch (thrown) {
      if (!(thrown instanceof Problem)) throw thrown;
      const { record } = scope.step;
      record.skipped = thrown.message;
      const nothing = { requestLine: "", text: "", inputs: {}, breaches: [], pages: [] };
      return { ...nothing, stepId: record.stepId, isUnsent: true, failure: thrown.message };
    }
  }

  /** A read that may only be behind is sent again, for as long as the rules allow. */
  async #exchange(first: Exchange, others: Exchange[]): Promise<{ reply: Reply; violations: Violation[] }> {
    const { world, rules, ground: { lessons } } = this;
    const { move, scope: { step } } = first;
    for (let waited = 0;;) {
      // Every copy is waited for, even after an interrupt, so that what it made is cleaned up.
      const settled = await Promise.allSettled([first, ...others].map(sendMove));
      const [reply, ...rest] = settled.map((one) => {
        if (one.status === "rejected") throw one.reason;
        return one.value;
      });
      if (rest.length > 0) reply.others = rest;
      const violations = violationsOf(world, move, reply).filter((one) => rules.isWanted(one, move));
      const isRepeatable = isRead(move.endpoint.method);
      const mayPass = isRepeatable && violations.some(({ mayBeLag }) => mayBeLag);
      if (!mayPass && waited > 0 && (isAccepted(reply) || violations.length === 0)) {
        lessons.lagMs = Math.max(lessons.lagMs, waited);
      }
      if (!mayPass || waited >= rules.patienceMs) return { reply, violations };
      if (!this.#canAfford(1)) return { reply, violations: [] };
      const wait = Math.min(Math.max(FIRST_POLL_MS, 2 * waited, lessons.lagMs / 3), rules.patienceMs - waited);
      await step.sleep(wait);
      waited += wait;
    }
  }
}
