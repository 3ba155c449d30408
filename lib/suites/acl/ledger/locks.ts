/** Locks of the operating system, which end with the process that holds them, however that ends. */
import { fileProblem } from "../../../core/files.ts";
import { join } from "../../../core/path.ts";

function openLock(path: string): Deno.FsFile {
  try {
    return Deno.openSync(path, { write: true, create: true });
  } catch (cause) {
    throw fileProblem("write", path, cause);
  }
}

function tryLock(path: string): Disposable | undefined {
  const file = openLock(path);
  if (file.tryLockSync(true)) return file;
  file.close();
}

/** Waits for the lock that covers the ledgers of all sessions. `folder`, here and below, is one session's. */
export function lockWorkspace(folder: string): Disposable {
  const file = openLock(join(folder, "../repairs.lock"));
  file.lockSync(true);
  return file;
}

/** Held while a verification runs, so that its lease does not end under it. Take it under the workspace's lock. */
export function tryLockVerification(folder: string): Disposable | undefined {
  return tryLock(join(folder, "verification.lock"));
}

export function isBeingVerified(folder: string): boolean {
  using lock = tryLockVerification(folder);
  return lock === undefined;
}

/** Held by the process that has the session's browser. */
export function tryLockSession(folder: string): Disposable | undefined {
  return tryLock(join(folder, "session.lock"));
}
