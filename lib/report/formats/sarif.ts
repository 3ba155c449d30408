/** SARIF 2.1.0, which code hosts show as notes on the lines that failed. */
import { displayPath, isAbsolute } from "../../core/path.ts";
import type { Place } from "../../core/place.ts";
import { percentEncode } from "../../core/text.ts";
import { VERSION } from "../../core/version.ts";
import { rowLabel } from "../../run/archive/batch.ts";
import { type StepRecord, violationsOf } from "../../run/record.ts";
import type { Subject, Test } from "../subject.ts";
import { culprits, explain, explainStep, isBad, placeOfFailure } from "./explain.ts";

const RULES = {
  "step-failed": "The API did not do as the test says.",
  "step-error": "A step could not be carried out.",
  "run-error": "A test ended badly outside any step.",
  "fuzz-finding": "A fuzz case got an answer that it should not have.",
  "contract-violation": "An exchange broke the API's OpenAPI description.",
  "known-issue": "A failure was forgiven by a knownIssue.",
  "cleanup-failed": "A cleanup step failed, so a resource may remain.",
  "SPECTEST-001": "A step of a SpecTest suite failed.",
};

/** In a SARIF message, brackets would make a link and braces a placeholder (sections 3.11.5 and 3.11.6). */
function messageText(text: string): string {
  return text.replace(/\[(?=[^\]]*\]\()|\](?=\()/g, "\\$&").replace(/[{}]/g, "$&$&");
}

function locationOf(file: string, place: Place | undefined): object {
  const path = file.split("/").map(percentEncode).join("/").replace(/^([A-Za-z])%3A/, "/$1:");
  const region = { startLine: place?.line ?? 1, startColumn: place?.column };
  return { physicalLocation: { artifactLocation: { uri: isAbsolute(file) ? `file://${path}` : path }, region } };
}

/** A test that did not load has no run to name its file, but its error leads with the place. */
function placeOfError({ error = "" }: Test): Place | undefined {
  const [, file, line, column] = /^ *([^\n]+?):(\d+):(\d+): /m.exec(error) ?? [];
  return file ? { file, line: Number(line), column: Number(column) } : undefined;
}

function resultsOf(test: Test): object[] {
  const { run } = test;
  const results: object[] = [];
  const add = (ruleId: keyof typeof RULES, isError: boolean, text: string, step?: StepRecord): void => {
    const place = step ? placeOfFailure(step) : run ? undefined : placeOfError(test);
    results.push({
      ruleId,
      level: isError ? "error" : "warning",
      message: { text: messageText(`${rowLabel(test)}: ${text}`) },
      // GitHub refuses a result with no location.
      locations: [locationOf(place?.file ?? displayPath(run?.metadata.file ?? test.planName), place)],
      partialFingerprints: { "aatStep/v1": [rowLabel(test), step?.stepId, ruleId].join(":") },
    });
  };
  const guilty = culprits(test).filter(({ fuzz }) => !fuzz);
  const findings = run?.result.findings ?? [];
  const ownRule = run?.metadata.language === "spectest" ? "SPECTEST-001" : undefined;
  for (const step of guilty) add(ownRule ?? (step.error ? "step-error" : "step-failed"), true, explainStep(step), step);
  for (const { finding, fails, stepId, target, sent, got } of findings) {
    const step = run!.steps.find((one) => one.stepId === stepId)?.load();
    add("fuzz-finding", fails, `${finding} in ${target}: ${sent} -> ${got}`, step);
  }
  if (isBad(test) && guilty.length === 0 && !findings.some(({ fails }) => fails)) add("run-error", true, explain(test));
  for (const head of run?.steps ?? []) {
    if (head.passed && !test.issues?.oas) continue;
    const step = head.load();
    const strays = step.passed && !step.fuzz && !step.expectFailure && violationsOf(step).length > 0;
    const rule = step.knownIssue?.applied
      ? "known-issue"
      : !step.passed && step.phase === "cleanup" && "cleanup-failed";
    if (rule || strays) add(rule || "contract-violation", false, explainStep(step), step);
  }
  return results;
}

export default function sarif({ tests, totals }: Subject): string {
  const rules = Object.entries(RULES).map(([id, text]) => ({ id, shortDescription: { text } }));
  const run = {
    tool: { driver: { name: "aat", version: VERSION, rules } },
    invocations: [{ executionSuccessful: totals.outcome === "passed" || totals.outcome === "failed" }],
    results: tests.flatMap(resultsOf),
  };
  const $schema = "https://json.schemastore.org/sarif-2.1.0.json";
  return `${JSON.stringify({ $schema, version: "2.1.0", runs: [run] }, null, 2)}\n`;
}
