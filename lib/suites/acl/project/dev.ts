/** A project's dev server with an agent session on it, until one of them ends. */
import { untilAborted } from "../../../core/clock.ts";
import { type Diagnostic, error, messageOf, warning } from "../../../core/diagnostic.ts";
import { kindOf } from "../../../core/files.ts";
import type { OwnedProcess } from "../../../transport/process/owned.ts";
import { serveSession } from "../agent/door.ts";
import { AgentSession } from "../agent/session.ts";
import { sessionFolder, type SessionState } from "../agent/store.ts";
import { examine } from "./doctor.ts";
import type { Profile } from "./profile.ts";
import { startServer, stopServer } from "./server.ts";

export type StopReason = "interrupt" | "server_exit" | "session_finished";

export interface DevListener {
  /** What the dev server prints. */
  onOutput(bytes: Uint8Array): void;
  onReady(session: SessionState, server: "started" | "existing"): void;
}

/** Leaves room in a session's name for a number. */
const LONGEST_STEM = 40;

function hasDisplay(): boolean {
  return Deno.build.os !== "linux" || ["DISPLAY", "WAYLAND_DISPLAY"].some((name) => Deno.env.get(name));
}

/** What `doctor` finds, but for the server's not answering yet. */
export async function preflight(profile: Profile): Promise<Diagnostic[]> {
  const findings = (await examine(profile, false)).filter(({ id, status }) => status !== "passed" && id !== "dev.url");
  const found = findings.map(({ id, status, summary, fix }) =>
    (status === "failed" ? error : warning)(id, summary, undefined, fix)
  );
  if (profile.browser.headed && !hasDisplay()) {
    found.push(warning("no-display", "there is no display, so the browser is headless"));
  }
  return found;
}

function freeSessionName({ root, browser: { session } }: Profile): string {
  let name = session;
  for (let count = 2; kindOf(sessionFolder(root, name)); count++) name = `${session.slice(0, LONGEST_STEM)}-${count}`;
  return name;
}

function openSession(profile: Profile, signal: AbortSignal): Promise<AgentSession> {
  const { id, root, server, browser: { executable, headed, commandTimeoutMs } } = profile;
  return AgentSession.start({
    root,
    url: server.url,
    session: freeSessionName(profile),
    goal: `Review ${id}`,
    success: [],
    allowOrigins: [],
    allowDomains: [],
    browser: { executable, headed: headed && hasDisplay(), cleanupTimeoutMs: server.cleanupMs },
    commandTimeoutMs,
  }, signal);
}

/** However it ends, the browser is closed, and a server that it started is stopped. */
export async function develop(profile: Profile, signal: AbortSignal, listener: DevListener): Promise<StopReason> {
  const stop = Promise.withResolvers<StopReason>();
  untilAborted(signal).then(() => stop.resolve("interrupt"));
  let server: OwnedProcess | undefined;
  let session: AgentSession | undefined;
  try {
    server = await startServer(profile.server, signal, listener.onOutput);
    server?.exit.then(() => stop.resolve("server_exit"));
    session = await openSession(profile, signal);
    const served = serveSession(session).then(() => stop.resolve("session_finished"), stop.reject);
    listener.onReady(session.state, server ? "started" : "existing");
    const reason = await stop.promise;
    await session.abort(`dev stopped: ${reason}`);
    await served;
    return reason;
  } catch (thrown) {
    await session?.abort(`dev failed: ${messageOf(thrown)}`);
    if (signal.aborted) return "interrupt";
    throw thrown;
  } finally {
    await stopServer(server, profile.server);
  }
}
