/** The parts of a step that are the same on every surface: hidden targets, and stability windows. */
import { systemClock } from "../../../core/clock.ts";
import { problem } from "../../../core/diagnostic.ts";
import type { Target } from "../suite/action.ts";
import type { Stability } from "../suite/expectation.ts";
import type { Instruction } from "../suite/step.ts";
import { targetText } from "../suite/target.ts";
import { Mismatch, type Output, output, type Surface } from "../surface/surface.ts";

const PROBE_MS = 50;
const MOST_PROBES = 1201;

async function expectHidden(target: Target, surface: Surface, signal: AbortSignal): Promise<Output> {
  try {
    await surface.observe({ type: "visible", value: target }, signal);
  } catch (thrown) {
    if (!(thrown instanceof Mismatch)) throw thrown;
    const probe_error = { code: thrown.code, message: "target is not visible" };
    return output("hidden holds", { expected: "hidden", visible: false, target, probe_error });
  }
  const data = { expected: "hidden", visible: true, target };
  throw new Mismatch("hidden", `expected ${targetText(target)} to be hidden, but it is visible`, data);
}

async function waitHidden(target: Target, surface: Surface, signal: AbortSignal): Promise<Output> {
  const started = performance.now();
  for (let probes = 1; probes <= MOST_PROBES; probes++) {
    const hidden = await expectHidden(target, surface, signal).catch((thrown) => {
      if (!(thrown instanceof Mismatch)) throw thrown;
    });
    if (hidden) {
      const seen = probes > 1 ? { visible: true } : null;
      const observed_ms = Math.round(performance.now() - started);
      const wait = {
        condition: "hidden",
        outcome: "matched",
        poll_interval_ms: PROBE_MS,
        max_probes: MOST_PROBES,
        probes,
        observed_ms,
      };
      const data = { ...hidden.data as object, first_visible: seen, last_visible: seen, wait };
      return output(`waited for ${targetText(target)} to be hidden`, data);
    }
    await systemClock.sleep(PROBE_MS, signal);
  }
  throw problem(
    "test.run.hidden_wait_probe_limit",
    `${targetText(target)} was still visible after ${MOST_PROBES} probes`,
  );
}

/** The window opens once `first` has passed, and its last sample is taken at its end. */
async function holdSteady(
  first: Output,
  window: Stability,
  sample: () => Promise<Output>,
  signal: AbortSignal,
): Promise<Output> {
  const { stable_for_ms: required_ms, sample_interval_ms } = window;
  const started = performance.now();
  let samples = 1;
  let last = first.data;
  const elapsed = (): number => performance.now() - started;
  const data = (outcome: string): object => ({
    assertion: { first: first.data, last },
    stability: { outcome, required_ms, sample_interval_ms, samples, observed_ms: Math.round(elapsed()) },
  });
  for (let due = 0; due < required_ms;) {
    due = Math.min(required_ms, Math.max(due + sample_interval_ms, elapsed()));
    await systemClock.sleep(Math.ceil(Math.max(0, due - elapsed())), signal);
    samples++;
    try {
      last = (await sample()).data;
    } catch (thrown) {
      if (!(thrown instanceof Mismatch)) throw thrown;
      last = thrown.data;
      const when = `after ${Math.round(elapsed())} of ${required_ms} ms`;
      const message = `it held at first, but not ${when}: ${thrown.message}`;
      throw new Mismatch("unstable", message, data("unstable"));
    }
  }
  return output(`${first.summary} for ${required_ms} ms`, data("passed"));
}

export async function carryOut(instruction: Instruction, surface: Surface, signal: AbortSignal): Promise<Output> {
  const { action, stability, assertion_mode, wait_mode } = instruction;
  if (action.type === "wait" && wait_mode) return await waitHidden(action.condition.value as Target, surface, signal);
  if (action.type !== "assert") return await surface.perform(action, signal);
  const sample = (): Promise<Output> =>
    assertion_mode
      ? expectHidden(action.expectation.value as Target, surface, signal)
      : surface.observe(action.expectation, signal);
  const first = await (assertion_mode ? sample() : surface.perform(action, signal));
  return stability ? await holdSteady(first, stability, sample, signal) : first;
}
