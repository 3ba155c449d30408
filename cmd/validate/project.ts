import { locateManifest, noManifest } from "../../lib/suites/graph/project/mod.ts";
import { validateProject } from "../../lib/suites/graph/check/mod.ts";
import { defineCommand } from "../frame/command.ts";
import { VAR_FLAG } from "../frame/project.ts";
import { onProblem, report, REPORT_FLAGS } from "./report.ts";

export default defineCommand({
  details: "Sends nothing. Exits 1 if it finds a problem.",
  flags: { ...REPORT_FLAGS, ...VAR_FLAG },
  onProblem,
  async run({ flags }) {
    const path = locateManifest(flags.manifest);
    if (!path) throw noManifest();
    const sections = await validateProject(path, Object.fromEntries(flags.var));
    return report(sections, flags, { title: "Project validation", passed: "PASSED" });
  },
});
