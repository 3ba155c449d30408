/** TAP version 13: a test point per run, with a YAML block under those that need one. */
import { tapDocument, type TestPoint } from "../../core/tap.ts";
import { isExcused, rowLabel, whySkipped } from "../../run/archive/rows.ts";
import type { Subject, Test } from "../subject.ts";
import { explain, isBad, notesOn } from "./explain.ts";

function pointOf(test: Test): TestPoint {
  const { outcome, error: message, durationMs: duration_ms, runId: run } = test;
  return {
    name: rowLabel(test),
    skip: outcome === "skipped" ? whySkipped(test) : undefined,
    failure: isBad(test) ? { message, outcome, duration_ms, run, details: test.run && explain(test) } : undefined,
    todo: isExcused(test) ? "quarantined" : undefined,
    notes: notesOn(test),
  };
}

export default function tap({ tests }: Subject): string {
  return `${tapDocument(tests.map(pointOf))}\n# written by aat\n`;
}
