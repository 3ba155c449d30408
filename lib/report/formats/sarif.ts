/** SARIF 2.1.0, which code hosts show as notes on the lines that failed. */
import { kindOf } from "../../core/files.ts";
import { dirname, isInside, join, relative, resolve } from "../../core/path.ts";
import type { Place } from "../../core/place.ts";
import { percentEncode } from "../../core/text.ts";
import { VERSION } from "../../core/version.ts";
import { isExcused, quarantineText, rowLabel } from "../../run/archive/rows.ts";
import { type StepRecord, violationsOf } from "../../run/record.ts";
import type { Subject, Test } from "../subject.ts";
import { culprits, explain, explainStep, isBad, placeOfFailure } from "./explain.ts";

const RULES = {
  "step-failed": "The API did not do as the test says.",
  "step-error": "A step could not be carried out.",
  "run-error": "A test ended badly outside any step.",
  "fuzz-finding": "A fuzz case got an answer that it should not have.",
  "explore-finding": "A sequence of requests showed a fault.",
  "contract-violation": "An exchange broke the API's OpenAPI description.",
  "known-issue": "A failure was forgiven by a knownIssue.",
  "quarantined": "A test is in quarantine, so its failure does not fail the batch.",
  "cleanup-failed": "A cleanup step failed, so a resource may remain.",
  "SPECTEST-001": "A step of a SpecTest suite failed.",
};

/** In a SARIF message, brackets would make a link and braces a placeholder (sections 3.11.5 and 3.11.6). */
function messageText(text: string): string {
  return text.replace(/\[(?=[^\]]*\]\()|\](?=\()/g, "\\$&").replace(/[{}]/g, "$&$&");
}

/** The root of the repository around the working directory. Code hosts read paths from there. */
function sourceRoot(): string {
  for (let folder = resolve(".");; folder = dirname(folder)) {
    if (kindOf(join(folder, ".git"))) return folder;
    if (folder === dirname(folder)) return resolve(".");
  }
}

function escapedPath(path: string): string {
  return path.split("/").map(percentEncode).join("/");
}

function locationOf(file: string, place: Place | undefined, root: string): object {
  const absolute = escapedPath(resolve(file)).replace(/^([A-Za-z])%3A/, "/$1:");
  const uri = isInside(root, file) ? escapedPath(relative(root, file)) : `file://${absolute}`;
  const region = { startLine: place?.line ?? 1, startColumn: place?.column };
  return { physicalLocation: { artifactLocation: { uri }, region } };
}

function resultsOf(test: Test, root: string): object[] {
  const { run } = test;
  const results: object[] = [];
  const add = (ruleId: keyof typeof RULES, isError: boolean, text: string, step?: StepRecord): void => {
    const place = step ? placeOfFailure(step) : test.problemAt;
    results.push({
      ruleId,
      level: isError && !isExcused(test) ? "error" : "warning",
      message: { text: messageText(`${rowLabel(test)}: ${text}`) },
      // GitHub refuses a result with no location.
      locations: [locationOf(place?.file ?? run?.metadata.file ?? test.planName, place, root)],
      partialFingerprints: { "aatStep/v1": [rowLabel(test), step?.stepId, ruleId].join(":") },
    });
  };
  if (test.quarantine) add("quarantined", false, quarantineText(test.quarantine));
  const findings = run?.result.findings ?? [];
  const failedSteps = culprits(test).filter(({ fuzz, phase, stepId }) =>
    !fuzz && phase !== "cleanup" && !findings.some((one) => one.stepId === stepId)
  );
  const ownRule = run?.metadata.language === "spectest" ? "SPECTEST-001" : undefined;
  for (const step of failedSteps) {
    add(ownRule ?? (step.error ? "step-error" : "step-failed"), true, explainStep(step), step);
  }
  for (const { finding, fails, stepId, target, sent, got, explanation } of findings) {
    const step = run?.steps.find((one) => one.stepId === stepId)?.load();
    const rule = explanation ? "explore-finding" : "fuzz-finding";
    add(rule, fails, `${finding} in ${target}: ${explanation ?? `${sent} -> ${got}`}`, step);
  }
  if (isBad(test) && failedSteps.length === 0 && !findings.some(({ fails }) => fails)) {
    add("run-error", true, explain(test));
  }
  for (const head of run?.steps ?? []) {
    if (head.passed && !test.issues?.oas) continue;
    const step = head.load();
    const breaksContract = step.passed && !step.fuzz && !step.expectFailure && violationsOf(step).length > 0;
    if (step.knownIssue?.applied) add("known-issue", false, explainStep(step), step);
    else if (!step.passed && step.phase === "cleanup") add("cleanup-failed", isBad(test), explainStep(step), step);
    else if (breaksContract) add("contract-violation", false, explainStep(step), step);
  }
  return results;
}

export default function sarif({ tests, totals }: Subject): string {
  const rules = Object.entries(RULES).map(([id, text]) => ({ id, shortDescription: { text } }));
  const root = sourceRoot();
  const run = {
    tool: { driver: { name: "aat", version: VERSION, rules } },
    invocations: [{ executionSuccessful: totals.outcome !== "error" && totals.outcome !== "aborted" }],
    columnKind: "utf16CodeUnits",
    results: tests.flatMap((test) => resultsOf(test, root)),
  };
  const $schema = "https://json.schemastore.org/sarif-2.1.0.json";
  return `${JSON.stringify({ $schema, version: "2.1.0", runs: [run] }, null, 2)}\n`;
}
