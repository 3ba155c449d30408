/** The web UI's pages in one file that needs no server: the same script, with every answer written in. */
import { containedFile } from "../../core/files.ts";
import { dirname } from "../../core/path.ts";
import { percentEncode } from "../../core/text.ts";
import { stepsOf, type StoredRun } from "../../run/archive/read.ts";
import { shell } from "../pages/shell.ts";
import { batchView, type Extras, latencyOf } from "../pages/views/batch.ts";
import { BODY_CHARACTERS } from "../pages/views/body.ts";
import { runView } from "../pages/views/run.ts";
import { stepView } from "../pages/views/step.ts";
import type { Subject } from "../subject.ts";

/** Bodies of steps that passed get less room than a failure's, so that a large batch stays a small file. */
const PASSED_BODY_CHARACTERS = 16_384;
const LARGEST_EVIDENCE = 8 << 20;

type Answers = Map<string, unknown>;

function addRun(answers: Answers, run: StoredRun, batch: string | undefined, { visualizers }: Extras): string {
  const base = `/runs/${percentEncode(run.metadata.runId)}`;
  answers.set(base, { ...runView(run), batch });
  for (const step of stepsOf([run])) {
    const view = stepView(
      step,
      run.metadata,
      visualizers,
      step.passed && !step.fuzz?.fails ? PASSED_BODY_CHARACTERS : BODY_CHARACTERS,
    );
    answers.set(`${base}/steps/${percentEncode(step.stepId)}`, view);
    for (const { id, html } of visualizers.filter(({ id }) => view.visualizers.some((one) => one.id === id))) {
      answers.set(`/visualizers/${percentEncode(id)}`, html);
    }
    for (const { path, mediaType } of step.evidence ?? []) {
      const file = containedFile(dirname(run.path), path);
      if (!file || Deno.statSync(file).size > LARGEST_EVIDENCE) continue;
      const type = /^image\/(?:png|jpeg|webp|gif)$/.test(mediaType) ? mediaType : "application/octet-stream";
      answers.set(`${base}/files/${percentEncode(path)}`, `data:${type};base64,${Deno.readFileSync(file).toBase64()}`);
    }
  }
  return base;
}

export default async function html(subject: Subject, extras: Extras = { visualizers: [] }): Promise<string> {
  const answers: Answers = new Map();
  const runs = subject.tests.flatMap(({ run }) => run ?? []);
  const isBatch = subject.batch !== undefined || runs.length === 0;
  const bases = runs.map((run) => addRun(answers, run, isBatch ? subject.id : undefined, extras));
  const home = isBatch ? `/batches/${percentEncode(subject.id)}` : bases[0];
  if (isBatch) answers.set(home, batchView(subject)).set(`${home}/latency`, latencyOf(stepsOf(runs)));
  for (const [at, run] of runs.entries()) answers.set(`${bases[at]}/coverage`, await extras.coverage?.(stepsOf([run])));
  if (isBatch) answers.set(`${home}/coverage`, await extras.coverage?.(stepsOf(runs)));
  return shell(undefined, answers.set("home", home));
}
