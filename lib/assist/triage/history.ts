/** What other runs of the same test did: the last that passed, and this run's own earlier attempts. */
import { kindOf } from "../../core/files.ts";
import { basename, dirname, join } from "../../core/path.ts";
import { allRunFolders } from "../../run/archive/find.ts";
import { openRun, type StoredRun } from "../../run/archive/read.ts";
import { attemptFile, SUMMARY_FILE } from "../../run/archive/write.ts";
import type { RunMetadata } from "../../run/outcome.ts";
import type { RunSummary } from "../../run/summary.ts";

/** A damaged neighbour is no reason to give no verdict. */
function readable<T>(read: () => T): T[] {
  try {
    return [read()];
  } catch {
    return [];
  }
}

/** Two files may use one name for a test. Only the file's own name counts, since checkouts move. */
function identity({ language, file = "", planName, environment, layers = [] }: RunMetadata): string {
  return JSON.stringify([language, basename(file), planName, environment, layers]);
}

export class History {
  #passed?: (RunSummary & { folder: string })[];

  constructor(readonly archives: string | undefined) {}

  /** The latest run before this one, with the same test, environment and layers, that passed. */
  lastPassing({ metadata }: StoredRun): StoredRun | undefined {
    this.#passed ??= readable(() => this.archives ? allRunFolders(this.archives) : []).flat()
      .flatMap((folder) =>
        readable(() => ({ ...JSON.parse(Deno.readTextFileSync(join(folder, SUMMARY_FILE))), folder }))
      )
      .filter(({ outcome }) => outcome === "passed")
      .sort((a, b) => (a.timestamp < b.timestamp ? 1 : -1));
    return this.#passed.values()
      .filter(({ planName, timestamp }) => planName === metadata.planName && timestamp <= metadata.timestamp)
      .flatMap(({ folder }) => readable(() => openRun(folder)))
      .find((other) => identity(other.metadata) === identity(metadata));
  }
}

/** What `--retries` ran before this attempt, oldest first. */
export function earlierAttempts({ path, metadata: { attempt = 1 } }: StoredRun): StoredRun[] {
  const runs: StoredRun[] = [];
  for (let earlier = 1; earlier < attempt; earlier++) {
    const file = join(dirname(path), attemptFile(earlier));
    if (!kindOf(file)) break;
    runs.push(...readable(() => openRun(file)));
  }
  return runs;
}
