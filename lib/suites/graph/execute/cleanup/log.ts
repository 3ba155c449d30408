/** Follows each request that bears on cleanup, and writes it to the journal: the intent before, and the result after. */
import { messageOf, warning } from "../../../../core/diagnostic.ts";
import type { JsonObject } from "../../../../core/json.ts";
import { mapValues } from "../../../../core/shape/mod.ts";
import { shorten } from "../../../../core/text.ts";
import { parsePlainPredicate } from "../../../../expr/parse.ts";
import { fieldsReadBy } from "../../../../expr/reads.ts";
import type { Journal } from "../../../../run/journal.ts";
import type { StepRecord } from "../../../../run/record.ts";
import { Redactor } from "../../../../run/redaction.ts";
import type { Run } from "../../../../run/run.ts";
import type { Request } from "../../../../transport/message.ts";
import { nodesOf, type Plan, withUsedPlans } from "../../compose/plan.ts";
import { type BoundNode, isRead, isRepeatable } from "../../project/bound.ts";
import { namesOf } from "../../project/graph.ts";
import type { Caller } from "../caller.ts";
import { cleanupKey, doubtfulTries, type Entry, type Intent, type Result, standingOf } from "./entries.ts";
import type { StoredCaller, Try } from "./entries.ts";
import { cleanupNodesIn, graphNodeNames, storedCleanup } from "./header.ts";
import type { Accepted, UsedPlan } from "./ledger.ts";
import { journalCredentials, withheldMark, withhold, withholdRequest } from "./withheld.ts";

const LONGEST_HINT = 400;

/** What the log needs to know of a request. */
export interface LoggedRequest {
  node: BoundNode;
  inputs: JsonObject;
  variant?: string;
  use?: string;
  owedFor?: object;
}

export type LogResult = (result: Pick<Result, "status" | "error" | "unconfirmed">, accepted?: Accepted) => void;

export class CleanupLog {
  /** The last try of each cleanup, by {@link cleanupKey}. */
  readonly cleanups = new Map<string, Try>();
  /** The `n` of each thing that a cleanup can be owed for: an accepted request's outputs, or a `use` step. */
  readonly numbers = new WeakMap<object, number>();
  count = 0;
  /** By step id, the tries of the creates that are under way or in doubt. */
  #creates = new Map<string, Try[]>();
  #hasMadeSomething = false;
  #listsCleanup: boolean;
  #releasers: Set<string>;
  /** The names of the inputs and outputs that some cleanup reads. */
  #wanted: Set<string>;
  #credentials: Set<string>;
  /** The entries from before the first create, which opens the journal. */
  #waiting: Entry[] = [];
  #journal?: Journal<Entry>;

  /** `open` is called at the first create, so a run that makes nothing writes nothing. */
  constructor(readonly run: Run, plan: Plan, private open?: () => Journal<Entry>) {
    const nodes = cleanupNodesIn(plan);
    const pairings = nodesOf(plan).flatMap(({ pairing }) => pairing ?? []);
    const tested = pairings.flatMap(({ when }) => (when ? fieldsReadBy(parsePlainPredicate(when)) : []));
    this.#listsCleanup = withUsedPlans(plan).some(({ cleanup }) => cleanup.length > 0);
    this.#releasers = new Set(pairings.flatMap(({ node, releasedBy = [] }) => [node.name, ...releasedBy]));
    this.#wanted = new Set([...nodes.flatMap(({ inputs }) => namesOf(inputs)), ...tested]);
    this.#credentials = journalCredentials(nodes);
  }

