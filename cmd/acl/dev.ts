import { throwErrors } from "../../lib/core/diagnostic.ts";
import { stderr, stdout } from "../../lib/report/terminal/screen.ts";
import { develop, preflight } from "../../lib/suites/acl/project/dev.ts";
import { defineCommand } from "../frame/command.ts";
import { showWarnings } from "../frame/dispatch.ts";
import { openProfile, PROFILE_FLAGS } from "./profile.ts";

const EXIT_CODES = { interrupt: 130, server_exit: 1, session_finished: 0 };

export default defineCommand({
  details: "It runs until Ctrl-C. Meanwhile aat acl agent commands can use its session.",
  flags: PROFILE_FLAGS,

  async run({ flags, interrupt }) {
    const profile = openProfile(flags);
    const { url } = profile.server;
    const found = await preflight(profile);
    throwErrors(found);
    showWarnings(found);

    /** What every event says, once the session is ready. */
    let about: object | undefined;
    function tell(event: string, more: object, text: string): void {
      if (flags.json) stdout.json({ protocol: "a3s.test.dev/1", event, ...about, ...more }, true);
      else stdout.line(stdout.paint(text));
    }
    const reason = await develop(profile, interrupt(), {
      onOutput: (bytes) => stderr.write(bytes),
      onReady({ session, artifacts_dir }, server) {
        about = { project: profile.id, url, server, session };
        const text = `Ready at ${url} (server ${server}), as the session ${session}`;
        tell("ready", { artifacts_dir, repair_bridge: null }, text);
      },
    });
    if (about) tell("stopped", { reason, cleanup: "complete" }, `Stopped: ${reason.replace("_", " ")}`);
    return EXIT_CODES[reason];
  },
});
