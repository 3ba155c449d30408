import { join, resolve } from "../../../lib/core/path.ts";
import { batchSubject } from "../../../lib/report/subject.ts";
import { stdout } from "../../../lib/report/terminal/screen.ts";
import { writeReports } from "../../../lib/report/write.ts";
import { lockHistory } from "../../../lib/run/batch/history.ts";
import { readConfig } from "../../../lib/suites/acl/distributed/config.ts";
import { RUN_CODES } from "../../../lib/suites/acl/distributed/formats.ts";
import { planRun } from "../../../lib/suites/acl/distributed/plan.ts";
import { runDistributed } from "../../../lib/suites/acl/distributed/run.ts";
import { defineCommand, flag, FORCE_FLAG } from "../../frame/command.ts";
import { showProblem, showWarnings } from "../../frame/dispatch.ts";
import { REPORT_FLAG } from "../../frame/evidence.ts";
import { JSON_FLAG } from "../options.ts";
import { warned } from "../suite.ts";
import { CONFIG_ARGUMENT } from "./flags.ts";
import { showEnd, showStart } from "./show.ts";

export default defineCommand({
  details: "Exit code: 0 passed, 1 an expectation failed, 2 anything else failed, 124 timed out, 130 interrupted.",
  args: [CONFIG_ARGUMENT],
  flags: {
    ...JSON_FLAG,
    quiet: flag.boolean("print only the outcome"),
    output: flag.text("DIR", "the archive folder", "_output/runs"),
    report: REPORT_FLAG,
    ...FORCE_FLAG,
  },

  async run({ args: [path], flags, interrupt }) {
    const config = warned((warnings) => readConfig(path, warnings));
    using _lock = lockHistory(config.history.root);
    const planned = await planRun(config, showWarnings);
    const onShardEnd = flags.json || flags.quiet ? undefined : showStart(planned.plan);
    const report = await runDistributed(planned, {
      archives: resolve(flags.output),
      interrupt: interrupt(),
      onShardEnd,
    });
    const { batch, directory, analysis } = report;
    const subject = () => batchSubject(batch, (runId) => join(directory, runId));
    const unwritten = flags.report.length > 0
      ? await writeReports(subject(), flags.report, { force: flags.force })
      : [];
    if (flags.json) stdout.json({ ...analysis, archive_path: directory });
    else showEnd(report);
    const faults = [...report.faults, ...unwritten];
    faults.forEach(showProblem);
    return Math.max(RUN_CODES[analysis.status], faults.length > 0 ? RUN_CODES.infrastructure_failed : 0);
  },
});
