/** Starts the runs of one `aat learn`, and counts their requests. They keep a journal, and no archive. */
import { journalFolder } from "../../../run/journal.ts";
import type { StepRecord } from "../../../run/record.ts";
import { Run } from "../../../run/run.ts";
import { send } from "../../../transport/send.ts";

export interface RunsOptions {
  archives: string;
  signal: AbortSignal;
  seed: number;
  maxRequests?: number;
}

export class Runs {
  requests = 0;
  /** The runs that could not remove all that they made, by id, with what they said. */
  readonly owing = new Map<string, string[]>();

  constructor(readonly options: RunsOptions) {}

  /** Whether this many more requests are within the budget. */
  canAfford(count: number): boolean {
    return !this.options.signal.aborted && this.requests + count <= (this.options.maxRequests ?? Infinity);
  }

  start(onStep: (step: StepRecord) => void = () => {}): Run {
    const { archives, signal, seed } = this.options;
    return new Run({
      journals: journalFolder(archives),
      signal,
      seed,
      send: (request, context) => {
        this.requests++;
        return send(request, context);
      },
      listeners: [(event) => {
        if (event.type === "step-end") onStep(event.step);
        const leftovers = event.type === "run-end" ? event.ending.result.leftovers : undefined;
        if (leftovers) this.owing.set(event.runId, leftovers.map(({ reason }) => reason));
      }],
    });
  }
}
