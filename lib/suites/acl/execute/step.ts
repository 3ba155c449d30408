/** Runs one step, and records it both for the shared run and in A3S Test's form. */
import { problem } from "../../../core/diagnostic.ts";
import { fileProblem, makeFolder } from "../../../core/files.ts";
import type { Json, JsonObject } from "../../../core/json.ts";
import { dirname, join } from "../../../core/path.ts";
import type { Evidence, StepRecord } from "../../../run/record.ts";
import type { Run } from "../../../run/run.ts";
import type { Step } from "../../../run/step.ts";
import { type Action, awaitedBy, targetsOf } from "../suite/action.ts";
import { filled, type Lookup } from "../suite/placeholders.ts";
import type { SuiteStep } from "../suite/step.ts";
import { targetText } from "../suite/target.ts";
import { stepBlock } from "../suite/write.ts";
import { valueText } from "../syntax/write.ts";
import type { Artifact } from "../surface/artifacts.ts";
import { type Failure, failureOf, statusOf, type StepResult } from "./results.ts";
import { carryOut } from "./sampling.ts";
import { Mismatch, type Output, output, type Surface } from "../surface/surface.ts";

export interface Scene {
  run: Run;
  surface: Surface;
  kind: "browser" | "terminal" | "desktop";
  /** Aborts on an interrupt, and at the scenario's deadline. */
  signal: AbortSignal;
  lookup: Lookup;
  /** The step ids of the setup plan. */
  taken: readonly string[];
}

/** These mean that the test could not be carried out. Any other code means that the product did not do as it says. */
const NOT_CARRIED_OUT = /unavailable$|unsupported$|invalid$|_active$|internal$|missing$|cancelled$|^[^.]*$/;

/** The run's own folder gets each file too, so that a report or an export is whole. */
function archived(run: Run, kind: string, { name, path, media_type }: Artifact): Evidence[] {
  if (!run.directory) return [];
  const copy = join("evidence", name.replaceAll("\\", "/").replace(/^evidence\//, ""));
  try {
    makeFolder(dirname(join(run.directory, copy)));
    Deno.copyFileSync(path, join(run.directory, copy));
  } catch (cause) {
    throw fileProblem("write", join(run.directory, copy), cause);
  }
  return [{ kind, path: copy, mediaType: media_type }];
}

/** The attributes as a suite writes them. */
function inputsOf({ action, assertion_mode, wait_mode }: SuiteStep): JsonObject {
  const entries = Object.entries(stepBlock("", action).attributes).flatMap(([key, value]) => {
    const shown = typeof value === "object" && !Array.isArray(value) ? valueText(value) : value;
    return value === undefined ? [] : [[assertion_mode ?? wait_mode ?? key, shown]];
  });
  return Object.fromEntries(entries);
}

/** What a step was waiting for when the time ran out. */
function pendingIn({ action, wait_mode }: SuiteStep): string {
  const [target] = targetsOf(action);
  if (target) return ` at ${targetText(target)}${wait_mode ? ", which is still visible" : ""}`;
  const awaited = awaitedBy(action);
  return awaited ? ` while waiting for ${JSON.stringify(awaited.value)}` : "";
}

function recordFailure(step: Step, thrown: unknown, { code, message }: Failure, hints: string[]): void {
  const text = [message, ...hints].join("\n");
  if (thrown instanceof Mismatch) {
    const { expected, actual } = thrown.data as Record<string, Json>;
    step.check({ type: code.replace(/^test\.(?:assert\.)?/, ""), passed: false, message: text, expected, actual });
    step.fail(message.split("\n")[0]);
  } else if (NOT_CARRIED_OUT.test(code)) step.error(problem(code, text));
  else step.fail(text);
  step.record.errorCode = code;
}

async function perform(written: SuiteStep, step: Step, { surface, signal }: Scene): Promise<Output> {
  const { action, span } = written;
  if (action.type !== "verify_contract") return await carryOut(written, surface, signal);
  const { verifyContract } = await import("../contract/verify.ts");
  const verified = await verifyContract(action, { file: span.source.path, surface, signal });
  for (const note of verified.notes) step.warn(note);
  return verified.output;
}

export async function runStep(written: SuiteStep, scene: Scene): Promise<{ result: StepResult; record: StepRecord }> {
  const { run, surface, signal, kind } = scene;
  const { id, name, span } = written;
  const stepId = scene.taken.includes(id) ? `${id}.${name}` : id;
  const step = run.step({ stepId, node: name, kind, phase: "main" }, span);
  let action: Action = written.action;
  let done: Output | undefined;
  let error: Failure | undefined;
  try {
    signal.throwIfAborted();
    action = filled(action, scene.lookup);
    const result = await perform({ ...written, action }, step, scene);
    const isCheck = action.type === "assert" || action.type === "verify_contract";
    if (isCheck) step.check({ type: name, passed: true, message: result.summary });
    step.record.evidence = result.evidence.flatMap((artifact) => archived(run, name, artifact));
    done = result;
  } catch (thrown) {
    error = failureOf(thrown);
    if (statusOf(error) === "timed_out") error.message += pendingIn({ ...written, action });
    step.span = written.subject ?? span;
    const isCancelled = statusOf(error) === "cancelled";
    const { hints, evidence } = isCancelled
      ? { hints: [], evidence: [] }
      : await surface.explain(action, thrown, `failures/${id}`);
    recordFailure(step, thrown, error, hints);
    step.record.evidence = evidence.flatMap((file) =>
      archived(run, kind === "terminal" ? "screen" : "screenshot", file)
    );
    const data = thrown instanceof Mismatch ? thrown.data : null;
    if (data || evidence.length > 0) done = output(error.message, data, ...evidence);
    error = { ...error, message: [error.message, ...hints].join("\n") };
  } finally {
    step.record.inputs = inputsOf({ ...written, action });
    step.record.description = error ? undefined : done?.summary;
    if (!step.record.evidence?.length) step.record.evidence = undefined;
    step.end();
  }
  const status = error ? statusOf(error) : "passed";
  const { record } = step;
  return {
    result: { id, status, duration_ms: record.durationMs, attempts: 1, output: done ?? null, error: error ?? null },
    record,
  };
}
