/** Checks that shards were run in the same way. Otherwise no one system has passed the whole batch. */
import { problem } from "../../core/diagnostic.ts";
import { type Json, sortedJson } from "../../core/json.ts";
import { basename, displayPath, join } from "../../core/path.ts";
import type { Batch } from "../archive/rows.ts";
import { archiveIn, openRun, type StoredRun } from "../archive/read.ts";

/** The options of a run that choose what is called, or how strictly it is checked. */
const OPTIONS = ["vars", "overrides", "servers", "targets", "headers", "oasValidate", "noMutations"];
/** Options that name a file, which lies elsewhere on each machine. */
const FILE_OPTIONS = ["envConfig", "overlay"];

/** What must be the same in every shard, by the words for it. */
type Facts = Map<string, string>;

function addRunFacts(facts: Facts, { metadata, steps }: StoredRun): void {
  const invocation = (metadata.invocation ?? {}) as Record<string, Json | undefined>;
  facts.set("the environment", metadata.environment ?? "none");
  facts.set("the graph's version", metadata.graphVersion ?? "none");
  for (const name of OPTIONS) facts.set(`the option ${name}`, sortedJson(invocation[name] ?? null));
  for (const name of FILE_OPTIONS) facts.set(`the option ${name}`, basename(String(invocation[name] ?? "none")));
  // A later request may go wherever a response says, so only the first tells where the API is.
  const first = steps.at(0)?.load();
  const host = URL.parse(first?.request?.url ?? "")?.host;
  if (first && host) facts.set(`the host of ${first.node}`, host);
}

function factsOf(folder: string, { metadata, runs }: Batch): Facts {
  const facts: Facts = new Map([
    ["the version of aat", metadata.toolVersion],
    ["the layers", JSON.stringify([metadata.layers ?? [], metadata.layerGroups ?? []])],
  ]);
  for (const { runId } of runs) {
    if (runId && archiveIn(join(folder, runId))) addRunFacts(facts, openRun(join(folder, runId)));
  }
  return facts;
}

export function checkAlike(shards: readonly { folder: string; batch: Batch }[]): void {
  const seen = new Map<string, { value: string; folder: string }>();
  for (const { folder, batch } of shards) {
    for (const [fact, value] of factsOf(folder, batch)) {
      const other = seen.get(fact) ?? { value, folder };
      seen.set(fact, other);
      if (other.value === value) continue;
      const message = `the shards were not run alike: ${fact} is ${other.value} in ${displayPath(other.folder)}, ` +
        `but ${value} in ${displayPath(folder)}`;
      throw problem("mixed-shards", message, { advice: "if each shard is meant to have its own, pass --allow-mixed" });
    }
  }
}
