/** Makes a run repeat a stored one: its responses, its seed, its clock, and the values that it generated. */
import { instantClock } from "../core/clock.ts";
import { counted } from "../core/text.ts";
import { Replayer } from "../transport/replay.ts";
import type { StoredRun } from "./archive/read.ts";
import { exchangesOf, type StepRecord } from "./record.ts";
import { recordedStream, sentRecordings } from "./recorded_stream.ts";
import { Run, type RunOptions } from "./run.ts";

/** `newRun` makes the run from the options. It fails if any request is not the recorded one. */
export function replayOf(
  stored: StoredRun,
  newRun: (options: RunOptions) => Run = (options) => new Run(options),
): { run: Run; replayer: Replayer } {
  const heads = new Map(stored.steps.map((step) => [step.stepId, step]));
  // A step asks for its recording many times in a row.
  let last: StepRecord | undefined;
  function recordedStep(id: string): StepRecord | undefined {
    if (last?.stepId !== id) last = heads.get(id)?.load();
    return last;
  }
  const replayer: Replayer = new Replayer(
    (id) => {
      const step = recordedStep(id);
      return step ? [...exchangesOf(step), ...sentRecordings(step)] : [];
    },
    (request) => run.redactor.record(request),
  );
  const run = newRun({
    seed: stored.metadata.seed ?? stored.result.seed,
    clock: instantClock(Date.parse(stored.metadata.timestamp)),
    send: replayer.send,
    recordedStep,
    recordedStream: (stepId) => recordedStream(stored, stepId, replayer.send),
    review(verdict) {
      if (verdict.outcome === "aborted") return verdict;
      replayer.finish(heads.keys());
      const { divergences } = replayer;
      if (divergences.length === 0) return verdict;
      const differing = counted(divergences.length, "request differs", "requests differ");
      const error = `${differing} from the recording, first at step "${divergences[0].stepId}"`;
      return { ...verdict, outcome: "failed", error, errorCode: "replay-mismatch" };
    },
  });
  return { run, replayer };
}
