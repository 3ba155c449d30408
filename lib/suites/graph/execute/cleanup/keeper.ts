/** Keeps a plan's journal: the intent before each request that bears on cleanup, and the result after. */
import { messageOf, warning } from "../../../../core/diagnostic.ts";
import type { JsonObject } from "../../../../core/json.ts";
import { REDACTED } from "../../../../core/secrets.ts";
import { isSensitiveName } from "../../../../core/sensitive/names.ts";
import { shorten } from "../../../../core/text.ts";
import { Journal } from "../../../../run/journal.ts";
import type { StepRecord } from "../../../../run/record.ts";
import { Redactor } from "../../../../run/redaction.ts";
import type { Request } from "../../../../transport/message.ts";
import type { Call } from "../call.ts";
import type { Flow } from "../flow.ts";
import { cleanupChain, type GraphNode } from "../../project/graph.ts";
import { isRead } from "../../project/methods.ts";
import type { Settings } from "../../workspace.ts";
import { cleanupKey, type Entry, type Header, type Result, type Sending, standingOf } from "./entries.ts";
import { credentialInputs, withhold } from "./withheld.ts";

const LONGEST_HINT = 400;

export type Settle = (result: Omit<Result, "type" | "n">) => void;

export class Keeper {
  /** The last try of each cleanup, by {@link cleanupKey}. */
  readonly cleanups = new Map<string, Sending>();
  /** An accepted request is known by its outputs, which the ledger and every chain share. */
  readonly numbers = new WeakMap<JsonObject, number>();
  readonly cleanupNodes: GraphNode[];
  count = 0;
  #creates: Sending[] = [];
  #releasers: Set<string>;
  #wanted: Set<string>;
  #credentials: Set<string>;
  #waiting: Entry[] | undefined = [];
  #journal?: Journal<Entry>;

  /** `open` is called at the first create, so a run that makes nothing writes nothing. */
  constructor(readonly flow: Flow, readonly open: () => Journal<Entry>) {
    const { project, project: { graph }, plan } = flow;
    const listed = (plan.loaded.execution.cleanup ?? []).map(({ node }) => graph.nodes[node]);
    const used = [...new Set([...plan.steps, ...plan.verification].map(({ node }) => graph.nodes[node])), ...listed];
    const nodes = this.cleanupNodes = [...new Set([...listed, ...used.flatMap((node) => cleanupChain(graph, node))])];
    const pairings = [...used, ...nodes].flatMap(({ cleanup }) => cleanup ?? []);
    this.#releasers = new Set(pairings.flatMap(({ node, releasedBy = [] }) => [node, ...releasedBy]));
    const tested = pairings.flatMap(({ when }) => when?.match(/[A-Za-z_][\w-]*/g) ?? []);
    this.#wanted = new Set([...nodes.flatMap(({ inputs }) => inputs.map(({ name }) => name)), ...tested]);
    this.#credentials = credentialInputs(project, nodes);
  }

