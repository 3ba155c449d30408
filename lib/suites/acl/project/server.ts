/** Starts a project's dev server, unless one already answers. */
import { type Problem, problem } from "../../../core/diagnostic.ts";
import { findExecutable } from "../../../transport/process/executable.ts";
import { OwnedProcess } from "../../../transport/process/owned.ts";
import { waitUntilReady, whyNotReady } from "../../../transport/ready.ts";
import type { Profile } from "./profile.ts";

export async function answers(url: string, signal?: AbortSignal): Promise<boolean> {
  return await whyNotReady(url, { signal, isLocal: true }) === undefined;
}

/** Half of the time for cleanup is the server's, to end by itself. */
export async function stopServer(server: OwnedProcess | undefined, { cleanupMs }: Profile["server"]): Promise<void> {
  await server?.stop(cleanupMs, cleanupMs / 2);
}

function startFailure(what: string): Problem {
  return problem("test.project.server_start_failed", `the dev server ${what}`, { kind: "runtime" });
}

/** Gives nothing for a server that was there already, which is never touched. `onOutput` gets both of its streams. */
export async function startServer(
  settings: Profile["server"],
  signal: AbortSignal,
  onOutput: (bytes: Uint8Array) => void,
): Promise<OwnedProcess | undefined> {
  const { executable, args, folder, url, startupMs } = settings;
  if (await answers(url, signal)) return undefined;
  const server = OwnedProcess.start(findExecutable(executable, folder) ?? executable, { args, cwd: folder, onOutput });
  async function checkRunning(): Promise<void> {
    if (!server.running) throw startFailure(`ended with code ${await server.exit} before ${url} answered`);
  }
  try {
    const reason = await waitUntilReady(url, { signal, timeoutMs: startupMs, isLocal: true, onWait: checkRunning });
    await checkRunning();
    if (reason !== undefined) throw startFailure(`did not answer at ${url} within ${startupMs} ms`);
    return server;
  } catch (thrown) {
    await stopServer(server, settings);
    throw thrown;
  }
}
