/** Starts a project's dev server, unless one already answers. */
import { problem } from "../../../core/diagnostic.ts";
import { findExecutable, Owned } from "../../../transport/owned.ts";
import { poll } from "../../../transport/patience.ts";
import { answers } from "./doctor.ts";
import type { Profile } from "./profile.ts";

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