  /** Gives what to call with the result, unless the request has no bearing on cleanup. */
  intend({ stepId: id, phase }: StepRecord, logged: LoggedRequest, request: Request): LogResult | undefined {
    const { node, inputs, variant, use, owedFor } = logged;
    const isCleanup = phase === "cleanup";
    // A plan that lists its own cleanup does not say which of its steps create, so any that writes may.
    const mayCreate = this.#listsCleanup && !isRead(request.method) && request.method !== "DELETE";
    const isCreate = !isCleanup && (node.pairing !== undefined || mayCreate);
    const bears = this.#releasers.has(node.name) || node.outputs.some(({ name }) => this.#wanted.has(name));
    if (!isCreate && !bears && !isCleanup) return undefined;
    const intent: Intent = {
      type: "intent",
      n: ++this.count,
      id,
      node: node.name,
      phase,
      method: request.method,
      inputs: {},
    };
    intent.inline = node.isInline;
    intent.inputs = this.#kept(inputs);
    if (isCleanup) intent.debt = owedFor && this.numbers.get(owedFor);
    else Object.assign(intent, { detour: variant, use });
    if (isCreate) Object.assign(intent, this.#aboutCreate(logged, request));
    const attempt: Try = { ...intent };
    if (isCleanup) this.cleanups.set(cleanupKey(node.name, intent.debt), attempt);
    if (isCreate) this.#creates.set(id, [...this.#creates.get(id) ?? [], attempt]);
    this.note(intent, isCreate);
    const logResult: LogResult = (result, accepted) => {
      if (accepted) this.numbers.set(accepted.outputs, intent.n);
      attempt.result = { type: "result", n: intent.n, ...result, ...accepted && this.#aboutAccepted(accepted) };
      this.note(attempt.result);
      if (!isCreate) return;
      this.#hasMadeSomething ||= accepted !== undefined;
      const isSettled = standingOf(attempt) !== "unknown" && (result.status ?? 0) < 500;
      if (isSettled && this.#creates.get(id)?.length === 1) this.#creates.delete(id);
    };
    if ((isCleanup ? this.run.cleanupSignal : this.run.signal).aborted) logResult({ error: "unsendable" });
    return logResult;
  }

  noteUse(used: UsedPlan): void {
    const { stepId: id, plan, caller } = used;
    this.numbers.set(used, ++this.count);
    const listing = { nodes: graphNodeNames(plan), listed: storedCleanup(plan) };
    this.note({ type: "use", n: this.count, id, ...listing, caller: this.#storedCaller(caller) });
  }

  /** A journal that cannot be written must not stand in the way of cleanup, so the run goes on without it. */
  note(entry: Entry, opens: boolean = false): void {
    if (!this.open) return;
    this.#waiting.push(entry);
    try {
      if (opens) this.#journal ??= this.open();
      const journal = this.#journal;
      for (const one of journal ? this.#waiting.splice(0) : []) journal?.append(one);
    } catch (thrown) {
      this.open = undefined;
      this.run.warn(warning("no-journal", `${messageOf(thrown)}; aat recover could not finish this run's cleanup`));
    }
  }

  /** Goes on with the journal of an earlier run. */
  resume(): void {
    this.#journal = this.open?.();
  }

  doubtfulCreates(): Try[] {
    return [...this.#creates.values()].flatMap(doubtfulTries);
  }

  /** A journal that says nothing useful is removed, whatever the state. */
  close(state: "done" | "owed" | "checkpoint"): void {
    const isUseful = this.open !== undefined && (this.#hasMadeSomething || this.doubtfulCreates().length > 0);
    this.#journal?.close(isUseful ? state : "done");
  }

  #aboutCreate({ node, inputs }: LoggedRequest, request: Request): Partial<Intent> {
    const { secrets } = this.run;
    this.run.learnFrom(request);
    // Fields are hidden by name here even when the run is told not to, since a journal never holds a credential.
    const hiding = new Redactor(secrets);
    const sent = `${request.method} ${hiding.text(request.url)} with ${JSON.stringify(hiding.data(inputs))}`;
    const written = node.pairing?.written;
    return {
      creates: shorten(sent, LONGEST_HINT),
      repeatable: isRepeatable(request.method) ||
        Object.keys(request.headers).some((name) => /idempotency/i.test(name)),
      cleanup: written && {
        node: written.node,
        request: written.request && withholdRequest(written.request, secrets),
        inputs: Object.keys(written.values ?? {}),
      },
    };
  }

  #aboutAccepted({ outputs, cleanupInputs, caller }: Accepted): Partial<Result> {
    return {
      outputs: this.#kept(outputs),
      cleanupInputs: cleanupInputs && this.#kept(cleanupInputs),
      caller: this.#storedCaller(caller),
    };
  }

  #storedCaller({ plan, as, origin }: Caller): StoredCaller {
    const stored = typeof as === "object" ? { headers: mapValues(as.headers, withheldMark) } : as;
    return { as: stored, origin, planFile: plan.loaded.auth || plan.loaded.headers ? plan.file : undefined };
  }

  #kept(values: JsonObject): JsonObject {
    const names = Object.keys(values).filter((name) => this.#wanted.has(name) && values[name] !== undefined);
    return Object.fromEntries(
      names.map((name) => [name, withhold(name, values[name], this.run.secrets, this.#credentials)]),
    );
  }
}
