/** A stored run as a list of steps. It reads only each step's head, so it is quick on any archive. */
import { formatDuration } from "../../core/duration.ts";
import { kindOf } from "../../core/files.ts";
import { basename, dirname, displayPath, join } from "../../core/path.ts";
import { counted, shorten } from "../../core/text.ts";
import { attemptsIn, type StoredRun, type StoredStep, storedSummaryOf } from "../../run/archive/read.ts";
import { attemptFile } from "../../run/archive/write.ts";
import type { RunSummary } from "../../run/summary.ts";
import { smallestCases } from "../blame.ts";
import { skipsJson, snakeKeys } from "../json.ts";
import { OUTCOME_STYLES, skipText } from "../terminal/ending.ts";
import { columns, type Painter } from "../terminal/screen.ts";
import { paintedResult } from "./step.ts";

function otherAttempts({ path }: StoredRun): string[] {
  const folder = dirname(path);
  const names = kindOf(path) ? attemptsIn(folder).map(attemptFile) : [];
  return names.filter((name) => name !== basename(path)).map((name) => join(folder, name));
}

export function oasLine(
  { mode, validatedRequests, validatedResponses, violations }: NonNullable<RunSummary["oas"]>,
): string {
  const validated = `${counted(validatedRequests, "request")} and ${counted(validatedResponses, "response")} validated`;
  return `${mode}, ${validated}, ${counted(violations, "violation")}`;
}

function rowJson(step: StoredStep, index: number): object {
  const { stepId, node, status, grpcCode, passed, skipped, durationMs, outputNames, phase, parent, cleanupFor } = step;
  const outputs = outputNames?.length ? outputNames : undefined;
  const verification = phase === "verification" || undefined;
  return snakeKeys({
    index: index + 1,
    stepId,
    node,
    status,
    grpcStatus: grpcCode,
    passed,
    skipped,
    durationMs,
    outputs,
    verification,
    parent,
    cleanupFor,
  });
}

export function runJson(run: StoredRun): object {
  const { metadata, result } = run;
  const { steps = [], cleanup } = Object.groupBy(run.steps, ({ phase }) => (phase === "cleanup" ? "cleanup" : "steps"));
  const others = otherAttempts(run);
  const oas = storedSummaryOf(run)?.oas;
  return snakeKeys({
    run: metadata.runId,
    archivePath: run.path,
    plan: metadata.planName || undefined,
    outcome: result.outcome,
    error: result.error,
    unfinished: run.unfinished,
    durationMs: result.durationMs,
    attempt: metadata.attempt,
    totalAttempts: metadata.totalAttempts,
    otherAttempts: others.length > 0 ? others : undefined,
    seed: result.seed,
    oas: oas && snakeKeys(oas),
    steps: steps.map(rowJson),
    cleanup: cleanup?.map(rowJson),
    cleanupSkipped: skipsJson(run.cleanupSkipped),
    knownIssues: run.knownIssues?.map(snakeKeys),
  });
}

function lastCell({ skipped, cleanupFor, outputNames = [] }: StoredStep): string {
  if (skipped) return `(${skipped})`;
  return cleanupFor ? `(for ${cleanupFor})` : outputNames.join(", ");
}

export function runLines(run: StoredRun, painter: Painter): string[] {
  const { metadata, result, knownIssues = [], cleanupSkipped = [] } = run;
  const oas = storedSummaryOf(run)?.oas;
  const outcome = painter.paint(
    run.unfinished ? "UNFINISHED" : result.outcome.toUpperCase(),
    OUTCOME_STYLES[result.outcome],
  );
  const facts = [
    ["plan", metadata.planName],
    ["row", metadata.row],
    ["layers", metadata.layers?.join(", ")],
    ["archive", displayPath(run.path)],
    ["attempt", metadata.attempt && `${metadata.attempt} of ${metadata.totalAttempts}`],
    ["seed", result.seed],
    ["oas", oas && oasLine(oas)],
    ["error", result.error && shorten(result.error, 1000)],
    ["skipped", result.skipReason],
    ...knownIssues.map(({ stepId, until, reason }) => ["known issue", `${stepId}, until ${until}: ${reason}`]),
  ].flatMap(([name, value]) => (value ? [painter.paint(`${name}: ${value}`)] : []));
  const smallest = smallestCases(run);
  const table = (title: string, steps: StoredStep[], first: number): string[] => {
    const rows = steps.map((step, index) => [
      ...[`${first + index}`, step.stepId, step.node, `${step.grpcCode ?? step.status ?? "-"}`].map((cell) =>
        painter.paint(cell)
      ),
      paintedResult(smallest.has(step.stepId) ? { passed: false } : step, painter),
      formatDuration(step.durationMs),
      painter.paint(lastCell(step)),
    ]);
    const heading = ["#", "STEP", "NODE", "STATUS", "RESULT", "TIME", "OUTPUTS"].map((cell) =>
      painter.paint(cell, "dim")
    );
    return steps.length === 0 ? [] : ["", ...title ? [title] : [], ...columns([heading, ...rows], "  ")];
  };
  const { main = [], verification = [], cleanup = [] } = Object.groupBy(
    run.steps,
    ({ phase }) => (phase === "setup" ? "main" : phase),
  );
  const skips = cleanupSkipped.map((skip) => [painter.paint(skip.node), painter.paint(skipText(skip))]);
  return [
    `${painter.paint(metadata.runId, "bold")}  ${outcome}  ${formatDuration(result.durationMs)}`,
    ...facts,
    ...table("", main, 1),
    ...table("verification:", verification, main.length + 1),
    ...table("cleanup:", cleanup, 1),
    ...skips.length > 0 ? ["", "cleanup skipped:", ...columns(skips, "  ")] : [],
  ];
}
