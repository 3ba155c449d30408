/** Writes the reports that `--report` asks for. Whatever happens, none is left over from an earlier command. */
import { collecting, type Diagnostic, type Problem, throwErrors } from "../../lib/core/diagnostic.ts";
import { isUsersFile, type Output, reserveOutput, writeOutput } from "../../lib/core/output.ts";
import { diagnosticsText } from "../../lib/core/place.ts";
import { FORMATS, REPORT_SIGNATURE } from "../../lib/report/formats/table.ts";
import { problemSubject, type Subject } from "../../lib/report/subject.ts";
import { stdout } from "../../lib/report/terminal/screen.ts";
import type { WantedReport } from "./evidence.ts";

function outputOf({ path }: WantedReport, force?: boolean): Output {
  return { path, signature: REPORT_SIGNATURE, force };
}

/** Removes the reports of an earlier command. Throws if a path holds a file of the user's. */
export function reserveReports(wanted: readonly WantedReport[], force: boolean): void {
  const problems: Diagnostic[] = [];
  for (const report of wanted) collecting(problems, () => reserveOutput(outputOf(report, force)));
  throwErrors(problems);
}

/** `manifest` names the project whose contract and visualizers an HTML report uses. */
export async function writeReport(
  subject: Subject,
  wanted: WantedReport,
  { force, manifest }: { force: boolean; manifest?: string },
): Promise<void> {
  const extras = wanted.format === "html" ? (await import("./extras.ts")).extrasOf(manifest) : undefined;
  const text = await (await FORMATS[wanted.format]()).default(subject, extras);
  if (wanted.path === "-") stdout.write(text);
  else writeOutput(outputOf(wanted, force), text);
}

/** Gives what went wrong. One report's failure stops no other. */
export async function writeReports(
  subject: Subject,
  wanted: readonly WantedReport[],
  force: boolean,
): Promise<unknown[]> {
  const faults: unknown[] = [];
  const { manifest } = (subject.tests.find(({ run }) => run)?.run?.metadata.invocation ?? {}) as { manifest?: string };
  for (const report of wanted) {
    await writeReport(subject, report, { force, manifest }).catch((thrown) => faults.push(thrown));
  }
  return faults;
}

/**
 * Tells CI, in the reports that it will read, why no test ran. Even `--force` replaces no file of the user's here: it
 * may be an input that the command did not get as far as reading.
 */
export async function reportProblem(problem: Problem, wanted: readonly WantedReport[]): Promise<void> {
  const free = wanted.filter((report) => !isUsersFile(outputOf(report)));
  const [fault] = await writeReports(problemSubject(diagnosticsText(problem.diagnostics)), free, false);
  if (fault) throw fault;
}
