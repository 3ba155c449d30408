import { untilAborted } from "../../lib/core/clock.ts";
import { error, messageOf, throwErrors, warning } from "../../lib/core/diagnostic.ts";
import { kindOf } from "../../lib/core/files.ts";
import { stderr, stdout } from "../../lib/report/terminal/screen.ts";
import { serveSession } from "../../lib/suites/acl/agent/door.ts";
import { AgentSession } from "../../lib/suites/acl/agent/session.ts";
import { sessionFolder } from "../../lib/suites/acl/agent/store.ts";
import { examine } from "../../lib/suites/acl/project/doctor.ts";
import type { Profile } from "../../lib/suites/acl/project/profile.ts";
import { startServer, stopServer } from "../../lib/suites/acl/project/server.ts";
import { defineCommand } from "../frame/command.ts";
import { openProfile, PROFILE_FLAGS } from "./profile.ts";
import { warned } from "./suite.ts";

const EXIT_CODES = { interrupt: 130, server_exit: 1, session_finished: 0 };
const HAS_DISPLAY = Deno.build.os !== "linux" || !!(Deno.env.get("DISPLAY") || Deno.env.get("WAYLAND_DISPLAY"));

async function preflight(profile: Profile): Promise<void> {
  const found = (await examine(profile, false)).filter(({ id, status }) => status !== "passed" && id !== "dev.url")
    .map(({ id, status, summary, fix }) => (status === "failed" ? error : warning)(id, summary, undefined, fix));
  if (profile.browser.headed && !HAS_DISPLAY) {
    found.push(warning("no-display", "there is no display, so the browser is headless"));
  }
  throwErrors(found);
  warned((warnings) => warnings.push(...found));
}

function openSession({ id, root, server, browser }: Profile, signal: AbortSignal): Promise<AgentSession> {
  let session = browser.session;
  for (let count = 2; kindOf(sessionFolder(root, session)); count++) {
    session = `${browser.session.slice(0, 40)}-${count}`;
  }
  return AgentSession.start({
    root,
    url: server.url,
    session,
    goal: `Review ${id}`,
    success: [],
    allowOrigins: [],
    allowDomains: [],
    browser: {
      executable: browser.executable,
      headed: browser.headed && HAS_DISPLAY,
      cleanupTimeoutMs: server.cleanupMs,
    },
    commandTimeoutMs: browser.commandTimeoutMs,
  }, signal);
}

export default defineCommand({
  details: "It runs until Ctrl-C. Meanwhile aat acl agent commands can use its session.",
  flags: PROFILE_FLAGS,

  async run({ flags, interrupt }) {
    const profile = openProfile(flags);
    await preflight(profile);
    const signal = interrupt();
    const { url } = profile.server;
    const stop = Promise.withResolvers<keyof typeof EXIT_CODES>();
    untilAborted(signal).then(() => stop.resolve("interrupt"));
    let server;
    let session;
    try {
      server = await startServer(profile.server, signal, (bytes) => stderr.write(bytes));
      server?.exit.then(() => stop.resolve("server_exit"));
      session = await openSession(profile, signal);
      const served = serveSession(session).then(() => stop.resolve("session_finished"), stop.reject);
      const { session: name, artifacts_dir } = session.state;
      const about = { project: profile.id, url, server: server ? "started" : "existing", session: name };
      const tell = (event: string, more: object, text: string): void =>
        flags.json
          ? stdout.json({ protocol: "a3s.test.dev/1", event, ...about, ...more }, true)
          : stdout.line(stdout.paint(text));
      tell(
        "ready",
        { artifacts_dir, repair_bridge: null },
        `Ready at ${url} (server ${about.server}), as the session ${name}`,
      );
      const reason = await stop.promise;
      await session.abort(`dev stopped: ${reason}`);
      await Promise.all([served, stopServer(server, profile.server)]);
      tell("stopped", { reason, cleanup: "complete" }, `Stopped: ${reason.replace("_", " ")}`);
      return EXIT_CODES[reason];
    } catch (thrown) {
      await session?.abort(`dev failed: ${messageOf(thrown)}`);
      await stopServer(server, profile.server);
      if (signal.aborted) return EXIT_CODES.interrupt;
      throw thrown;
    }
  },
});
