/** Locks of the operating system, which end with the process that holds them, however that ends. */
import { fileProblem, tryLockFile } from "../../../core/files.ts";
import { join } from "../../../core/path.ts";

/** Waits for the lock that covers the ledgers of all sessions. `folder`, here and below, is one session's. */
export function lockWorkspace(folder: string): Disposable {
  const path = join(folder, "../repairs.lock");
  try {
    const file = Deno.openSync(path, { write: true, create: true });
    file.lockSync(true);
    return file;
  } catch (cause) {
    throw fileProblem("lock", path, cause);
  }
}

/** Held while a verification runs, so that its lease does not end under it. Take it under the workspace's lock. */
export function tryLockVerification(folder: string): Disposable | undefined {
  return tryLockFile(join(folder, "verification.lock"));
}

export function isBeingVerified(folder: string): boolean {
  using lock = tryLockVerification(folder);
  return lock === undefined;
}

/** Held by the process that has the session's browser. */
export function tryLockSession(folder: string): Disposable | undefined {
  return tryLockFile(join(folder, "session.lock"));
}
