/** Chooses the fewest of a project's checks that cover a repair, and all of its regression checks when in doubt. */
import { join } from "../../../core/path.ts";
import type { Slice } from "../ledger/entries.ts";
import type { RepairRecord } from "../ledger/record.ts";
import { isPlainPath } from "../ledger/states.ts";
import type { ProjectCheck } from "../project/checks.ts";
import { markedNodes } from "../review/evidence.ts";
import { isStable } from "../review/targets.ts";

function tidy(path: string): string {
  return join(path.replaceAll("\\", "/"));
}

/** A mapping is the page's word, so it may be malformed. */
function sourceFilesOf(record: RepairRecord): string[] {
  const candidates = markedNodes(record).flatMap(({ sourceMapping }) => [sourceMapping?.candidates ?? []].flat());
  const files = candidates.map((candidate) => candidate?.span?.file);
  return [...new Set(files.filter((file) => typeof file === "string" && isPlainPath(file)).map(tidy))].sort();
}

function covers({ filePrefixes }: ProjectCheck, file: string): boolean {
  return filePrefixes.map(tidy).some((prefix) => prefix === "." || file === prefix || file.startsWith(`${prefix}/`));
}

/** Keeps taking the check that covers most of what is left. Gives nothing if some file has no check. */
function focusedOn(files: readonly string[], checks: readonly ProjectCheck[]): ProjectCheck[] | undefined {
  const chosen: ProjectCheck[] = [];
  for (let left = files; left.length > 0;) {
    const reach = (check: ProjectCheck): number => left.filter((file) => covers(check, file)).length;
    const [best] = checks.toSorted((a, b) => reach(b) - reach(a));
    if (!best || reach(best) === 0) return undefined;
    chosen.push(best);
    left = left.filter((file) => !covers(best, file));
  }
  return chosen;
}

export function sliceOf(
  record: RepairRecord,
  changedFiles: readonly string[],
  checks: readonly ProjectCheck[],
  hasNewErrors: boolean,
): { slice: Slice; selected: readonly ProjectCheck[] } {
  const changed = changedFiles.map(tidy);
  const sourceFiles = sourceFilesOf(record);
  const stableLocator = markedNodes(record).some(({ locators }) => locators.some(isStable));
  const priorAclProofPassed = record.attempts.findLast((one) => one.verification?.aclProof)?.verification?.aclProof
    ?.passed;
  const focused = focusedOn(changed, checks.filter(({ tier }) => tier === "focused"));
  const doubts = {
    source_mapping_unavailable: sourceFiles.length === 0,
    stable_locator_unavailable: !stableLocator,
    changed_files_unavailable: changed.length === 0,
    changed_file_outside_source_mapping: sourceFiles.length > 0 && changed.some((file) => !sourceFiles.includes(file)),
    project_check_coverage_missing: checks.length > 0 && focused === undefined,
    new_browser_errors: hasNewErrors,
    prior_proof_failed: priorAclProofPassed === false,
  };
  const expansionReasons = Object.entries(doubts).flatMap(([reason, holds]) => holds ? [reason] : []);
  const regression = checks.filter(({ tier }) => tier === "regression");
  const isFocused = expansionReasons.length === 0;
  const selected = isFocused ? focused ?? [] : regression.length > 0 ? regression : checks;
  const slice: Slice = {
    protocol: "a3s.test.repair-verification-slice/1",
    scope: isFocused ? "focused" : "expanded",
    sourceFiles,
    stableLocator,
    priorAclProofPassed: priorAclProofPassed ?? null,
    selectedChecks: selected.map(({ id }) => id),
    expansionReasons,
  };
  return { slice, selected };
}
