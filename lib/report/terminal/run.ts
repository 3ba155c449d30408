/** The terminal reporter for one run of any language. */
import { formatDuration } from "../../core/duration.ts";
import { kindOf } from "../../core/files.ts";
import { displayPath, join } from "../../core/path.ts";
import { shellQuote, shorten } from "../../core/text.ts";
import { ARCHIVE_FILE } from "../../run/archive/write.ts";
import type { Listener, RunEvent } from "../../run/events.ts";
import { mayBeRunAgain } from "../../run/outcome.ts";
import type { StepOpening, StepRecord } from "../../run/record.ts";
import { drawNotice, indented } from "./draw.ts";
import { cautions, fuzzLines, leftoverLines, OUTCOME_STYLES, outcomeLine, skipText } from "./ending.ts";
import { type Screen, stderr } from "./screen.ts";
import { stepDetails, stepLabel, stepLine } from "./step.ts";

const LABEL_WIDTH = 32;
const MOST_FAILURES = 100;

function markOf({ skipped, passed }: StepRecord, screen: Screen): string {
  if (skipped) return screen.paint("-", "dim");
  return passed ? screen.paint("✓", "green") : screen.paint("✗", "red");
}

/** A step's line and details, led by `counter` and on a terminal by a mark. `directory` is where its evidence is. */
export function drawStep(step: StepRecord, screen: Screen, counter: string = "", directory?: string): string[] {
  if (directory && step.evidence) {
    step = {
      ...step,
      evidence: step.evidence.map((file) => ({ ...file, path: displayPath(join(directory, file.path)) })),
    };
  }
  const mark = screen.isTerminal ? `${markOf(step, screen)} ` : "";
  const line = `  ${mark}${screen.paint(counter, "dim")}${stepLine(step, screen, LABEL_WIDTH)}`;
  const details = stepDetails(step, screen);
  return details.length === 0 ? [line] : [line, ...indented(details, 4 + counter.length + (mark ? 2 : 0))];
}

/** Warnings and what scripts print go to standard error, however quiet the rest is. */
export function sideChannel(event: RunEvent): void {
  if (event.type === "log") stderr.line(stderr.paint(event.text));
  else if (event.type === "warning") stderr.line(...drawNotice(event.warning, stderr));
}

export interface RunReporterOptions {
  /** Only the outcome and the archive's path. */
  quiet?: boolean;
  /** Leaves out the archive's path, for a run inside a batch. */
  nested?: boolean;
}

