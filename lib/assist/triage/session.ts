/** Triage as commands do it: choosing the model, storing the verdicts and drawing them. It never fails a command. */
import { collecting, type Diagnostic, messageOf, Problem, warning } from "../../core/diagnostic.ts";
import { isBad } from "../../report/formats/explain.ts";
import { reportSubject, type Subject } from "../../report/subject.ts";
import { type Painter, type Screen, stderr } from "../../report/terminal/screen.ts";
import { rowLabel } from "../../run/archive/rows.ts";
import type { BatchReport } from "../../run/batch/schedule.ts";
import type { Triage } from "../../run/record.ts";
import type { RunReport } from "../../run/run.ts";
import { findManifest, openTarget, type Settings } from "../../suites/graph/project/mod.ts";
import { Model } from "../model/client.ts";
import { modelSettings } from "../model/settings.ts";
import { spectestModel } from "../model/stored.ts";
import { storeVerdicts, Triager } from "./mod.ts";
import { UNDETERMINED } from "./rules.ts";

export interface Failure extends Triage {
  runId: string;
  test: string;
  stepId: string;
}

type Warn = (warnings: readonly Diagnostic[]) => void;

/**
 * `project` says where to look for an environment file. Having none is no fault. SpecTest's own settings serve only
 * runs of its `language`.
 */
export function chooseModel(
  language: string | undefined,
  project: Settings | undefined,
  warn: Warn,
): Model | undefined {
  const problems: Diagnostic[] = [];
  const target = project &&
    collecting(
      problems,
      () => openTarget(findManifest(project.manifest), [], { ...project, overrides: undefined }, []),
    );
  const unread = problems.find(({ code }) => code !== "no-environment");
  if (unread) warn([warning(unread.code, `cannot read the environment's llm: ${unread.message}`, unread.span)]);
  try {
    const settings = modelSettings(target?.environment.llm) ?? (language === "spectest" ? spectestModel() : undefined);
    if (settings) return new Model(settings);
  } catch (thrown) {
    if (!(thrown instanceof Problem)) throw thrown;
    const [{ code, message, span, advice }] = thrown.diagnostics;
    warn([warning(code, `${message}; the rules decide instead`, span, advice)]);
  }
}

/** Judges every failure, and writes the verdicts into the archives. */
export async function triageSubject(
  { tests }: Subject,
  archives: string | undefined,
  model: Model | undefined,
  signal: AbortSignal,
  warn: Warn,
): Promise<Failure[]> {
  const triager = new Triager({ archives, model, signal, warn: (one) => warn([one]) });
  const failures: Failure[] = [];
  for (const { run, ...row } of tests.filter(isBad)) {
    if (!run) continue;
    const { runId } = run.metadata;
    const test = rowLabel(row);
    if (model) stderr.status(() => `asking ${model.settings.model} about ${test}`);
    try {
      const judged = await triager.judge(run);
      failures.push(...judged.map(({ stepId, triage }) => ({ runId, test, stepId, ...triage })));
      storeVerdicts(run, judged);
    } catch (thrown) {
      warn([warning("triage-failed", `triage of ${test}: ${messageOf(thrown)}`)]);
    } finally {
      stderr.status();
    }
  }
  return failures;
}

export function drawFailure(failure: Failure, painter: Painter): string[] {
  const { test, stepId, classification, rootCause, suggestedFix, evidence, by } = failure;
  const field = (name: string, text: string): string => `  ${painter.paint(name.padEnd(19), "dim")} ${text}`;
  const source = painter.paint(by === "model" ? " (the model's answer)" : " (by rules)", "dim");
  return [
    painter.paint(`Triage: ${test} · ${stepId}`, "bold"),
    field(
      "Classification:",
      painter.paint(classification, classification === UNDETERMINED ? "dim" : "yellow") + source,
    ),
    field("Root cause:", painter.paint(rootCause)),
    field("Recommended action:", painter.paint(suggestedFix)),
    ...evidence.map((fact, index) => field(index === 0 ? "Evidence:" : "", painter.paint(`- ${fact}`))),
  ];
}

/** What `--triage` does once the tests have run. `kept` has each run's folder, by its id. */
export async function triageReport(
  report: RunReport | BatchReport,
  kept: ReadonlyMap<string, string>,
  archives: string | undefined,
  { screen = stderr, signal, warn }: { screen?: Screen; signal: AbortSignal; warn: Warn },
): Promise<void> {
  const subject = reportSubject(report, kept);
  const metadata = subject.tests.find((test) => test.run && isBad(test))?.run?.metadata;
  if (!metadata) return;
  const model = chooseModel(metadata.language, metadata.language === "aat" ? metadata.invocation : undefined, warn);
  const failures = await triageSubject(subject, archives, model, signal, warn);
  for (const failure of failures) screen.line("", ...drawFailure(failure, screen));
}
