/** `spectest.log.yaml`: what a suite was generated from, and each update since. */
import { problem } from "../../core/diagnostic.ts";
import { kindOf, readSource } from "../../core/files.ts";
import { dirname, displayPath, join } from "../../core/path.ts";
import { anything, decode, type Infer, integerFrom, listOf, mapOf, oneOf, optional } from "../../core/shape/mod.ts";
import { record, required, spanOf, text } from "../../core/shape/mod.ts";

const names = listOf(text);

const catalogEntry = record("catalogue entry", {
  hash: optional(text, "Changes when the operation does."),
  status: optional(oneOf(["active", "removed"]), "A removed operation keeps its entry."),
  sig: optional(anything, "Its inputs, statuses and security schemes, for people and models to read."),
});

const WHO_AND_WHEN = {
  at: optional(text, "When, in RFC 3339."),
  by: optional(text, "`ai` for a generator, and `user` for edits by hand."),
  after_hash: required(text, "The suite's hash afterwards."),
};

const change = record("change", {
  target: required(oneOf(["analysis", "seed", "setup", "scenario"]), "What kind of thing changed."),
  id: optional(text, "Its name."),
  reason: optional(text, "Why."),
  before: optional(anything, "What it was."),
  after: optional(anything, "What it became. Null deletes it."),
});

const update = record("update", {
  n: required(integerFrom(1), "Counts from 1, with no gaps."),
  ...WHO_AND_WHEN,
  note: optional(text, "What happened, in words."),
  trigger: optional(
    record("trigger", {
      openapi: optional(mapOf(names), "The operations that were `added`, `changed`, `removed` and `restored`."),
      requirements: optional(mapOf(text), "Their `before_hash` and `after_hash`."),
    }),
    "What had changed.",
  ),
  catalog_patch: optional(mapOf(catalogEntry), "Entries that replace the catalogue's."),
  impact: optional(
    record("impact", { setups: optional(names, "By name."), scenarios: optional(names, "By id.") }),
    "What uses the changed operations.",
  ),
  create: optional(mapOf(anything), "The `seed`, `setup` and `scenarios` that it added."),
  change: optional(listOf(change), "What it rewrote."),
});

export const logFile = record("log", {
  version: optional(oneOf(["1"], "version"), "Always 1."),
  base: required(
    record("base", {
      ...WHO_AND_WHEN,
      spectest: optional(text, "The tool that wrote it."),
      requirements_hash: optional(text, "Of the requirements."),
      api_catalog: optional(mapOf(catalogEntry), "Each operation, as `GET {server}/path`."),
    }),
    "How the suite began.",
  ),
  update: optional(listOf(update), "Oldest first."),
});

export type Log = Infer<typeof logFile>;
export type Update = Infer<typeof update>;
export type Change = Infer<typeof change>;
export type Catalog = Record<string, Infer<typeof catalogEntry>>;

export function logBeside(suitePath: string): string {
  return join(dirname(suitePath), "spectest.log.yaml");
}

export function readLog(path: string): Log {
  if (!kindOf(path)) {
    throw problem("no-log", `there is no log at ${displayPath(path)}`, {
      advice: "aat spectest generate writes one beside the suite",
    });
  }
  const log = decode(logFile, readSource(path));
  const stray = log.update?.find(({ n }, index) => n !== index + 1);
  if (stray) throw problem("bad-log", "updates must be numbered from 1, with no gaps", { span: spanOf(stray, "n") });
  return log;
}

export function latestHash({ base, update = [] }: Log): string {
  return (update.at(-1) ?? base).after_hash;
}

export function catalogOf({ base, update = [] }: Log): Catalog {
  return Object.assign({}, base.api_catalog, ...update.map(({ catalog_patch }) => catalog_patch));
}

export function requirementsHashOf({ base, update = [] }: Log): string | undefined {
  return update.map(({ trigger }) => trigger?.requirements?.after_hash).findLast(Boolean) ?? base.requirements_hash;
}
