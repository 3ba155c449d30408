/** Runs one scenario: its setup plan, a fresh browser, terminal or application, its steps, and cleanup. */
import { LONGEST_TIMER_MS } from "../../../core/clock.ts";
import { messageOf, type Problem, problem } from "../../../core/diagnostic.ts";
import { type JsonObject, own } from "../../../core/json.ts";
import { join } from "../../../core/path.ts";
import { isSensitiveName } from "../../../core/sensitive/names.ts";
import { asText } from "../../../core/text.ts";
import type { Verdict } from "../../../run/outcome.ts";
import type { StepRecord } from "../../../run/record.ts";
import type { Run, RunReport } from "../../../run/run.ts";
import { urlOf } from "../suite/action.ts";
import { filled, type Lookup } from "../suite/placeholders.ts";
import type { Scenario, Suite } from "../suite/read.ts";
import { Artifacts } from "../surface/artifacts.ts";
import { openSurface, type SurfaceOptions } from "./open.ts";
import {
  CANCELLED,
  type Failure,
  failureOf,
  type ScenarioResult,
  statusOf,
  unstarted,
  worstStatus,
} from "./results.ts";
import { runStep } from "./step.ts";

/** A plan that creates a scenario's data. It is another language's, so the command hands it in. */
export interface Setup {
  /** The names of the outputs of each of its steps. */
  outputs: Record<string, string[]>;
  /** Runs the plan's steps in `run`, and defers its cleanup. */
  perform(run: Run): Promise<{ verdict: Verdict; values: Record<string, JsonObject | undefined> }>;
}

export interface ScenarioOptions extends SurfaceOptions {
  /** Each scenario gets a folder in here. */
  evidence: string;
}

const STEP_KINDS = { web: "browser", tui: "terminal", gui: "desktop" } as const;

function valueMissing(message: string): Problem {
  return problem("test.run.value_missing", message);
}

function variable(name: string): string {
  const value = Deno.env.get(name);
  if (value === undefined) throw valueMissing(`${name} is not set in the environment`);
  // CI services pass a secret that is not defined as an empty variable.
  if (value === "" && isSensitiveName(name)) throw valueMissing(`${name} is empty in the environment`);
  return value;
}

export function lookupIn(run: Run, values?: Record<string, JsonObject | undefined>): Lookup {
  return (step, name) => {
    if (step !== "env" && !values) return undefined;
    const value = step === "env" ? variable(name) : own(own(values, step), name);
    if (value === undefined || value === null) throw valueMissing(`${name} did not come from the step "${step}"`);
    const text = asText(value);
    run.secrets.addSetting(name, text);
    return text;
  };
}

/** Adds to the results of the steps what only the run knows: how it ended, and what its cleanup left. */
function concluded(played: ScenarioResult, run: Run, ending: RunReport["result"]): ScenarioResult {
  const { outcome, durationMs, errorCode = "test.run.internal", leftovers = [] } = ending;
  let { error, cleanup_error } = played;
  if (leftovers.length > 0 && outcome !== "passed") {
    const message = `the setup plan's cleanup failed: ${leftovers[0].reason}`;
    cleanup_error ??= { code: "test.run.setup_cleanup_failed", message };
  }
  const isExplained = error !== null || cleanup_error !== null || played.steps.some((step) => step.error);
  if (outcome === "aborted") error = played.steps.length === 0 ? CANCELLED : error;
  else if (outcome !== "passed" && !isExplained) error = { code: errorCode, message: ending.error ?? outcome };
  const failures = [error, cleanup_error, outcome === "aborted" ? CANCELLED : null].filter((one) => one !== null);
  const status = worstStatus([...played.steps, ...failures.map((one) => ({ status: statusOf(one) }))]);
  // A short password must not rename a step or a status, so only what came from outside is redacted.
  const hide = <T>(value: T): T => run.redactor.record(value);
  const steps = played.steps.map((step) => ({ ...step, output: hide(step.output), error: hide(step.error) }));
  return { ...played, status, duration_ms: durationMs, steps, error: hide(error), cleanup_error };
}

export async function runScenario(
  suite: Suite,
  scenario: Scenario,
  run: Run,
  options: ScenarioOptions,
  setup?: Setup,
): Promise<{ result: ScenarioResult; report: RunReport }> {
  const result: ScenarioResult = { ...unstarted(scenario), error: null };
  const taken = Object.keys(setup?.outputs ?? {});
  const interrupt = run.signal;

  async function play(signal: AbortSignal, lookup: Lookup): Promise<Verdict> {
    const artifacts = new Artifacts(join(options.evidence, scenario.id), scenario.surface, run.redactor);
    const surface = await openSurface(scenario, options, { artifacts, signal, clock: run.clock });
    try {
      const kind = STEP_KINDS[scenario.surface];
      for (const written of scenario.steps) {
        const { result: step, record } = await runStep(written, { run, surface, signal, lookup, taken, kind });
        result.steps.push(step);
        if (step.error) return verdictOf(record, step.error);
      }
    } finally {
      await surface.close().catch((thrown) => {
        result.cleanup_error = { code: "test.run.cleanup_timeout", message: `cleanup failed: ${messageOf(thrown)}` };
      });
    }
    const { cleanup_error: left } = result;
    return left ? { outcome: "error", error: left.message, errorCode: left.code } : { outcome: "passed" };
  }

  async function work(): Promise<Verdict> {
    const made = await setup?.perform(run);
    if (made && made.verdict.outcome !== "passed") {
      result.error = { code: "test.run.setup_failed", message: `setup failed: ${made.verdict.error}` };
      return { ...made.verdict, error: result.error.message };
    }
    const lookup = lookupIn(run, made?.values);
    const deadline = new AbortController();
    const late = problem("test.run.timeout", `the scenario's ${scenario.timeout_ms} ms ran out`);
    const timer = setTimeout(() => deadline.abort(late), Math.min(scenario.timeout_ms, LONGEST_TIMER_MS));
    try {
      // A value that is missing shows before anything starts, and one that is secret is known before any output.
      for (const { action } of scenario.steps) {
        const url = urlOf(filled(action, lookup));
        if (url !== undefined) run.secrets.addUrl(url);
      }
      return await play(AbortSignal.any([interrupt, deadline.signal]), lookup);
    } catch (thrown) {
      result.error = failureOf(thrown);
      return { outcome: "error", error: result.error.message, errorCode: result.error.code };
    } finally {
      clearTimeout(timer);
    }
  }

  const plannedSteps = taken.length + scenario.steps.length;
  const report = await run.perform({ language: "acl", planName: scenario.id, file: suite.file, plannedSteps }, work);
  return { result: concluded(result, run, report.result), report };
}

export function verdictOf({ stepId, node, error }: StepRecord, { code, message }: Failure): Verdict {
  return {
    outcome: error ? "error" : "failed",
    error: `step "${stepId}" (${node}): ${message.split("\n")[0]}`,
    errorCode: code,
  };
}
