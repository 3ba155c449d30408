/** A plan's cleanup, run again from its journal: what was done is not repeated, and what is in doubt is not risked. */
import { type JsonObject, own } from "../../../core/json.ts";
import { mapValues } from "../../../core/shape/mod.ts";
import { valueText } from "../../../expr/values.ts";
import type { RecoveryItem } from "../../../run/recovery.ts";
import { Cleaner, type CleanupResult, type CleanupTask } from "../execute/cleaner.ts";
import { cleanupKey, standingOf, type Try } from "../execute/cleanup/entries.ts";
import type { CleanupLog } from "../execute/cleanup/log.ts";
import { isWithheld } from "../execute/cleanup/withheld.ts";
import type { Flow } from "../execute/flow.ts";
import { type BoundNode, cleanupNodesOf, isRead, isRepeatable, methodOf } from "../project/bound.ts";
import { namesOf } from "../project/graph.ts";

export interface CleanerOptions {
  dryRun?: boolean;
  /** Also send what may already have taken effect. */
  force?: boolean;
  /** Values for the cleanup inputs and headers that were credentials, by name. */
  inputs?: Record<string, string>;
}

/** What the journal says beyond the ledger. */
export interface Recollection {
  log: CleanupLog;
  /** The plan's own steps that got no answer. */
  unanswered: readonly Try[];
  /** Why a cleanup is not sent as the run would have sent it, if it is not. */
  difference(node: BoundNode): string | undefined;
}

/** The name of a credential that a cleanup needs, and that neither the journal nor the command line has. */
function lackingCredential({ node, inputs, caller: { as } }: CleanupTask): string | undefined {
  const written = mapValues(node.template.request.headers ?? {}, ({ text }) => text);
  const values = { ...written, ...typeof as === "object" ? as.headers : {}, ...inputs };
  return Object.keys(values).find((name) => isWithheld(values[name]));
}

export class RecoveryCleaner extends Cleaner {
  readonly items: RecoveryItem[] = [];

  constructor(flow: Flow, readonly past: Recollection, readonly options: CleanerOptions) {
    super(flow);
  }

  protected override distrust({ node }: CleanupTask): string | undefined {
    const difference = this.past.difference(node);
    return difference && `was told that it is not there, but ${difference}; check, then pass --forget`;
  }

  protected override async send(task: CleanupTask): Promise<CleanupResult> {
    const { node, inputs, chain, caller, owedFor } = task;
    const { past: { log }, options } = this;
    const lastTry = (name: string): Try | undefined =>
      log.cleanups.get(cleanupKey(name, owedFor && log.numbers.get(owedFor)));
    const earlier = lastTry(node.name);
    const next = node.pairing && lastTry(node.pairing.node.name);
    const standing = earlier && standingOf(earlier);
    const method = methodOf(node);
    // A read that decides on the next cleanup is made afresh while that one is unsettled: it may have gone through.
    const isStale = isRead(method) && chain.length > 0 && next && !["accepted", "gone"].includes(standingOf(next));
    if (earlier?.result?.outputs && standing === "accepted" && !isStale) {
      return { state: "cleaned", accepted: { id: earlier.id, node, inputs, outputs: earlier.result.outputs, caller } };
    }
    if (standing === "gone") return { state: "gone" };

    const shown = Object.entries(this.flow.run.redactor.data(inputs)).map(([name, value]) =>
      `${name}=${valueText(value)}`
    );
    const report = (state: RecoveryItem["state"], detail?: string): CleanupResult => {
      this.items.push({ state, node: node.name, step: chain[0]?.id, sent: shown.join(" "), detail });
      return { state: "skipped" };
    };
    const lacking = lackingCredential(task);
    if (lacking) {
      return report("held", `${lacking} is a credential, which no journal keeps; pass --input ${lacking}=VALUE`);
    }
    const inFlight = standing === "unknown" ? earlier : this.#releaserInFlight(task);
    if (inFlight && !isRepeatable(method) && !options.force) {
      return report(
        "held",
        `${inFlight.id} was in flight and may have gone through; check, then pass --force or --forget`,
      );
    }
    if (options.dryRun) {
      const rest = namesOf(cleanupNodesOf(node)).join(", ");
      return report("owed", rest ? `then, as its answer decides: ${rest}` : undefined);
    }
    const result = await super.send(task);
    if (result.state === "failed") report("failed", result.reason);
    else if (result.state !== "skipped") report(result.state === "gone" ? "already-gone" : "cleaned");
    return result;
  }

  /** A step of the plan that got no answer, and would have released the same resource. */
  #releaserInFlight({ node, inputs, chain }: CleanupTask): Try | undefined {
    const releasers = [node.name, ...chain.at(-1)?.node.pairing?.releasedBy ?? []];
    const agrees = (sent: JsonObject): boolean =>
      Object.keys(inputs).every((name) =>
        own(sent, name) === undefined || valueText(sent[name]) === valueText(inputs[name])
      );
    return this.past.unanswered.find((one) => releasers.includes(one.node) && agrees(one.inputs));
  }
}
