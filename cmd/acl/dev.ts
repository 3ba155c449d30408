import { throwErrors } from "../../lib/core/diagnostic.ts";
import { stderr, stdout } from "../../lib/report/terminal/screen.ts";
import { develop, preflight } from "../../lib/suites/acl/project/dev.ts";
import { PROTOCOL_REVISION } from "../../lib/suites/acl/suite/action.ts";
import { defineCommand, flag } from "../frame/command.ts";
import { showWarnings } from "../frame/dispatch.ts";
import { showWarning } from "./agent/repair_frame.ts";
import { queueLines } from "./agent/repair_lines.ts";
import { openProfile, PROFILE_FLAGS } from "./profile.ts";

const EXIT_CODES = { interrupt: 130, server_exit: 1, session_finished: 0, repair_bridge_error: 2 };
const BRIDGE = { protocol: "a3s.test.local-repair-bridge/1", state: "watching", event: "repair_batch" };

export default defineCommand({
  details: "It runs until Ctrl-C, and prints each finding that is sent from the page's review overlay. " +
    "Meanwhile aat acl agent commands can use its session.",
  flags: { ...PROFILE_FLAGS, "no-kit": flag.boolean("do not put aat's own kit into a page that has no Test Kit") },

  async run({ flags, interrupt }) {
    const profile = openProfile(flags);
    const { id: project, server: { url } } = profile;
    const found = await preflight(profile);
    throwErrors(found);
    showWarnings(found);

    /** What every event says, once the session is ready. */
    let about: object | undefined;
    function tell(event: string, more: object, ...lines: string[]): void {
      if (flags.json) stdout.json({ protocol: "a3s.test.dev/1", event, ...about, ...more }, true);
      else stdout.line(...lines.map((line) => stdout.paint(line)));
    }
    const reason = await develop(profile, !flags["no-kit"], interrupt(), {
      onOutput: (bytes) => stderr.write(bytes),
      onReady({ session, artifacts_dir }, server, testkit) {
        about = { project, url, server, session };
        const text = `Ready at ${url} (server ${server}), as the session ${session}`;
        const hint = testkit?.review_overlay_mounted ? ["To ask for a repair, press Ctrl+Shift+F in the page."] : [];
        tell(
          "ready",
          { artifacts_dir, testkit: testkit ?? null, repair_bridge: testkit ? BRIDGE : null },
          text,
          ...hint,
        );
      },
      onQueue(queue) {
        const head = { protocol: BRIDGE.protocol, event: BRIDGE.event, project, protocol_revision: PROTOCOL_REVISION };
        if (flags.json) stdout.json({ ...head, ...queue }, true);
        else stdout.line(...queueLines(queue));
      },
      onWarning: showWarning,
      onFault: (message) => stderr.line(stderr.paint(message, "red")),
    });
    if (about) tell("stopped", { reason, cleanup: "complete" }, `Stopped: ${reason.replaceAll("_", " ")}`);
    return EXIT_CODES[reason];
  },
});
