/** The results of `aat arazzo test`, as it prints them in JSON. */
import type { RunResult } from "../../../run/outcome.ts";
import type { StepRecord } from "../../../run/record.ts";

type Status = "pass" | "fail" | "error";

export interface TestCase {
  workflowId: string;
  status: Status;
  durationMs: number;
  error?: string;
  errorCode?: string;
  /** Says why it is in quarantine. */
  quarantine?: string;
  /** It failed, and its quarantine excuses that. */
  excused?: boolean;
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

/** What a batch's rows and the TAP report call a workflow. */
export function testName(file: string, workflowId: string): string {
  return `${file}::${workflowId}`;
}

/** Stands for a test that an error or an interrupt kept from running. */
export function unrunCase(workflowId: string, error: string | undefined): TestCase {
  return { workflowId, status: "error", durationMs: 0, error, steps: [] };
}

/** An excused failure does not count as one. */
export function countOf(tests: readonly TestCase[], status: Status): number {
  return tests.filter((test) => test.status === status && !test.excused).length;
}

/** Nothing in place of 0. */
export function excusedIn(tests: readonly TestCase[]): number | undefined {
  return tests.filter((test) => test.excused).length || undefined;
}

export function testResults(suites: Suite[], durationMs: number) {
  const tests = suites.flatMap((suite) => suite.tests);
  const summary = {
    totalSuites: suites.length,
    totalTests: tests.length,
    passed: countOf(tests, "pass"),
    failed: countOf(tests, "fail"),
    errors: countOf(tests, "error"),
    quarantined: excusedIn(tests),
    suiteErrors: suites.filter((suite) => suite.error).length,
    durationMs,
  };
  return { kind: "results", summary, suites };
}
