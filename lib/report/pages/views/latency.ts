/** Latency percentiles by operation. */
import { type Attempt, exchangesOf, type StepRecord } from "../../../run/record.ts";

export interface LatencyRow {
  node: string;
  count: number;
  p50: number;
  p90: number;
  p99: number;
  max: number;
}

export class Latencies {
  #samples = new Map<string, number[]>();

  /** Before archive version 1.2, the time of a retried step's last try was not kept apart from the waits before it. */
  add(step: StepRecord): void {
    if (step.skipped || step.kind === "workflow" || step.kind === "stream") return;
    const earlier = exchangesOf(step).filter((one) => one !== step).map((one) => (one as Attempt).durationMs ?? 0);
    const samples = this.#samples.get(step.node) ?? [];
    this.#samples.set(step.node, samples);
    samples.push(...earlier.length > 0 ? earlier : [step.durationMs]);
    if (step.lastTryMs !== undefined) samples.push(step.lastTryMs);
  }

  /** Slowest first. Each percentile is a time that was measured: the nearest rank. */
  rows(): LatencyRow[] {
    return [...this.#samples].map(([node, samples]) => {
      samples.sort((a, b) => a - b);
      const percentile = (rank: number): number => samples[Math.ceil(samples.length * rank / 100) - 1];
      const count = samples.length;
      return { node, count, p50: percentile(50), p90: percentile(90), p99: percentile(99), max: percentile(100) };
    }).sort((a, b) => b.p90 - a.p90);
  }
}
