/** Makes a run repeat a stored one: its responses, its seed, its clock, and the values that it generated. */
import { instantClock } from "../core/clock.ts";
import { counted } from "../core/text.ts";
import { Replayer } from "../transport/replay.ts";
import type { StoredRun } from "./archive/read.ts";
import { exchangesOf, type StepRecord } from "./record.ts";
import { Run, type RunOptions } from "./run.ts";

/** `newRun` makes the run from the options. It fails if any request is not the recorded one. */
export function replayOf(
  stored: StoredRun,
  newRun: (options: RunOptions) => Run = (options) => new Run(options),
): { run: Run; replayer: Replayer } {
  const heads = new Map(stored.steps.map((step) => [step.stepId, step]));
  let last: StepRecord | undefined;
  const stepOf = (id: string): StepRecord | undefined => (last?.stepId === id ? last : last = heads.get(id)?.load());
  const replayer: Replayer = new Replayer(
    (id) => (stepOf(id) ? exchangesOf(last!) : []),
    (request) => run.redactor.record(request),
  );
  const run = newRun({
    seed: stored.metadata.seed ?? stored.result.seed,
    clock: instantClock(Date.parse(stored.metadata.timestamp)),
    send: replayer.send,
    recorded(id, kind, earlier) {
      const ofKind = (one: { kind: string }): boolean => one.kind === kind;
      return stepOf(id)?.generated?.filter(ofKind)[earlier.filter(ofKind).length]?.value;
    },
    review(verdict) {
      if (verdict.outcome === "aborted") return verdict;
      replayer.finish(heads.keys());
      const { length, 0: first } = replayer.divergences;
      if (length === 0) return verdict;
      const error = `${
        counted(length, "request differs", "requests differ")
      } from the recording, first at step "${first.stepId}"`;
      return { ...verdict, outcome: "failed", error, errorCode: "replay-mismatch" };
    },
  });
  return { run, replayer };
}
