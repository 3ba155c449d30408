/** Plans over time: the list of them all, and one plan's runs. */
import type { History, PastRun } from "../views/history.ts";
import { type Child, el, h } from "./dom.ts";
import { tile } from "./figures.ts";
import { filterBox, searchable } from "./filter.ts";
import { pathOf, rowLimit, rows } from "./list.ts";
import { badge, empty, mark, type Page, toneOf, took } from "./parts.ts";
import { ask, href, link, segment } from "./source.ts";

const MOST_BARS = 200;

function describe({ outcome, durationMs, timestamp, variant, flaky }: PastRun): string {
  const facts = [
    outcome,
    took(durationMs),
    new Date(timestamp).toLocaleString(),
    ...variant,
    flaky && `flaky: ${flaky}`,
  ];
  return facts.filter(Boolean).join(" · ");
}

/** A bar for each run, oldest first, as tall as the run was long. The rows beneath serve the keyboard. */
function bars(runs: PastRun[], areLinks: boolean): HTMLElement[] {
  const longest = runs.reduce((most, { durationMs = 0 }) => Math.max(most, durationMs), 1);
  return runs.toReversed().map((run) => {
    const classes = `${toneOf(run.outcome)}${run.flaky ? ".flaky" : ""}`;
    const target = areLinks ? { href: href(pathOf(run)), "data-to": pathOf(run), tabindex: -1 } : {};
    const style = `height:${(run.durationMs ?? 0) / longest * 100}%`;
    return el(`${areLinks ? "a" : "i"}.${classes}`, { ...target, style, title: describe(run) });
  });
}

function planRow({ plan, total, passed, flaky, medianMs, runs }: History): HTMLElement {
  const [{ outcome }] = runs;
  const row = link(
    `a.row.tall.${toneOf(outcome)}`,
    `/plans/${segment(plan)}`,
    mark(outcome),
    h("span.name", h("b", plan), flaky > 0 && [" ", badge(`${flaky} flaky`, "warn")]),
    h("span.bars.small", bars(runs, false)),
    h("span.count", `${passed}/${total} passed`),
    h("span.time", took(medianMs)),
  );
  return searchable(row, plan, outcome, flaky > 0 ? "flaky" : "");
}

export async function planList(): Promise<Child> {
  const plans = await ask<History[]>("/plans");
  if (plans.length === 0) return empty("No plan has run yet.");
  return [h("div.tools", filterBox("Filter plans")), h("div.rows.card", plans.map(planRow))];
}

export async function historyPage(plan: string): Promise<Page> {
  const base = `/plans/${segment(plan)}`;
  const { total, passed, flaky, medianMs, runs } = await ask<History>(`${base}?limit=${rowLimit() + 1}`);
  const drawn = runs.slice(0, Math.min(rowLimit(), MOST_BARS));
  const figures = [
    h(
      "div.tiles",
      tile(passed, "passed", "good"),
      total > passed && tile(total - passed, "did not pass", "bad"),
      flaky > 0 && tile(flaky, "flaky", "warn"),
      tile(took(medianMs), "median time"),
    ),
    h("div.card.chart", h("div.bars", bars(drawn, true))),
    h("p.dim", "Oldest first. A bar is as tall as its run was long, and a dot marks a flaky run."),
  ];
  const body = [
    h("div.heading", h("h1", `History of ${plan}`)),
    runs.length === 0 ? empty("No run of this plan has ended.") : [figures, rows(runs)],
  ];
  return { title: `History of ${plan}`, crumbs: [["plans", "/?view=plans"], [plan, base]], body, live: true };
}
