import { kindOf } from "../lib/core/files.ts";
import { dirname, join } from "../lib/core/path.ts";
import { isBad } from "../lib/report/formats/explain.ts";
import { storedSubject } from "../lib/report/subject.ts";
import { stdout } from "../lib/report/terminal/screen.ts";
import { isBundle, openWhole } from "../lib/run/archive/open.ts";
import { BATCH_FILE } from "../lib/run/archive/write.ts";
import { rowLabel } from "../lib/run/archive/rows.ts";
import { defineCommand, flag } from "./frame/command.ts";
import { showWarnings } from "./frame/dispatch.ts";
import {
  ARCHIVE_FLAGS,
  archivesOf,
  jsonProblem,
  OUTPUT_FLAGS,
  RECORD_ARGUMENT,
  VAR_FLAG,
  varsOf,
} from "./frame/project.ts";
import { chooseModel, drawFailure, triageSubject } from "../lib/assist/triage/session.ts";

/** The archive folder that holds a run or a batch. */
function archivesAround(path: string): string {
  const parent = dirname(kindOf(path) === "file" ? dirname(path) : path);
  return kindOf(join(parent, BATCH_FILE)) ? dirname(parent) : parent;
}

export default defineCommand({
  details: "Rules decide, unless a model is configured. The verdicts are written into the archive. " +
    "The exit code does not depend on them.",
  args: [RECORD_ARGUMENT],
  flags: {
    "no-model": flag.boolean("use the rules even if a model is configured"),
    env: flag.text("NAME", "the environment whose model to ask (default: the run's)"),
    "env-config": flag.text("FILE", "the environment file, in place of the manifest's"),
    ...VAR_FLAG,
    ...ARCHIVE_FLAGS,
    json: OUTPUT_FLAGS.json,
  },
  onProblem: jsonProblem(),

  async run({ args: [reference], flags, interrupt }) {
    const found = await openWhole(reference, () => archivesOf(flags));
    const subject = storedSubject(found);
    const bad = subject.tests.filter(isBad);
    const metadata = bad.find(({ run }) => run)?.run?.metadata;
    // An archive may be a stranger's, so it only names the environment; the files and vars are the user's own.
    const { env: ran } = (metadata?.invocation ?? {}) as { env?: string };
    const { manifest, env = metadata?.language === "aat" ? ran : undefined, "env-config": envConfig } = flags;
    const project = { manifest, env, envConfig, vars: varsOf(flags) };
    const model = flags["no-model"] || !metadata ? undefined : chooseModel(metadata.language, project, showWarnings);
    const archives = isBundle(reference) ? archivesOf(flags) : archivesAround(found.path);
    const signal = interrupt();
    const failures = await triageSubject(subject, archives, model, signal, showWarnings);
    const unjudged = bad.filter(({ run }) => !failures.some(({ runId }) => runId === run?.metadata.runId))
      .map((test) => ({ test: rowLabel(test), error: test.error ?? test.outcome }));
    const blocks = [
      ...failures.map((failure) => drawFailure(failure, stdout).join("\n")),
      ...unjudged.map(({ test, error }) => stdout.paint(`${test} has no failed step to judge: ${error}`)),
    ];
    if (flags.json) stdout.json({ id: subject.id, failures, unjudged });
    else stdout.line(blocks.join("\n\n") || stdout.paint(`Nothing failed in ${subject.id}.`));
    return signal.aborted ? 130 : 0;
  },
});
