/** Prints a validation report, as text or JSON, and gives its exit code. */
import { hasErrors } from "../../lib/core/diagnostic.ts";
import { noticeOf } from "../../lib/core/place.ts";
import { drawDiagnostics, indented } from "../../lib/report/terminal/draw.ts";
import { stdout } from "../../lib/report/terminal/screen.ts";
import type { Section } from "../../lib/suites/graph/project/mod.ts";
import { flag, type FlagValues } from "../frame/command.ts";
import { jsonProblem, MANIFEST_FLAG } from "../frame/project.ts";

export const REPORT_FLAGS = {
  ...MANIFEST_FLAG,
  strict: flag.boolean("fail on warnings too"),
  json: flag.boolean("print the report as JSON"),
};

export const onProblem = jsonProblem((error) => ({ valid: false, error, sections: [] }));

const STYLES = { OK: "green", WARN: "yellow", FAILED: "red" } as const;

export interface Wording {
  /** Such as `Project validation`. */
  title: string;
  passed: "PASSED" | "OK";
  /** For a report of one section, which is then printed as a single line. */
  brief?: boolean;
}

export function report(
  sections: readonly Section[],
  { strict, json }: FlagValues<typeof REPORT_FLAGS>,
  wording: Wording,
): number {
  const statusOf = ({ diagnostics }: Section): keyof typeof STYLES =>
    diagnostics.length === 0 ? "OK" : strict || hasErrors(diagnostics) ? "FAILED" : "WARN";
  const [failed, warned] = ["FAILED", "WARN"].map((status) =>
    sections.filter((section) => statusOf(section) === status).length
  );
  if (json) {
    const rows = sections.map((one) => ({
      ...one,
      status: statusOf(one).toLowerCase(),
      diagnostics: one.diagnostics.map(noticeOf),
    }));
    stdout.json({ valid: failed === 0, sections: rows });
    return failed > 0 ? 1 : 0;
  }
  const width = Math.max(...sections.map(({ name }) => name.length + 1));
  for (const section of sections) {
    const { name, detail, diagnostics, notes = [] } = section;
    const status = stdout.paint(statusOf(section), STYLES[statusOf(section)]);
    const beneath = [...drawDiagnostics(diagnostics, stdout), ...notes.map((note) => stdout.paint(note))];
    stdout.line(
      `${stdout.paint(`${name}:`.padEnd(width))} ${status}${detail ? stdout.paint(` (${detail})`) : ""}`,
      ...indented(beneath, 2),
    );
  }
  const verdict = failed > 0 ? `FAILED (${failed} section(s) with errors)` : wording.passed +
    (warned > 0 ? ` with warnings in ${warned} section${warned === 1 ? "" : "s"} (--strict fails on them)` : "");
  if (!wording.brief) {
    stdout.line("", `${wording.title}: ${stdout.paint(verdict, failed > 0 ? "red" : warned > 0 ? "yellow" : "green")}`);
  }
  return failed > 0 ? 1 : 0;
}
