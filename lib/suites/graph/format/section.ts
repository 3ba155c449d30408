/** One part of a validation report. */
import { collecting, type Diagnostic, distinct } from "../../../core/diagnostic.ts";

export interface Section {
  name: string;
  /** What was checked, such as `17 nodes`. */
  detail?: string;
  diagnostics: Diagnostic[];
  /** Facts that are neither errors nor warnings. */
  notes?: string[];
}

/** Runs `check`, which adds to `problems` or throws, and gives the section's detail. */
export function section(name: string, check: (problems: Diagnostic[]) => string | undefined): Section {
  const problems: Diagnostic[] = [];
  const detail = collecting(problems, () => check(problems));
  return { name, detail, diagnostics: distinct(problems) };
}
