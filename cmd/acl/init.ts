import { dirname, displayPath, relative, resolve } from "../../lib/core/path.ts";
import { stdout } from "../../lib/report/terminal/screen.ts";
import { discover, hasTests, profileText } from "../../lib/suites/acl/project/discover.ts";
import { writeProfile } from "../../lib/suites/acl/project/init.ts";
import { defineCommand, flag } from "../frame/command.ts";
import { PROFILE_FLAGS } from "./profile.ts";

export default defineCommand({
  flags: {
    ...PROFILE_FLAGS,
    script: flag.text("NAME", "the package.json script that starts the app (default: dev, else start)"),
    url: flag.text("URL", "where the app answers (default: from the script's port)"),
    testkit: flag.choice(
      ["required", "optional"],
      "whether the app must embed Test Kit; if optional, aat brings its own kit",
      "optional",
    ),
    force: flag.boolean("replace a profile that exists"),
  },

  run({ flags }) {
    const root = resolve(flags.root);
    const path = resolve(flags.root, flags.config);
    const found = discover(root, flags);
    const text = profileText(found, relative(dirname(path), root), {
      required: flags.testkit === "required",
      withTests: hasTests(root),
    });
    writeProfile(root, path, text, flags.force);
    const { package_manager, script, url } = found;
    if (flags.json) {
      stdout.json({ protocol: "a3s.test.project-init/1", ...found, config: path, testkit: flags.testkit });
    } else {
      stdout.line(
        stdout.paint(`Wrote ${displayPath(path)}: ${package_manager} run ${script}, at ${url}`),
        "Next: aat acl dev",
      );
    }
    return 0;
  },
});
