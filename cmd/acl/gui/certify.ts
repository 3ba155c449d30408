import { displayPath, resolve } from "../../../lib/core/path.ts";
import { counted } from "../../../lib/core/text.ts";
import { stderr, stdout } from "../../../lib/report/terminal/screen.ts";
import { STATUS_CODES } from "../../../lib/suites/acl/execute/results.ts";
import { certify } from "../../../lib/suites/acl/gui/certify.ts";
import { defineCommand, flag } from "../../frame/command.ts";
import { JSON_FLAG, timeoutFlags } from "../options.ts";
import { GUI_FLAGS, requiredDesktopOptions } from "../gui_flags.ts";

const { "idle-timeout-ms": _forSessions, ...TIMEOUT_FLAGS } = timeoutFlags(30_000, 30_000);

export default defineCommand({
  details:
    "It opens the application, reads its window, takes a screenshot and closes it. Exit code: 0 passed, 1 failed.",
  flags: {
    ...JSON_FLAG,
    ...GUI_FLAGS,
    ...TIMEOUT_FLAGS,
    "artifacts-root": flag.text("DIR", "where the screenshot goes", ".a3s-test/gui-certification"),
  },

  async run({ flags, interrupt }) {
    const patience = { signal: interrupt(), timeoutMs: flags["command-timeout-ms"] };
    const result = await certify(requiredDesktopOptions(flags), resolve(flags["artifacts-root"]), patience)
      .catch((thrown) => patience.signal.aborted ? undefined : Promise.reject(thrown));
    if (!result) return STATUS_CODES.cancelled;
    const { status, observation, failure, artifacts_root } = result;
    if (flags.json) stdout.json(result);
    else if (failure) stderr.line(stderr.paint(`${failure.code}: ${failure.message}`, "red"));
    else if (observation) {
      const seen = `The application can be driven: it shows ${counted(observation.semantic_element_count, "element")}`;
      stdout.line(stdout.paint(seen, "green"), stdout.paint(`Screenshot: ${displayPath(artifacts_root)}/window.png`));
    }
    return STATUS_CODES[status];
  },
});
