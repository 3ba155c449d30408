/** The files that `run` writes beside its result: a trace and an export. */
import { collecting, type Diagnostic, problem } from "../../../core/diagnostic.ts";
import { type Output, reserveOutput, writeJsonOutput } from "../../../core/output.ts";
import { resolve } from "../../../core/path.ts";
import type { WorkflowRun } from "../execute/run.ts";
import type { SourceOptions } from "../link/sources.ts";
import { exportOf } from "./export.ts";
import { traceOf } from "./trace.ts";

const SIGNATURE = /^\{\n {2}"schemaVersion": "(?:trace|run)\.v1",\n/;

export interface WantedFiles {
  trace?: string;
  traceBodyBytes?: number;
  export?: string;
  force: boolean;
}

export class RunFiles {
  /** Refuses at once a path that could not be written after the run. */
  constructor(readonly wanted: WantedFiles) {
    const paths = [wanted.trace, wanted.export].filter((path) => path !== undefined);
    if (new Set(paths.map((path) => resolve(path))).size < paths.length) {
      throw problem("usage", "--trace and --export-run need a file each", { kind: "usage" });
    }
    for (const path of paths) reserveOutput(this.#outputAt(path));
  }

  /** Gives the errors of the files that could not be written. */
  write(ran: WorkflowRun, specPath: string, sources: SourceOptions): Diagnostic[] {
    const { trace, traceBodyBytes, export: exported } = this.wanted;
    const errors: Diagnostic[] = [];
    const write = (path: string, value: object) =>
      collecting(errors, () => writeJsonOutput(this.#outputAt(path), value));
    if (trace !== undefined) write(trace, traceOf(ran, specPath, sources, traceBodyBytes));
    if (exported !== undefined) write(exported, exportOf(ran, specPath));
    return errors;
  }

  #outputAt(path: string): Output {
    return { path, signature: SIGNATURE, force: this.wanted.force };
  }
}
