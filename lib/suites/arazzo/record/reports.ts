/** The TAP and JUnit that `aat arazzo test` prints, in arazzo-cli's form. */
import { tapDocument } from "../../../core/tap.ts";
import { xmlElement } from "../../../query/xml/write.ts";
import { countOf, excusedIn, type Suite, type TestCase, testName, unrunCase } from "./tests.ts";

/** A document that did not load counts as one test, so that no report of it is green. */
function casesOf({ tests, error }: Suite): TestCase[] {
  return error ? [unrunCase("(parse)", error)] : tests;
}

export function tapText(suites: Suite[]): string {
  return tapDocument(
    suites.flatMap((suite) =>
      casesOf(suite).map(({ workflowId, status, error, errorCode, durationMs, quarantine, excused }) => ({
        name: testName(suite.file, workflowId),
        failure: status === "pass" ? undefined : { error, error_code: errorCode, duration_ms: durationMs },
        todo: excused ? quarantine : undefined,
        notes: quarantine && !excused ? [quarantine] : [],
      }))
    ),
  );
}

export function junitText(suites: Suite[]): string {
  const totals = (tests: TestCase[]) => ({
    tests: tests.length,
    failures: countOf(tests, "fail"),
    errors: countOf(tests, "error"),
    skipped: excusedIn(tests),
    time: (tests.reduce((sum, test) => sum + test.durationMs, 0) / 1000).toFixed(3),
  });
  const caseTag = (test: TestCase, classname: string) => {
    const { workflowId: name, status, error: message, errorCode: type, quarantine, excused } = test;
    const fault = status === "pass" ? [] : xmlElement(status === "fail" ? "failure" : "error", { message, type });
    const verdict = excused ? xmlElement("skipped", { message: `failed: ${message}` }) : fault;
    const note = quarantine ? xmlElement("system-err", {}, quarantine) : [];
    return xmlElement("testcase", { name, classname, time: totals([test]).time }, [...verdict, ...note]);
  };
  const suiteTag = (suite: Suite) => {
    const tests = casesOf(suite);
    const { name, file } = suite;
    return xmlElement("testsuite", { name, file, ...totals(tests) }, tests.flatMap((test) => caseTag(test, file)));
  };
  const root = xmlElement(
    "testsuites",
    { name: "arazzo", ...totals(suites.flatMap(casesOf)) },
    suites.flatMap(suiteTag),
  );
  return ['<?xml version="1.0" encoding="UTF-8"?>', ...root].join("\n");
}
