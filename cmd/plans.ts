import { counted } from "../lib/core/text.ts";
import { stdout } from "../lib/report/terminal/screen.ts";
import { outlineOf } from "../lib/suites/graph/describe/mod.ts";
import { listPlans, requireManifest } from "../lib/suites/graph/project/mod.ts";
import { defineCommand, flag } from "./frame/command.ts";
import { MANIFEST_FLAG } from "./frame/project.ts";

export default defineCommand({
  flags: { ...MANIFEST_FLAG, json: flag.boolean("print the list as JSON") },
  run({ flags }) {
    const plans = listPlans(requireManifest(flags.manifest).plans ?? []).map(outlineOf);
    if (flags.json) {
      stdout.json(plans);
      return 0;
    }
    stdout.line(plans.length > 0 ? `Found ${plans.length} plan(s):` : "No plans found.");
    for (const { name, kind, steps = 0, summary = "", error } of plans) {
      const about = error
        ? "(parse error)"
        : `${(kind === "plan" ? counted(steps, "step") : "recipe").padEnd(8)}  ${summary}`;
      stdout.line(stdout.paint(`  ${name.padEnd(40)} ${about}`.trimEnd()));
    }
    return 0;
  },
});
