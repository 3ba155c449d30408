import { columns, stdout } from "../../../lib/report/terminal/screen.ts";
import { PLATFORMS } from "../../../lib/suites/acl/gui/certify.ts";
import { defineCommand } from "../../frame/command.ts";
import { JSON_FLAG } from "../options.ts";

export default defineCommand({
  details: "aat acl capabilities shows whether this machine has the programs, and gui-certify tries an application.",
  flags: JSON_FLAG,

  run({ flags }) {
    const rows = PLATFORMS.map((
      { id, status, reason = "semantic, window-vision, launch and attach" },
    ) => [id, status, reason]);
    if (flags.json) stdout.json({ profiles: PLATFORMS });
    else stdout.line(...columns(rows));
    return 0;
  },
});
