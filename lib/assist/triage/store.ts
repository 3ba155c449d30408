/** Writes verdicts into a finished archive, where reports and pages find them. */
import { fileProblem } from "../../core/files.ts";
import type { StoredRun } from "../../run/archive/read.ts";
import { rewriteTriage } from "../../run/archive/rewrite.ts";
import type { StepRecord } from "../../run/record.ts";

/** The file keeps its time, by which `latest` is chosen. A run that is still being written is left alone. */
export function storeVerdicts({ path, steps, unfinished }: StoredRun, judged: readonly StepRecord[]): void {
  if (unfinished || judged.length === 0) return;
  try {
    const { atime, mtime } = Deno.statSync(path);
    rewriteTriage(path, new Map(judged.map((step) => [steps.findIndex(({ stepId }) => stepId === step.stepId), step])));
    if (mtime) Deno.utimeSync(path, atime ?? mtime, mtime);
  } catch (cause) {
    throw fileProblem("write", path, cause);
  }
}
