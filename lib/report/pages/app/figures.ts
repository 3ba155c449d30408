/** Latency and coverage. */
import type { Coverage, OperationCoverage, Share } from "../../coverage/measure.ts";
import type { LatencyRow } from "../views/latency.ts";
import { type Child, el, h } from "./dom.ts";
import { badge, empty, mark, section, table, took } from "./parts.ts";
import { ask } from "./source.ts";

/** A bar in a track, from and to fractions of it. */
export function bar(from: number, length: number, classes: string): HTMLElement {
  return el(`i.${classes}`, { style: `left:${from * 100}%;width:${length * 100}%` });
}

export function tile(figure: Child, label: string, tone = "quiet"): HTMLElement {
  return h(`div.tile.${tone}`, h("b", figure), h("span", label));
}

export function latency(rows: LatencyRow[]): Child {
  const slowest = rows.reduce((most, { max }) => Math.max(most, max), 1);
  return table(
    ["Operation", "Calls#", "p50#", "p90#", "p99#", "Max#", "p50, p90 and max"],
    rows.map(({ node, count, p50, p90, p99, max }) => [
      node,
      count,
      ...[p50, p90, p99, max].map(took),
      h(
        "span.track.wide",
        bar(0, max / slowest, "busy.faint"),
        bar(0, p90 / slowest, "busy.faint"),
        bar(0, p50 / slowest, "busy"),
      ),
    ]),
  );
}

function coverageMark({ successes, calls }: OperationCoverage): Child {
  if (successes > 0) return h("span.state", mark("passed"), "covered");
  return calls > 0 ? h("span.state", mark("tried"), "tried") : h("span.state.dim", mark("not called"), "not called");
}

export async function coverage(base: string): Promise<Child> {
  const measured = await ask<Coverage | null>(`${base}/coverage`);
  if (!measured) return empty("Coverage needs a project with an OpenAPI file or gRPC descriptors.");
  const { summary, operations, unmatched } = measured;
  const share = ({ covered, total, percent }: Share, label: string) =>
    total > 0 && tile(`${percent}%`, `${covered} of ${total} ${label}`);
  const rows = operations.toSorted((a, b) =>
    Math.sign(b.successes) - Math.sign(a.successes) || Math.sign(b.calls) - Math.sign(a.calls)
  ).map((row) => [
    coverageMark(row),
    h("code", row.operation),
    row.operation_id,
    row.calls,
    [
      row.statuses.map(({ status, calls }) => [badge(status, calls > 0 ? "good" : "quiet"), " "]),
      row.other_statuses.map((
        { status },
      ) => [/^\d/.test(status) ? badge(`${status} undocumented`, "warn") : badge(status, "good"), " "]),
    ],
  ]);
  return [
    h("div.tiles", share(summary.operations, "operations"), share(summary.statuses, "documented statuses")),
    h(
      "p.dim",
      "An operation is covered once a test has asked for a success and got one. Any other call only tried it.",
    ),
    table(["", "Operation", "Id", "Calls#", "Statuses seen"], rows),
    section("Not in the contract", ...unmatched.map((request) => h("p.line", request))),
  ];
}
