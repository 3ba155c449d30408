/** Writes the reports that `--report` asks for. Whatever happens, none is left over from an earlier command. */
import type { Problem } from "../../lib/core/diagnostic.ts";
import { kindOf, writeAtomically } from "../../lib/core/files.ts";
import { resolve } from "../../lib/core/path.ts";
import { diagnosticsText } from "../../lib/core/place.ts";
import { FORMATS } from "../../lib/report/formats/table.ts";
import { problemSubject, reportSubject, type Subject } from "../../lib/report/subject.ts";
import { stdout } from "../../lib/report/terminal/screen.ts";
import type { BatchReport } from "../../lib/run/batch/schedule.ts";
import type { RunReport } from "../../lib/run/run.ts";
import type { WantedReport } from "./evidence.ts";

export function removeStale(wanted: readonly { path: string }[]): void {
  for (const { path } of wanted) {
    if (path === "-" || /^\/(?:dev|proc)\//.test(resolve(path)) || !kindOf(path)) continue;
    try {
      if (Deno.lstatSync(path).isFile) Deno.removeSync(path);
      else if (Deno.statSync(path).isFile) Deno.truncateSync(path);
    } catch {
      // Writing the report will fail too, and say why.
    }
  }
}

/** `manifest` names the project whose contract and visualizers an HTML report uses. */
export async function writeReport(subject: Subject, { format, path }: WantedReport, manifest?: string): Promise<void> {
  const extras = format === "html" ? (await import("./extras.ts")).extrasOf(manifest) : undefined;
  const text = await (await FORMATS[format]()).default(subject, extras);
  if (path === "-") stdout.write(text);
  else writeAtomically(path, text);
}

/** Gives what went wrong. One report's failure stops no other. */
export async function writeReports(subject: Subject, wanted: readonly WantedReport[]): Promise<unknown[]> {
  const faults: unknown[] = [];
  const { manifest } = (subject.tests.find(({ run }) => run)?.run?.metadata.invocation ?? {}) as { manifest?: string };
  for (const one of wanted) await writeReport(subject, one, manifest).catch((thrown) => faults.push(thrown));
  return faults;
}

/** `kept` has each run's folder, by its id. */
export function reportOn(
  report: RunReport | BatchReport,
  kept: ReadonlyMap<string, string>,
  wanted: readonly WantedReport[],
): Promise<unknown[]> {
  return writeReports(reportSubject(report, kept), wanted);
}

/** Tells CI, in the reports that it will read, why no test ran. */
export async function reportProblem(problem: Problem, wanted: readonly WantedReport[]): Promise<void> {
  const [fault] = await writeReports(problemSubject(diagnosticsText(problem.diagnostics)), wanted);
  if (fault) throw fault;
}
