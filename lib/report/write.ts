/** Writes the reports that `--report` asks for. Whatever happens, none is left over from an earlier command. */
import { collecting, type Diagnostic, type Problem, throwErrors } from "../core/diagnostic.ts";
import { isUsersFile, type Output, reserveOutput, writeOutput } from "../core/output.ts";
import { type FormatName, FORMATS, REPORT_SIGNATURE } from "./formats/table.ts";
import type { Extras } from "./pages/views/batch.ts";
import { problemSubject, type Subject } from "./subject.ts";
import { stdout } from "./terminal/screen.ts";

export interface WantedReport {
  format: FormatName;
  /** `-` is standard output. */
  path: string;
}

export interface ReportOptions {
  force: boolean;
  /** What the project with this manifest adds to an HTML report. */
  extrasOf?(manifest: string | undefined): Promise<Extras>;
  manifest?: string;
}

function outputOf({ path }: WantedReport, force?: boolean): Output {
  return { path, signature: REPORT_SIGNATURE, force };
}

/** Removes the reports of an earlier command. Throws if a path holds a file of the user's. */
export function reserveReports(wanted: readonly WantedReport[], force: boolean): void {
  const problems: Diagnostic[] = [];
  for (const report of wanted) collecting(problems, () => reserveOutput(outputOf(report, force)));
  throwErrors(problems);
}

export async function writeReport(subject: Subject, wanted: WantedReport, options: ReportOptions): Promise<void> {
  const extras = wanted.format === "html" ? await options.extrasOf?.(options.manifest) : undefined;
  const text = await (await FORMATS[wanted.format]()).default(subject, extras);
  if (wanted.path === "-") stdout.write(text);
  else writeOutput(outputOf(wanted, options.force), text);
}

/** For runs that have just ended. Gives what went wrong: one report's failure stops no other. */
export async function writeReports(
  subject: Subject,
  wanted: readonly WantedReport[],
  options: Omit<ReportOptions, "manifest">,
): Promise<unknown[]> {
  const faults: unknown[] = [];
  const { manifest } = (subject.tests.find(({ run }) => run)?.run?.metadata.invocation ?? {}) as { manifest?: string };
  for (const report of wanted) {
    await writeReport(subject, report, { ...options, manifest }).catch((thrown) => faults.push(thrown));
  }
  return faults;
}

/**
 * Tells CI, in the reports that it will read, why no test ran. Even `--force` replaces no file of the user's here: it
 * may be an input that the command did not get as far as reading.
 */
export async function reportProblem(problem: Problem, wanted: readonly WantedReport[]): Promise<void> {
  const free = wanted.filter((report) => !isUsersFile(outputOf(report)));
  const [fault] = await writeReports(problemSubject(problem), free, { force: false });
  if (fault) throw fault;
}
