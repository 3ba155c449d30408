import { displayPath, resolve } from "../../lib/core/path.ts";
import { batchErrorJson, batchJson } from "../../lib/report/json.ts";
import { recapLines, totalsLine } from "../../lib/report/terminal/batch.ts";
import { stdout } from "../../lib/report/terminal/screen.ts";
import { mergeShards } from "../../lib/run/batch/merge.ts";
import { EXIT_CODES } from "../../lib/run/outcome.ts";
import { batchSubject } from "../../lib/report/subject.ts";
import { openHistory } from "../frame/batch.ts";
import { defineCommand, flag, FORCE_FLAG } from "../frame/command.ts";
import { showProblem } from "../frame/dispatch.ts";
import { REPORT_FLAG, reportExtras } from "../frame/evidence.ts";
import { ARCHIVE_FLAGS, archivesOf, jsonProblem, OUTPUT_FLAGS } from "../frame/project.ts";
import { writeReports } from "../../lib/report/write.ts";

export default defineCommand({
  details:
    "Exits as the whole batch would have, or with 2 if a shard is missing, repeated, unfinished or unlike the others.",
  args: [{ name: "folders", doc: "each shard's batch folder, or a folder that holds them", variadic: true }],
  flags: {
    "allow-mixed": flag.boolean("join shards that ran against different environments, hosts or options"),
    history: flag.text("DIR", "add the joined batch to this history"),
    report: REPORT_FLAG,
    ...FORCE_FLAG,
    json: OUTPUT_FLAGS.json,
    ...ARCHIVE_FLAGS,
  },
  onProblem: jsonProblem(batchErrorJson),
  async run({ args, flags }) {
    const history = flags.history === undefined ? undefined : await openHistory(flags.history);
    const { batch, directory } = mergeShards(
      args.map((folder) => resolve(folder)),
      archivesOf(flags),
      { allowMixed: flags["allow-mixed"], history },
    );
    const faults = await writeReports(batchSubject(batch, (id) => resolve(directory, id)), flags.report, {
      force: flags.force,
      extrasOf: reportExtras,
    });
    if (flags.json) {
      stdout.json(batchJson({ batch, directory }));
    } else {
      stdout.line(
        ...recapLines(batch, stdout),
        totalsLine(batch, stdout),
        stdout.paint(`Archive: ${displayPath(directory)}`),
      );
    }
    faults.forEach(showProblem);
    return faults.length > 0 ? 2 : EXIT_CODES[batch.result.outcome];
  },
});
