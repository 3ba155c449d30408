/** The private folder of a program that we start. */
import { systemClock } from "../../core/clock.ts";
import { kindOf } from "../../core/files.ts";
import { join } from "../../core/path.ts";
import { IS_WINDOWS } from "./executable.ts";

/** Chromium and tmux each put a socket in their folder, and the path of a socket must be short. */
const LONGEST_TMPDIR = 25;
const REMOVAL_ATTEMPTS = 20;
const REMOVAL_PAUSE_MS = 100;

/** A new folder among the temporary files, which only this user can open. */
export function privateFolder(prefix: string): string {
  const temporary = Deno.env.get("TMPDIR");
  const isTooLong = !IS_WINDOWS && temporary !== undefined && temporary.length > LONGEST_TMPDIR;
  return join(Deno.makeTempDirSync({ prefix, dir: isTooLong ? "/tmp" : undefined }));
}

/** Tries for a while, since Windows frees the files of a killed program late. */
export async function removeFolder(folder: string): Promise<void> {
  for (let attempt = 1; kindOf(folder); attempt++) {
    try {
      await Deno.remove(folder, { recursive: true });
    } catch (thrown) {
      if (attempt === REMOVAL_ATTEMPTS) throw thrown;
      await systemClock.sleep(REMOVAL_PAUSE_MS);
    }
  }
}