export function runReporter(screen: Screen, options: RunReporterOptions = {}): Listener {
  let planned = 0;
  let done = 0;
  let section = "main";
  let fuzzed = false;
  let directory: string | undefined;
  /** The steps that have failed so far, and that nothing has made up for. */
  let failures: Pick<StepRecord, "stepId" | "parent">[] = [];

  function enter(next: string): void {
    if (next !== section && next !== "main") screen.line("", screen.paint(`  ${next}:`, "dim"));
    section = next;
  }

  function showBusy(step: Pick<StepOpening, "stepId" | "node">, note: string = ""): void {
    const started = Date.now();
    screen.status(() => `${stepLabel(step)}  ${formatDuration(Date.now() - started)}  ${note}`);
  }

  function noteResult({ stepId, parent, passed, handledBy, knownIssue }: StepRecord): void {
    if (passed || handledBy || knownIssue?.applied) {
      failures = failures.filter((failure) => failure.parent !== stepId);
    } else {
      // The failures inside this step now stand or fall with the step that holds it.
      for (const failure of failures) if (failure.parent === stepId) failure.parent = parent;
      if (failures.length < MOST_FAILURES) failures.push({ stepId, parent });
    }
  }

  function showStep(step: StepRecord): void {
    if (step.phase !== "cleanup") noteResult(step);
    if (step.fuzz || step.fuzzSetup) fuzzed = true;
    // Fuzzing copies and cleans up many steps, which matter only when they fail.
    if (step.fuzz?.shrinks || (step.passed && (step.fuzzSetup || (fuzzed && step.phase === "cleanup")))) return;
    const isPlanned = step.phase !== "cleanup" && !step.fuzz && !step.fuzzSetup;
    if (step.phase === "cleanup") enter("cleanup");
    else enter(isPlanned ? "main" : "fuzz");
    // The steps inside a step come before it, and are not counted by the plan.
    const isCounted = isPlanned && !step.isPart;
    if (isCounted) done++;
    const place = planned >= done ? `${String(done).padStart(String(planned).length)}/${planned}` : done;
    const counter = isCounted ? `[${place}] ` : " ".repeat(isPlanned ? `[${place}] `.length : 2);
    screen.lineSoon(drawStep(step, screen, counter, directory));
  }

  function showEnd({ summary, ending: { result } }: RunEvent & { type: "run-end" }): void {
    const { quiet, nested } = options;
    const { attempt = 1, totalAttempts = 1 } = summary;
    if (attempt < totalAttempts && mayBeRunAgain(result)) {
      const text = `Attempt ${attempt} of ${totalAttempts} did not pass: ${shorten(result.error ?? "", 1000)}`;
      screen.status();
      return screen.line(...quiet ? [] : ["", screen.paint(text, "yellow"), ""]);
    }
    const lines = [screen.paint(outcomeLine(summary, result, planned, !quiet), OUTCOME_STYLES[result.outcome])];
    lines.push(...cautions(summary).map((text) => screen.paint(`Note: ${text}`, "yellow")));
    if (result.errorCode !== "leftovers" || result.leftovers?.length !== 1) {
      lines.push(...leftoverLines(result).map((text) => screen.paint(text, "yellow")));
    }
    if (attempt > 1 && result.outcome === "passed") {
      lines.push(screen.paint(`Note: it passed only on attempt ${attempt} of ${totalAttempts}`, "yellow"));
    }
    if (result.endedEarly) lines.push(screen.paint("Note: the steps after the known issue did not run", "yellow"));
    if (!quiet) lines.push(...fuzzLines(summary, result, screen));
    if (!quiet && result.seed) {
      lines.push(screen.paint(`Seed: ${result.seed} (repeat with --seed ${result.seed})`, "dim"));
    }
    const firstFailure = result.findings?.find(({ fails }) => fails)?.stepId ?? failures.at(0)?.stepId;
    if (directory && !quiet && firstFailure) {
      const command = `aat run show ${shellQuote(displayPath(directory))} --step ${shellQuote(firstFailure)}`;
      lines.push(screen.paint(`Inspect: ${command}`, "dim"));
    }
    const archive = directory && !nested && join(directory, ARCHIVE_FILE);
    if (archive && kindOf(archive)) lines.push(screen.paint(`Archive: ${displayPath(archive)}`));
    screen.status();
    screen.line(...quiet ? lines : ["", ...lines]);
  }

  return (event) => {
    if (event.type === "run-end") return showEnd(event);
    if (event.type === "run-start") {
      const { plannedSteps = 0, planName, row, environment, layers, attempt = 1, totalAttempts } = event.metadata;
      planned = plannedSteps;
      directory = event.directory;
      const facts = [row, environment, layers?.join(", "), attempt > 1 && `attempt ${attempt} of ${totalAttempts}`];
      const about = screen.paint(facts.filter(Boolean).map((fact) => ` · ${fact}`).join(""), "dim");
      if (!options.quiet) screen.line(screen.paint(planName, "bold") + about);
    } else if (options.quiet) return;
    else if (event.type === "step-end") showStep(event.step);
    else if (event.type === "step-start" && screen.isTerminal) showBusy(event.step);
    else if (event.type === "progress") showBusy({ stepId: event.stepId ?? "", node: "" }, event.message);
    else if (event.type === "cleanup-skipped" && !fuzzed) {
      enter("cleanup");
      const text = `${event.skip.node.padEnd(LABEL_WIDTH)} skipped: ${skipText(event.skip)}`;
      screen.line(screen.paint(`  ${screen.isTerminal ? "- " : ""}  ${text}`, "dim"));
    }
  };
}
