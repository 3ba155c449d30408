import { problem } from "../../lib/core/diagnostic.ts";
import { kindOf, makeFolder, writeAtomically } from "../../lib/core/files.ts";
import { dirname, displayPath, isInside, relative, resolve } from "../../lib/core/path.ts";
import { stdout } from "../../lib/report/terminal/screen.ts";
import { discover, profileText } from "../../lib/suites/acl/project/discover.ts";
import { defineCommand, flag } from "../frame/command.ts";
import { PROFILE_FLAGS } from "./profile.ts";

function checkPlace(root: string, path: string, force: boolean): void {
  const refuse = (why: string, advice?: string): never => {
    throw problem("test.project.profile_path", `${displayPath(path)} ${why}`, { advice });
  };
  if (isInside(root, path)) makeFolder(dirname(path));
  if (!isInside(root, path) || !isInside(Deno.realPathSync(root), Deno.realPathSync(dirname(path)))) {
    refuse("is outside the project");
  }
  if (!kindOf(path)) return;
  if (!force) refuse("already exists", "replace it with --force");
  if (!Deno.lstatSync(path).isFile) refuse("is not a regular file, so it is not replaced");
}

export default defineCommand({
  flags: {
    ...PROFILE_FLAGS,
    script: flag.text("NAME", "the package.json script that starts the app (default: dev, else start)"),
    url: flag.text("URL", "where the app answers (default: from the script's port)"),
    testkit: flag.choice(
      ["required", "optional"],
      "what the profile says of Test Kit, which aat does not use",
      "optional",
    ),
    force: flag.boolean("replace a profile that exists"),
  },

  run({ flags }) {
    const root = resolve(flags.root);
    const path = resolve(flags.root, flags.config);
    const found = discover(root, flags);
    checkPlace(root, path, flags.force);
    writeAtomically(path, profileText(found, relative(dirname(path), root), flags.testkit === "required"));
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
