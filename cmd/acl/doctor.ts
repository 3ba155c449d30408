import { VERSION } from "../../lib/core/version.ts";
import { columns, stdout } from "../../lib/report/terminal/screen.ts";
import { examine } from "../../lib/suites/acl/project/doctor.ts";
import { defineCommand, flag } from "../frame/command.ts";
import { openProfile, PROFILE_FLAGS } from "./profile.ts";

const STYLES = { passed: "green", warning: "yellow", failed: "red" } as const;

export default defineCommand({
  flags: {
    ...PROFILE_FLAGS,
    connect: flag.boolean("also ask the dev server's URL"),
    strict: flag.boolean("fail on a warning too"),
  },

  async run({ flags }) {
    const profile = openProfile(flags);
    const checks = await examine(profile, flags.connect);
    const [passed, warnings, failed] = Object.keys(STYLES).map((one) =>
      checks.filter(({ status }) => status === one).length
    );
    const status = failed > 0 || (flags.strict && warnings > 0) ? "failed" : "passed";
    const about = { protocol: "a3s.test.project-doctor/1", status, cli_version: VERSION, project: profile.id };
    const rows = checks.map(({ id, status, summary, fix }) => [
      stdout.paint(status, STYLES[status]),
      id,
      stdout.paint(fix ? `${summary}: ${fix}` : summary),
    ]);
    if (flags.json) stdout.json({ ...about, checks, passed, warnings, failed });
    else stdout.line(...columns(rows));
    return status === "failed" ? 2 : 0;
  },
});
