import { FORMAT_NAMES } from "../lib/report/formats/table.ts";
import { storedSubject } from "../lib/report/subject.ts";
import { openWhole } from "../lib/run/archive/open.ts";
import { defineCommand, flag, FORCE_FLAG, usageProblem } from "./frame/command.ts";
import { reportExtras } from "./frame/evidence.ts";
import { ARCHIVE_FLAGS, archivesOf, RECORD_ARGUMENT } from "./frame/project.ts";
import { reserveReports, writeReport } from "../lib/report/write.ts";

export default defineCommand({
  details: "`latest` is the whole batch if the last run was part of one. The exit code does not depend on the outcome.",
  args: [RECORD_ARGUMENT],
  flags: {
    format: flag.choice(FORMAT_NAMES, "the kind of report"),
    file: { ...flag.text("FILE", "where to write it; - for standard output", "-"), short: "o" },
    ...FORCE_FLAG,
    ...ARCHIVE_FLAGS,
  },
  async run({ args: [reference], flags }) {
    if (!flags.format) throw usageProblem(`"aat report" needs --format: ${FORMAT_NAMES.join(", ")}`);
    const wanted = { format: flags.format, path: flags.file };
    reserveReports([wanted], flags.force);
    await writeReport(storedSubject(await openWhole(reference, () => archivesOf(flags))), wanted, {
      ...flags,
      extrasOf: reportExtras,
    });
    return 0;
  },
});
