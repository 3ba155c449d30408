/** A run that is kept as the command line keeps one, for callers that have no command line. */
import { join } from "../core/path.ts";
import { archiveWriter } from "./archive/write.ts";
import { JOURNALS, newId, Run, type RunOptions } from "./run.ts";

/** Without `archives`, the run keeps no archive and no cleanup journal. */
export function archivedRun(archives: string | undefined, { id = newId("run"), ...options }: RunOptions): Run {
  if (archives === undefined) return new Run({ ...options, id });
  const directory = join(archives, id);
  const listeners = [archiveWriter(directory), ...options.listeners ?? []];
  return new Run({ ...options, id, directory, journals: join(archives, JOURNALS), listeners });
}
