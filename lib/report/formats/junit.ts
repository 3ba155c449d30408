/** JUnit XML. A run is one test case, so the counts are the batch's. */
import { displayPath } from "../../core/path.ts";
import { shorten } from "../../core/text.ts";
import { xmlElement } from "../../query/xml/write.ts";
import { isExcused, rowLabel, whySkipped } from "../../run/archive/rows.ts";
import type { Subject, Test } from "../subject.ts";
import { explain, isBad, notesOn, stepLog } from "./explain.ts";

const seconds = (ms: number): string => (ms / 1000).toFixed(3);

/** JUnit has no word for a failure that does not count, so that is a skipped case that says how it failed. */
function verdictOf(test: Test): string[] {
  const { outcome, error = outcome, run } = test;
  const message = shorten(error, 1000);
  if (outcome === "skipped") return xmlElement("skipped", { message: whySkipped(test) });
  if (isExcused(test)) return xmlElement("skipped", { message: `quarantined, and failed: ${message}` }, explain(test));
  if (!isBad(test)) return [];
  const fault = { message, type: run?.result.errorCode ?? outcome };
  return xmlElement(outcome === "failed" ? "failure" : "error", fault, explain(test));
}

function testCase(test: Test): string[] {
  const { run } = test;
  const file = run?.metadata.file && displayPath(run.metadata.file);
  const output = (name: string, lines: string[]) => (lines.length > 0 ? xmlElement(name, {}, lines.join("\n")) : []);
  // The class is not the file, which a test that fails to load would lack: CI follows a test by class and name.
  return xmlElement("testcase", {
    name: rowLabel(test),
    classname: test.planName,
    file,
    time: seconds(test.durationMs),
  }, [
    ...verdictOf(test),
    ...output("system-out", stepLog(test)),
    ...output("system-err", notesOn(test)),
  ]);
}

export default function junit({ id, timestamp, tests, totals, batch }: Subject): string {
  const { totalRuns, failedRuns, errorRuns, abortedRuns = 0, skippedRuns = 0, quarantinedRuns = 0, totalDurationMs } =
    totals;
  const counts = {
    tests: totalRuns,
    failures: failedRuns,
    errors: errorRuns + abortedRuns,
    time: seconds(totalDurationMs),
  };
  const about = {
    name: batch?.metadata.source ?? tests[0].planName,
    ...counts,
    skipped: skippedRuns + quarantinedRuns,
  };
  const suite = xmlElement("testsuite", { ...about, timestamp: timestamp.slice(0, 19) }, [
    ...xmlElement("properties", {}, xmlElement("property", { name: "aat.id", value: id })),
    ...tests.flatMap(testCase),
  ]);
  return ['<?xml version="1.0" encoding="UTF-8"?>', ...xmlElement("testsuites", { name: "aat", ...counts }, suite), ""]
    .join("\n");
}