  /** Gives what to call with the result, unless the request has no bearing on cleanup. */
  intend(record: StepRecord, { node, inputs, debt }: Call, { method, url }: Request): Settle | undefined {
    const { run, plan } = this.flow;
    const { stepId: id, phase } = record;
    // A plan that lists its own cleanup does not say which of its steps create, so any that writes may.
    const isCreate = phase !== "cleanup" &&
      (node.cleanup || (plan.loaded.execution.cleanup?.length && !isRead(method)));
    const bears = this.#releasers.has(node.name) || node.outputs.some(({ name }) => this.#wanted.has(name));
    if (!isCreate && !bears && phase !== "cleanup") return undefined;
    const sending: Sending = {
      type: "intent",
      n: ++this.count,
      id,
      node: node.name,
      phase,
      method,
      inputs: this.#kept(inputs),
      detour: phase === "cleanup" ? undefined : this.flow.detour,
    };
    if (isCreate) {
      run.secrets.addUrl(url);
      const hiding = new Redactor(run.secrets);
      sending.creates = shorten(
        `${method} ${hiding.text(url)} with ${JSON.stringify(hiding.data(inputs))}`,
        LONGEST_HINT,
      );
      this.#creates.push(sending);
    } else if (phase === "cleanup") {
      sending.debt = debt && this.numbers.get(debt.outputs);
      this.cleanups.set(cleanupKey(node.name, sending.debt), sending);
    }
    this.note({ ...sending }, Boolean(isCreate));
    const settle: Settle = ({ outputs, ...rest }) => {
      if (outputs) this.numbers.set(outputs, sending.n);
      this.note(sending.result = { type: "result", n: sending.n, ...rest, outputs: outputs && this.#kept(outputs) });
    };
    if ((phase === "cleanup" ? run.cleanupSignal : run.signal).aborted) settle({ error: "unsendable" });
    return settle;
  }

  /** A journal that cannot be written must not stand in the way of cleanup, so the run goes on without it. */
  note(entry: Entry, opens: boolean = false): void {
    this.#waiting?.push(entry);
    try {
      if (opens && this.#waiting) this.#journal ??= this.open();
      if (this.#journal) { for (const one of this.#waiting?.splice(0) ?? []) this.#journal.append(one); }
    } catch (thrown) {
      this.#waiting = undefined;
      this.flow.run.warn(
        warning("no-journal", `${messageOf(thrown)}; aat recover could not finish this run's cleanup`),
      );
    }
  }

  /** Goes on with the journal of an earlier run. */
  resume(): void {
    this.#journal = this.open();
  }

  /** The journal stays while there is something that a later try could put right. */
  close(isCheckpoint: boolean): void {
    const made = this.#creates.some((one) => ["accepted", "unknown"].includes(standingOf(one)));
    const isOwed = this.#creates.some(({ result }) => !result) ||
      this.cleanups.values().some((one) => ["failed", "unknown"].includes(standingOf(one)));
    this.#journal?.close(!made || !this.#waiting ? "done" : isCheckpoint ? "checkpoint" : isOwed ? "owed" : "done");
  }

  #kept(values: JsonObject): JsonObject {
    const { secrets } = this.flow.run;
    const names = Object.keys(values).filter((name) => this.#wanted.has(name) && values[name] !== undefined);
    return Object.fromEntries(names.map((name) => [name, withhold(name, values[name], secrets, this.#credentials)]));
  }
}

/** Base URLs as a journal keeps them. */
export function routesOf({ flow: { target, run }, cleanupNodes }: Keeper): Header["routes"] {
  const shown = (url = ""): string => run.secrets.hide(url).replace(/(?<=\/\/)[^/]*@|\?.*/g, "");
  return Object.fromEntries(cleanupNodes.map(({ name }) => [name, shown(target.route(name).baseUrl)]));
}

/** Call it before the plan's cleanup is deferred, so that the journal is closed after it. */
export function keepJournal(flow: Flow, folder: string, invocation: Settings): void {
  const { run, plan: { name: planName, file, loaded, steps, verification } } = flow;
  const keeper: Keeper = flow.journal = new Keeper(flow, () => {
    const settings = { ...run.redactor.record(invocation) };
    const isSecret = (name: string, value: string) => isSensitiveName(name) && !/^\w+:\/\//.test(value);
    settings.vars &&= Object.fromEntries(
      Object.entries(settings.vars).map(([name, value]) => [name, isSecret(name, value) ? REDACTED : value]),
    );
    const header: Header = {
      ...{ planName, file, settings },
      nodes: [...new Set([...steps, ...verification].map(({ node }) => node))],
      listed: loaded.execution.cleanup ?? [],
      hasOwnAuth: Boolean(loaded.auth ?? loaded.headers),
      routes: routesOf(keeper),
    };
    return Journal.create(folder, run.id, header);
  });
  run.defer(({ outcome }) => keeper.close(outcome === "stopped"));
}
