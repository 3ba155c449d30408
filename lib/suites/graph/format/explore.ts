/** The manifest's `explore` block, and the names of the checks that it can silence. */
import { listOf, mapOf, oneOf, optional, record, texts } from "../../../core/shape/mod.ts";

export const EXPLORE_CHECKS = [
  "server-error",
  "no-response",
  "schema-violation",
  "lost-write",
  "not-listed",
  "stale-list",
  "side-effect",
  "refusal-changed",
  "not-deleted",
  "wrong-parent",
  "paging",
  "anonymous-access",
  "stranger-access",
  "duplicate-race",
] as const;
export type ExploreCheck = typeof EXPLORE_CHECKS[number];

export const exploreBlock = record("explore", {
  silence: optional(mapOf(listOf(oneOf(EXPLORE_CHECKS, "check"))), "For a node, the checks that do not apply to it."),
  allow: optional(texts, "Nodes to call although they could do harm or leave data behind."),
  skip: optional(texts, "Nodes never to call, other than as a cleanup."),
});
