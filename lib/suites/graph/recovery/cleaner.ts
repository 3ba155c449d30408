/** A plan's cleanup, run again from its journal: what was done is not repeated, and what is in doubt is not risked. */
import { type JsonObject, own } from "../../../core/json.ts";
import { Cleaner, type Errand } from "../execute/cleanup/cleaner.ts";
import type { Accepted } from "../execute/cleanup/ledger.ts";
import { valueText } from "../language/values.ts";
import { cleanupChain } from "../project/graph.ts";
import { isRead, isRepeatable, methodOf } from "../project/methods.ts";
import { cleanupKey, type Sending, standingOf } from "../execute/cleanup/entries.ts";
import type { Keeper } from "../execute/cleanup/keeper.ts";
import { isWithheld } from "../execute/cleanup/withheld.ts";

export interface Item {
  /** The last three may have left something behind. `owed` is what a dry run would send. */
  state: "cleaned" | "already-gone" | "owed" | "held" | "failed" | "may-exist";
  node: string;
  /** The step whose resource it is. */
  step?: string;
  /** Its inputs, or for `may-exist` its request. */
  sent: string;
  detail?: string;
}

export interface CleanerOptions {
  dryRun?: boolean;
  /** Also send what may already have taken effect. */
  force?: boolean;
  /** Values for the cleanup inputs that were credentials, by name. */
  inputs?: Record<string, string>;
}

export class RecoveryCleaner extends Cleaner {
  readonly items: Item[] = [];

  /** `doubts` are the plan's own steps that got no answer. */
  constructor(readonly keeper: Keeper, readonly doubts: readonly Sending[], readonly options: CleanerOptions) {
    super(keeper.flow);
  }

  protected override async send(errand: Errand): Promise<Accepted | undefined> {
    const { node, inputs, chain } = errand;
    const { keeper, flow: { project, run }, options } = this;
    const lastTry = (name: string) =>
      keeper.cleanups.get(cleanupKey(name, chain[0] && keeper.numbers.get(chain[0].outputs)));
    const earlier = lastTry(node.name);
    const next = node.cleanup && lastTry(node.cleanup.node);
    const standing = earlier && standingOf(earlier);
    const method = methodOf(project, node);
    // A read that decides on the next cleanup is made afresh while that one is unsettled: it may have gone through.
    const isStale = isRead(method) && chain.length > 0 && next && !["accepted", "gone"].includes(standingOf(next));
    if (standing === "accepted" && !isStale) {
      return { id: earlier!.id, node, inputs, outputs: earlier!.result!.outputs! };
    }
    if (standing === "gone") return undefined;

    const sent = Object.entries(run.redactor.data(inputs)).map(([name, value]) => `${name}=${valueText(value)}`).join(
      " ",
    );
    const report = (state: Item["state"], detail?: string): undefined =>
      void this.items.push({ state, node: node.name, step: chain[0]?.id, sent, detail });
    const lacking = Object.keys(inputs).find((name) => isWithheld(inputs[name]));
    if (lacking) {
      return report("held", `${lacking} is a credential, which no journal keeps; pass --input ${lacking}=VALUE`);
    }
    const rival = standing === "unknown" ? earlier : this.#rivalOf(errand);
    if (rival && !isRepeatable(method) && !options.force) {
      return report(
        "held",
        `${rival.id} was in flight and may have gone through; check, then pass --force or --forget`,
      );
    }
    if (options.dryRun) {
      const rest = cleanupChain(project.graph, node).map(({ name }) => name).join(", ");
      return report("owed", rest ? `then, as its answer decides: ${rest}` : undefined);
    }
    const done = await super.send(errand);
    const tried = lastTry(node.name);
    if (done) return report("cleaned") ?? done;
    if (!tried || standingOf(tried) !== "gone") return report("failed");
    report("already-gone");
    // Our own earlier try removed it, so the rest of the chain is still owed.
    return standing === "unknown" && !isRead(method) ? { id: tried.id, node, inputs, outputs: {} } : undefined;
  }

  /** A step of the plan that was in flight, and would have released the same resource. */
  #rivalOf({ node, inputs, chain }: Errand): Sending | undefined {
    const releasers = [node.name, ...chain.at(-1)?.node.cleanup?.releasedBy ?? []];
    const agrees = (sent: JsonObject): boolean =>
      Object.keys(inputs).every((name) =>
        own(sent, name) === undefined || valueText(sent[name]) === valueText(inputs[name])
      );
    return this.doubts.find((doubt) => releasers.includes(doubt.node) && agrees(doubt.inputs));
  }
}
