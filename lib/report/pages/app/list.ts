/** Runs and batches as rows. */
import type { PastRun } from "../views/history.ts";
import type { Listed } from "../views/list.ts";
import { type Child, el, h } from "./dom.ts";
import { badge, mark, toneOf, took, when } from "./parts.ts";
import { here, link, segment, withParameter } from "./source.ts";

const PAGE_SIZE = 50;

export function pathOf({ type, ref }: Pick<Listed, "type" | "ref">): string {
  return `/${type === "run" ? "runs" : "batches"}/${segment(ref)}`;
}

function row(listed: PastRun): HTMLElement {
  const { type, ref, title, outcome, error, skipReason, saved, variant, badges, batch, flaky, passed, total } = listed;
  const isBatch = type === "batch" && !batch;
  const tags = [
    isBatch && badge("batch", "busy"),
    saved && badge(`★ ${ref}`, "busy"),
    flaky && badge(`flaky: ${flaky}`, "warn"),
    ...[...variant, ...badges].map((text) => badge(text)),
    batch && badge("in a batch"),
  ];
  return link(
    `a.row.tall.${toneOf(outcome)}`,
    pathOf(listed),
    mark(outcome),
    h(
      "span.name",
      h("b", title),
      tags.map((tag) => tag && [" ", tag]),
      error && h("small.why", error),
      skipReason && h("small.dim", `Skipped: ${skipReason}`),
    ),
    total !== undefined && h("span.count", `${passed}/${total} ${isBatch ? "runs" : "steps"}`),
    h("span.time", took(listed.durationMs)),
    when(listed.timestamp),
  );
}

/** How many rows the address asks for. */
export function rowLimit(): number {
  return Number(here().searchParams.get("limit")) || PAGE_SIZE;
}

/** Ask for one row more than {@link rowLimit}, which tells whether there are more. */
export function rows(listed: PastRun[]): Child {
  const limit = rowLimit();
  const more = link("a.button", withParameter("limit", String(limit * 4)), "Show more");
  more.dataset.focus = "more";
  return [
    h("div.rows.card", listed.slice(0, limit).map(row)),
    listed.length > limit && el("p", { "data-replace": true }, more),
  ];
}
