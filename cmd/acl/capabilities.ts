import { VERSION } from "../../lib/core/version.ts";
import { columns, stdout } from "../../lib/report/terminal/screen.ts";
import { GUI_ACTIONS } from "../../lib/suites/acl/gui/actions.ts";
import { GUI_CONDITIONS } from "../../lib/suites/acl/gui/expectations.ts";
import { TERMINAL_ACTIONS } from "../../lib/suites/acl/surface/terminal.ts";
import { WEB_ACTIONS } from "../../lib/suites/acl/web/actions.ts";
import { PROTOCOL_REVISION, RELATIONS } from "../../lib/suites/acl/suite/action.ts";
import { EXPECT_CONDITIONS } from "../../lib/suites/acl/suite/expectation.ts";
import { findBrowser, HOW_TO_GET_A_BROWSER } from "../../lib/transport/browser/launch.ts";
import { obstacle, usualDisplay } from "../../lib/transport/desktop/programs.ts";
import { findExecutable } from "../../lib/transport/process/executable.ts";
import { HOW_TO_GET_TMUX } from "../../lib/transport/terminal/control.ts";
import { defineCommand } from "../frame/command.ts";
import { BROWSER_FLAGS, JSON_FLAG } from "./options.ts";

function surface(executable: string | undefined, fix: string | undefined, actions: string[], expectations: string[]) {
  const found = { available: !!executable, executable: executable ?? null, fix: executable ? undefined : fix };
  return { ...found, actions: [...actions, "assert"], expectations };
}

export default defineCommand({
  flags: { ...JSON_FLAG, ...BROWSER_FLAGS },

  run({ flags }) {
    const ffmpeg = findExecutable("ffmpeg");
    const actions = [...Object.keys(WEB_ACTIONS), "verify_contract"].filter((type) => type !== "video" || ffmpeg);
    const web = surface(findBrowser(flags["browser-executable"]), HOW_TO_GET_A_BROWSER, actions, EXPECT_CONDITIONS);
    const tui = surface(findExecutable("tmux"), HOW_TO_GET_TMUX, Object.keys(TERMINAL_ACTIONS), ["text"]);
    const guiFix = obstacle(usualDisplay())?.message;
    const gui = surface(
      guiFix ? undefined : findExecutable("xdotool"),
      guiFix,
      Object.keys(GUI_ACTIONS),
      GUI_CONDITIONS,
    );
    const surfaces = {
      web: { ...web, layout_relations: RELATIONS },
      tui,
      gui: { ...gui, layout_relations: RELATIONS },
    };
    if (flags.json) stdout.json({ version: VERSION, protocol_revision: PROTOCOL_REVISION, surfaces });
    else {
      const rows = Object.entries(surfaces).flatMap(([name, { executable, fix, actions, expectations }]) => [
        [stdout.paint(name, "bold"), executable ? stdout.paint(executable) : stdout.paint(`missing: ${fix}`, "yellow")],
        ["  actions", actions.join(", ")],
        ["  expect", expectations.join(", ")],
      ]);
      stdout.line(
        ...columns([...rows, [stdout.paint("video", "bold"), stdout.paint(ffmpeg ?? "missing: install ffmpeg")]]),
      );
    }
    return 0;
  },
});
