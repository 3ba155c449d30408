import { join } from "../../lib/core/path.ts";
import { counted } from "../../lib/core/text.ts";
import { stdout } from "../../lib/report/terminal/screen.ts";
import { allRunFolders } from "../../lib/run/archive/find.ts";
import { openRun, summarize } from "../../lib/run/archive/read.ts";
import { SUMMARY_FILE, writeJsonFile } from "../../lib/run/archive/write.ts";
import { defineCommand } from "../frame/command.ts";
import { showProblem } from "../frame/dispatch.ts";
import { ARCHIVE_FLAGS, archivesOf, OUTPUT_FLAGS } from "../frame/project.ts";

export default defineCommand({
  flags: { ...OUTPUT_FLAGS, ...ARCHIVE_FLAGS },
  run({ flags }) {
    let rebuilt = 0;
    let errors = 0;
    for (const folder of allRunFolders(archivesOf(flags))) {
      try {
        const run = openRun(folder);
        if (run.unfinished) continue;
        writeJsonFile(join(folder, SUMMARY_FILE), summarize(run));
        rebuilt++;
      } catch (thrown) {
        showProblem(thrown);
        errors++;
      }
    }
    if (flags.json) stdout.json({ rebuilt, errors });
    else stdout.line(`aat: rebuilt ${counted(rebuilt, "summary", "summaries")}`);
    return errors > 0 ? 2 : 0;
  },
});
