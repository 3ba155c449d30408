/** Checks what a line of a ledger holds, as far as its readers rely on it. A person may have edited the file. */
import type { Finding } from "../context/findings.ts";
import type { Evidence } from "./entries.ts";

export function checkStoredFinding(finding: Partial<Finding>): void {
  const hasTexts = typeof finding.instruction === "string" && typeof finding.url === "string";
  const hasNodes = Array.isArray(finding.target?.nodeIds) && Array.isArray(finding.context?.nodes);
  if (!hasTexts || !hasNodes) throw new Error("the finding lacks its instruction, url, target or context");
}

/** A3S Test's evidence counts a page's errors and does not list them, so the list is then empty. */
export function storedEvidence(evidence: Omit<Evidence, "errors"> & Partial<Evidence>): Evidence {
  if (typeof evidence.screenshot?.path !== "string" || !Array.isArray(evidence.context?.nodes)) {
    throw new Error("the evidence lacks its screenshot or context");
  }
  return { ...evidence, errors: evidence.errors ?? { console: [], page: [] } };
}
