/** Coverage for a terminal: what is covered, what was only tried, what never ran, then the totals. */
import type { Coverage, OperationCoverage, Share } from "./measure.ts";
import { columns, type Painter } from "../terminal/screen.ts";

export function coverageLines({ operations, unmatched, summary }: Coverage, painter: Painter): string[] {
  const name = (row: OperationCoverage) => [painter.paint(row.operation), painter.paint(row.operation_id ?? "", "dim")];
  const statuses = (row: OperationCoverage, seen: boolean) =>
    row.statuses.filter(({ calls }) => calls > 0 === seen).map(({ status }) => status);
  const cells = (row: OperationCoverage) => {
    const others = row.other_statuses.map(({ status }) =>
      /^\d/.test(status) ? painter.paint(`${status} (undocumented)`, "yellow") : painter.paint(status, "green")
    );
    const seen = [...statuses(row, true).map((status) => painter.paint(status, "green")), ...others];
    return [...name(row), String(row.calls), seen.join(" "), painter.paint(statuses(row, false).join(" "), "dim")];
  };
  const table = (rows: OperationCoverage[]) =>
    rows.length > 0 ? [["OPERATION", "", "CALLS", "SEEN", "NOT SEEN"], ...rows.map(cells)] : [];
  const section = (title: string, rows: string[][]) =>
    rows.length > 0 ? [painter.paint(title, "bold"), ...columns(rows, "  "), ""] : [];
  const total = (label: string, { covered, total, percent }: Share) =>
    total > 0 ? [[label, `${covered}/${total}`, `${percent}%`]] : [];
  return [
    ...section("Covered:", table(operations.filter((row) => row.successes > 0))),
    ...section("Tried, with no success:", table(operations.filter((row) => row.calls > 0 && row.successes === 0))),
    ...section("Never ran:", operations.filter((row) => row.calls === 0).map(name)),
    ...section("Not in the contract:", unmatched.map((request) => [painter.paint(request)])),
    ...columns([...total("Operations:", summary.operations), ...total("Documented statuses:", summary.statuses)]),
  ];
}
