import { warning } from "../../lib/core/diagnostic.ts";
import { fileProblem } from "../../lib/core/files.ts";
import { join } from "../../lib/core/path.ts";
import { stdout } from "../../lib/report/terminal/screen.ts";
import { planCleaning } from "../../lib/run/archive/clean.ts";
import { defineCommand, flag } from "../frame/command.ts";
import { showProblem, showWarnings } from "../frame/dispatch.ts";
import { ARCHIVE_FLAGS, archivesOf, OUTPUT_FLAGS } from "../frame/project.ts";

const DAY_MS = 86_400_000;

export default defineCommand({
  details: "Only finished runs go, and only if they hold nothing but what aat wrote. A run that you have saved " +
    "under a name of its own is kept, and so is one whose cleanup is unfinished.",
  flags: {
    days: flag.integer("delete runs and batches older than this", 0, 7),
    "dry-run": flag.boolean("only list what would be deleted"),
    ...OUTPUT_FLAGS,
    ...ARCHIVE_FLAGS,
  },
  run({ flags }) {
    const archives = archivesOf(flags);
    const isDry = flags["dry-run"];
    const { deletable, saved, undated, kept } = planCleaning(archives, flags.days * DAY_MS);
    showWarnings(kept.map(({ name, reason }) => warning("kept", `kept ${name}: ${reason}`)));
    showWarnings(undated.map((name) => warning("unreadable-name", `kept ${name}: its name holds no time`)));
    const verb = isDry ? "would delete" : "deleted";
    const deleted: string[] = [];
    for (const { name, ageMs } of deletable) {
      try {
        if (!isDry) Deno.removeSync(join(archives, name), { recursive: true });
        deleted.push(name);
        if (!flags.json && !flags.quiet) {
          stdout.line(stdout.paint(`  ${verb}: ${name} (age: ${Math.floor(ageMs / DAY_MS)}d)`));
        }
      } catch (thrown) {
        showProblem(fileProblem("delete", join(archives, name), thrown));
      }
    }
    const failures = deletable.length - deleted.length;
    const errors = failures + undated.length;
    if (flags.json) stdout.json({ dry_run: isDry, deleted, saved, errors });
    else {
      stdout.line(
        `aat: ${verb} ${deleted.length} run(s), skipped ${saved.length} saved${errors > 0 ? `, ${errors} errors` : ""}`,
      );
    }
    return failures > 0 ? 2 : 0;
  },
});
