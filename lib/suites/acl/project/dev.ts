/** A project's dev server with an agent session on it, until one of them ends. */
import { untilAborted } from "../../../core/clock.ts";
import { type Diagnostic, error, messageOf, warning } from "../../../core/diagnostic.ts";
import { kindOf } from "../../../core/files.ts";
import { join } from "../../../core/path.ts";
import type { OwnedProcess } from "../../../transport/process/owned.ts";
import { serveSession } from "../agent/door.ts";
import { AgentSession } from "../agent/session.ts";
import { sessionFolder, type SessionState } from "../agent/store.ts";
import { type Handshake, handshake } from "../context/handshake.ts";
import { Ledger } from "../ledger/ledger.ts";
import { tryLockSession } from "../ledger/locks.ts";
import { isTerminal } from "../ledger/states.ts";
import { examine } from "./doctor.ts";
import type { Profile } from "./profile.ts";
import { relay, type RelayListener } from "./relay.ts";
import { startServer, stopServer } from "./server.ts";

export type StopReason = "interrupt" | "server_exit" | "session_finished" | "repair_bridge_error";

export interface DevListener extends RelayListener {
  /** What the dev server prints. */
  onOutput(bytes: Uint8Array): void;
  onReady(session: SessionState, server: "started" | "existing", kit: Handshake | undefined): void;
  /** Why findings can no longer be carried, which stops it. */
  onFault(message: string): void;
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

/** Whether a session has repairs that are not finished, and no process. */
function isStranded(folder: string): boolean {
  if (!kindOf(join(folder, "repairs.jsonl"))) return false;
  using lock = tryLockSession(folder);
  return lock !== undefined && new Ledger(folder).records.values().some(({ status }) => !isTerminal(status));
}

/** An earlier session of this profile goes on if it was left with repairs to do. Otherwise it is the next free name. */
function chooseSession({ root, browser: { session: stem } }: Profile): { session: string; resumes: boolean } {
  let session = stem;
  for (let count = 2; kindOf(sessionFolder(root, session)); count++) {
    if (isStranded(sessionFolder(root, session))) return { session, resumes: true };
    session = `${stem.slice(0, LONGEST_STEM)}-${count}`;
  }
  return { session, resumes: false };
}

function openSession(profile: Profile, withKit: boolean, signal: AbortSignal): Promise<AgentSession> {
  // A profile that requires Test Kit must not be satisfied with ours.
  const kit = withKit && !profile.requiresTestKit ? "review" : undefined;
  const { id, root, server, browser: { executable, headed, commandTimeoutMs } } = profile;
  return AgentSession.start({
    root,
    url: server.url,
    ...chooseSession(profile),
    goal: `Review ${id}`,
    success: [],
    allowOrigins: [],
    allowDomains: [],
    browser: { executable, kit, headed: headed && hasDisplay(), cleanupTimeoutMs: server.cleanupMs },
    commandTimeoutMs,
  }, signal);
}

/** However it ends, the browser is closed, and a server that it started is stopped. */
export async function develop(
  profile: Profile,
  withKit: boolean,
  signal: AbortSignal,
  listener: DevListener,
): Promise<StopReason> {
  const stop = Promise.withResolvers<StopReason>();
  untilAborted(signal).then(() => stop.resolve("interrupt"));
  let server: OwnedProcess | undefined;
  let session: AgentSession | undefined;
  try {
    server = await startServer(profile.server, signal, listener.onOutput);
    server?.exit.then(() => stop.resolve("server_exit"));
    session = await openSession(profile, withKit, signal);
    const { surface } = session;
    const kit = await surface.during(signal, () => handshake(surface.browser.tab, profile.requiresTestKit));
    const served = serveSession(session).then(() => stop.resolve("session_finished"), stop.reject);
    listener.onReady(session.state, server ? "started" : "existing", kit);
    const relayed = kit && relay(session, signal, listener).catch((thrown) => {
      listener.onFault(messageOf(thrown));
      stop.resolve("repair_bridge_error");
    });
    const reason = await stop.promise;
    await session.abort(`dev stopped: ${reason}`);
    await Promise.all([served, relayed]);
    return reason;
  } catch (thrown) {
    await session?.abort(`dev failed: ${messageOf(thrown)}`);
    if (signal.aborted) return "interrupt";
    throw thrown;
  } finally {
    await stopServer(server, profile.server);
  }
}
