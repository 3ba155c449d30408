/** A plan that does not load leaves an archive too, so that `latest` is never an earlier run that passed. */
import { Problem } from "../../lib/core/diagnostic.ts";
import { basename, extname } from "../../lib/core/path.ts";
import { diagnosticsText } from "../../lib/core/place.ts";
import { Run } from "../../lib/run/run.ts";
import type { FlagValues } from "../frame/command.ts";
import { type ARCHIVE_FLAGS, archivesIfAny } from "../frame/project.ts";

/** `load` sends nothing. What it throws is thrown on, once it is on record. */
export async function archivingProblems<T>(
  reference: string,
  flags: FlagValues<typeof ARCHIVE_FLAGS>,
  load: () => Promise<T>,
): Promise<T> {
  try {
    return await load();
  } catch (thrown) {
    const archives = archivesIfAny(flags);
    if (!archives || !(thrown instanceof Problem) || thrown.kind === "usage") throw thrown;
    const planName = extname(reference) ? basename(reference).slice(0, -extname(reference).length) : reference;
    const verdict = { outcome: "error", error: diagnosticsText(thrown.diagnostics), errorCode: thrown.code } as const;
    await new Run({ archives }).perform({ language: "aat", planName }, () => Promise.resolve(verdict));
    throw thrown;
  }
}
