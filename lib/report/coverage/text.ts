/** Coverage for a terminal: what ran, then what never did, then the totals. */
import type { Coverage, OperationCoverage, Share } from "./measure.ts";
import { columns, type Painter } from "../terminal/screen.ts";

export function coverageLines({ operations, unmatched, summary }: Coverage, painter: Painter): string[] {
  const name = (row: OperationCoverage) => [painter.paint(row.operation), painter.paint(row.operation_id ?? "", "dim")];
  const statuses = (row: OperationCoverage, seen: boolean) =>
    row.statuses.filter(({ calls }) => calls > 0 === seen).map(({ status }) => status);
  const ran = operations.filter((row) => row.calls > 0).map((row) => {
    const others = row.other_statuses.map(({ status }) =>
      /^\d/.test(status) ? painter.paint(`${status} (undocumented)`, "yellow") : painter.paint(status, "green")
    );
    const seen = [...statuses(row, true).map((status) => painter.paint(status, "green")), ...others];
    return [...name(row), String(row.calls), seen.join(" "), painter.paint(statuses(row, false).join(" "), "dim")];
  });
  const section = (title: string, rows: string[][]) =>
    rows.length > 0 ? [painter.paint(title, "bold"), ...columns(rows, "  "), ""] : [];
  const total = (label: string, { covered, total, percent }: Share) =>
    total > 0 ? [[label, `${covered}/${total}`, `${percent}%`]] : [];
  return [
    ...section("Ran:", ran.length > 0 ? [["OPERATION", "", "CALLS", "SEEN", "NOT SEEN"], ...ran] : []),
    ...section("Never ran:", operations.filter((row) => row.calls === 0).map(name)),
    ...section("Not in the contract:", unmatched.map((request) => [painter.paint(request)])),
    ...columns([...total("Operations:", summary.operations), ...total("Documented statuses:", summary.statuses)]),
  ];
}
