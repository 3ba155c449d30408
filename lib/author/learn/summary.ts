/** The result of `aat learn` for a terminal: what needs a look, then the totals. */
import { formatDuration } from "../../core/duration.ts";
import { counted, shorten } from "../../core/text.ts";
import type { Painter, Style } from "../../report/terminal/screen.ts";
import type { LearnResult, OperationResult } from "./result.ts";

const LONGEST_LINE = 220;

export function summaryLines(result: LearnResult, painter: Painter): string[] {
  const { summary, operations, departures, findings, written, failing, problems } = result;
  const section = (title: string, lines: string[], style: Style = "bold") =>
    lines.length > 0
      ? [painter.paint(title, style), ...lines.map((line) => `  ${painter.paint(shorten(line, LONGEST_LINE))}`), ""]
      : [];
  const inState = (wanted: OperationResult["state"]) => operations.filter(({ state }) => state === wanted);
  const leftOut = inState("left-out").map(({ node, operation, reason = "" }) =>
    `${node} (${operation}): ${reason.replace(/^it is left out, since /, "")}`
  );
  const leftOutSection = section("Left out. To try one, pass --allow NODE:", leftOut);
  const untried = inState("untried");
  if (untried.length > 0) {
    return [
      ...section("Would be tried, unless a passing plan covers them:", untried.map(({ operation }) => operation)),
      ...leftOutSection,
      `Dry run: ${untried.length} of ${
        counted(operations.length, "operation")
      } would be tried. Nothing was sent or written.`,
    ];
  }
  const pinned = [...Map.groupBy(departures, ({ node }) => node)].map(([node, [first, ...others]]) => {
    const more = others.length > 0 ? ` (and ${others.length} more)` : "";
    return `${node}: ${first.in} ${first.at ?? ""}${first.at ? ": " : ""}${first.message}${more}`;
  });
  const percent = Math.floor(summary.covered * 100 / summary.operations);
  return [
    ...section("No success:", inState("failed").map(({ operation, reason }) => `${operation}: ${reason}`)),
    ...leftOutSection,
    ...section("Departures from the description, now pinned in the graph:", pinned),
    ...section("Set aside:", result.set_aside.map(({ plan, reason }) => `${plan}: ${reason}`)),
    ...section(
      "Server errors:",
      findings.map(({ operation, reason, plan }) => `${plan}: ${operation} answered ${reason}`),
      "yellow",
    ),
    ...section(
      "Your plans that fail, left as they are:",
      failing.map(({ plan, reason }) => `${plan}: ${reason}`),
      "red",
    ),
    ...section("Needs your attention:", problems, "red"),
    `Passing plans cover ${summary.covered} of ${
      counted(summary.operations, "operation")
    } (${percent}%), up from ${summary.covered_before}`,
    `${counted(written.length, "file")} written, ${counted(departures.length, "departure")} pinned, ${
      counted(findings.length, "server error")
    }; ` +
    `${counted(summary.requests, "request")} in ${formatDuration(summary.duration_ms)}`,
    "Next: aat run batch",
  ];
}
