/**
 * `batch.partial`: what a batch has planned and how far it has come, while it is going or if it was killed. Its first line
 * is the plan, and each later one says that a test has started or ended. `batch.json` replaces it.
 */
import { fileProblem, kindOf, writeFully } from "../../core/files.ts";
import { tryParseJson } from "../../core/json.ts";
import { join } from "../../core/path.ts";
import { utf8 } from "../../core/text.ts";
import type { BatchMetadata, BatchRow, TestName } from "./rows.ts";
import { createLocked } from "./step_file.ts";
import { PARTIAL_BATCH_FILE } from "./write.ts";

export interface BatchPlan {
  metadata: BatchMetadata;
  tests: TestName[];
}

/** `test` is a place in the plan's list. With no `row`, that test has started. */
export interface Advance {
  test: number;
  row?: BatchRow;
}

export class ProgressFile {
  readonly #path: string;
  readonly #file: Deno.FsFile;

  constructor(directory: string, plan: BatchPlan) {
    this.#path = join(directory, PARTIAL_BATCH_FILE);
    try {
      this.#file = createLocked(this.#path);
      writeFully(this.#file, utf8(`${JSON.stringify(plan)}\n`));
    } catch (cause) {
      throw fileProblem("write the archive in", directory, cause);
    }
  }

  note(advance: Advance): void {
    try {
      writeFully(this.#file, utf8(`${JSON.stringify(advance)}\n`));
    } catch {
      // A full disk fails the runs' own archives, and is reported there.
    }
  }

  close(): void {
    this.#file.close();
  }

  /** Call it once `batch.json` is in place. */
  remove(): void {
    this.close();
    Deno.removeSync(this.#path);
  }
}

/** Nothing if the batch keeps no such file, or has not yet written its first line. A line that a kill cut is left out. */
export function readProgress(directory: string): (BatchPlan & { advances: Advance[] }) | undefined {
  const path = join(directory, PARTIAL_BATCH_FILE);
  if (!kindOf(path)) return undefined;
  const [first, ...rest] = Deno.readTextFileSync(path).split("\n").map((line): unknown => tryParseJson(line));
  const plan = first as BatchPlan | undefined;
  return plan && { ...plan, advances: rest.filter(Boolean) as Advance[] };
}
