/** Starts a project's dev server, unless one already answers. */
import { messageOf, problem } from "../../../core/diagnostic.ts";
import { directClient } from "../../../transport/direct.ts";
import { findExecutable, Owned } from "../../../transport/owned.ts";
import { poll } from "../../../transport/patience.ts";
import type { Profile } from "./profile.ts";

const PROBE_MS = 2000;

/** Half of the time for cleanup is the server's, to end by itself. */
export function stopServer(server: Owned | undefined, { cleanupMs }: Profile["server"]): Promise<void> | undefined {
  return server?.stop(cleanupMs, cleanupMs / 2);
}

/** Gives nothing for a server that was there already, which is never touched. `forward` gets both of its streams. */
export async function startServer(
  settings: Profile["server"],
  signal: AbortSignal,
  forward: (bytes: Uint8Array) => void,
): Promise<Owned | undefined> {
  const { executable, args, folder, url, startupMs } = settings;
  if (await answers(url, signal)) return undefined;
  signal.throwIfAborted();
  const server = new Owned(findExecutable(executable, folder) ?? executable, {
    args,
    cwd: folder,
    stdout: "piped",
    stderr: "piped",
  });
  for (const stream of [server.child.stdout, server.child.stderr]) {
    stream.pipeTo(new WritableStream({ write: forward })).catch(() => {});
  }
  try {
    const isUp = await poll(
      { signal, timeoutMs: startupMs },
      async () => !server.running || await answers(url, signal),
    );
    if (isUp && server.running) return server;
    const what = isUp
      ? `ended with code ${(await server.child.status).code} before ${url} answered`
      : `did not answer at ${url} within ${startupMs} ms`;
    throw problem("test.project.server_start_failed", `the dev server ${what}`, { kind: "runtime" });
  } catch (thrown) {
    await stopServer(server, settings);
    throw thrown;
  }
}

/** Any answer counts, whatever its status. Redirects are not followed, and no proxy is asked. */
export async function answers(url: string, signal?: AbortSignal): Promise<boolean> {
  using client = directClient();
  const signals = [AbortSignal.timeout(PROBE_MS), ...signal ? [signal] : []];
  try {
    await (await fetch(url, { client, redirect: "manual", signal: AbortSignal.any(signals) })).body?.cancel();
    return true;
  } catch (thrown) {
    // A dev server's own certificate is for the browser to judge.
    return /certificate/i.test(messageOf((thrown as Error).cause));
  }
}
