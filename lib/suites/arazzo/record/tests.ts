/** The results of `aat arazzo test`, as JSON, TAP and JUnit. */
import { printable } from "../../../core/text.ts";
import { xmlElement } from "../../../query/xml/write.ts";
import type { RunResult } from "../../../run/outcome.ts";
import type { StepRecord } from "../../../run/record.ts";

type Status = "pass" | "fail" | "error";

export interface TestCase {
  workflowId: string;
  status: Status;
  durationMs: number;
  error?: string;
  errorCode?: string;
  steps: ReturnType<typeof stepResult>[];
}

export interface Suite {
  file: string;
  name: string;
  tests: TestCase[];
  durationMs: number;
  /** Why the document did not load. */
  error?: string;
}

export function stepResult({ stepId, passed, error, failure, validation, durationMs, response }: StepRecord) {
  const status: Status = passed ? "pass" : error ? "error" : "fail";
  const reason = error ?? failure ?? validation?.results.find((check) => !check.passed)?.message;
  return { stepId, status, durationMs, statusCode: response?.status, error: reason };
}

export function testCase(workflowId: string, result: RunResult, steps: TestCase["steps"]): TestCase {
  const { outcome, durationMs, error, errorCode } = result;
  const status = outcome === "passed" ? "pass" : outcome === "failed" ? "fail" : "error";
  return { workflowId, status, durationMs, error, errorCode, steps };
}

/** Stands for a test that an error or an interrupt kept from running. */
export function unrunCase(workflowId: string, error: string | undefined): TestCase {
  return { workflowId, status: "error", durationMs: 0, error, steps: [] };
}

const count = (tests: TestCase[], status: Status) => tests.filter((test) => test.status === status).length;

export function testResults(suites: Suite[], durationMs: number) {
  const tests = suites.flatMap((suite) => suite.tests);
  const summary = {
    totalSuites: suites.length,
    totalTests: tests.length,
    passed: count(tests, "pass"),
    failed: count(tests, "fail"),
    errors: count(tests, "error"),
    suiteErrors: suites.filter((suite) => suite.error).length,
    durationMs,
  };
  return { kind: "results", summary, suites };
}

/** A document that did not load counts as one test, so that no report of it is green. */
function casesOf({ tests, error }: Suite): TestCase[] {
  return error ? [unrunCase("(parse)", error)] : tests;
}

export function tapText(suites: Suite[]): string {
  const points = suites.flatMap((suite) => casesOf(suite).map((test) => ({ ...test, file: suite.file })));
  const lines = points.flatMap(({ file, workflowId, status, error, errorCode, durationMs }, index) => {
    const name = printable(`${file}::${workflowId}`).replace(/[\\#]/g, "\\$&").replaceAll("\n", " ");
    if (status === "pass") return `ok ${index + 1} - ${name}`;
    const facts = Object.entries({ error, error_code: errorCode, duration_ms: durationMs });
    const block = facts.flatMap(([key, value]) =>
      value === undefined ? [] : `  ${key}: ${printable(JSON.stringify(value))}`
    );
    return [`not ok ${index + 1} - ${name}`, "  ---", ...block, "  ..."];
  });
  return ["TAP version 13", `1..${points.length}`, ...lines].join("\n");
}

export function junitText(suites: Suite[]): string {
  const totals = (tests: TestCase[]) => ({
    tests: tests.length,
    failures: count(tests, "fail"),
    errors: count(tests, "error"),
    time: (tests.reduce((sum, test) => sum + test.durationMs, 0) / 1000).toFixed(3),
  });
  const caseTag = (test: TestCase, classname: string) => {
    const { workflowId: name, status, error: message, errorCode: type } = test;
    const fault = status === "pass" ? [] : xmlElement(status === "fail" ? "failure" : "error", { message, type });
    return xmlElement("testcase", { name, classname, time: totals([test]).time }, fault);
  };
  const suiteTag = (suite: Suite) => {
    const [tests, { name, file }] = [casesOf(suite), suite];
    return xmlElement("testsuite", { name, file, ...totals(tests) }, tests.flatMap((test) => caseTag(test, file)));
  };
  const root = xmlElement(
    "testsuites",
    { name: "arazzo", ...totals(suites.flatMap(casesOf)) },
    suites.flatMap(suiteTag),
  );
  return ['<?xml version="1.0" encoding="UTF-8"?>', ...root].join("\n");
}
