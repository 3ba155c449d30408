/** The lines of a ledger, and what they hold. The mixed case of the keys is A3S Test's. */
import type { Actor, Finding, RepairStatus } from "../context/findings.ts";
import type { ContextSnapshot } from "../context/protocol.ts";
import type { Artifact } from "../surface/artifacts.ts";

/** The page at one moment. */
export interface Evidence {
  capturedAtMs: number;
  contextRevision: number;
  contextSha256: string;
  /** Its nodes are the finding's targets. */
  context: ContextSnapshot;
  consoleErrors: number;
  pageErrors: number;
  /** The distinct ones among those, each as its first line. */
  errors: { console: string[]; page: string[] };
  screenshot: Artifact;
  screenshotSha256: string;
}

/** The page as a claim found it, before any edit. The repaired page is compared with this, like with like. */
export interface Baseline {
  /** A digest of how the page looks when it has just loaded. */
  look: string;
  errors: Evidence["errors"];
  /** If not, the target shows only after something is done, as in a dialog. */
  hasTarget: boolean;
  /** For such a target: how it looks in the person's tab, if it is still showing there. */
  lookInTab?: string;
}

export interface CheckResult {
  command: string;
  status: "passed" | "failed" | "skipped";
  summary: string;
}

/** Which of the project's checks a repair needs, and why. */
export interface Slice {
  protocol: "a3s.test.repair-verification-slice/1";
  scope: "focused" | "expanded";
  sourceFiles: string[];
  stableLocator: boolean;
  priorAclProofPassed: boolean | null;
  selectedChecks: string[];
  expansionReasons: string[];
}

export interface Proof {
  path: string;
  passed: boolean;
  summary: string;
}

export interface Verification {
  findingId: string;
  attemptId: string;
  beforeRevision: number;
  afterRevision: number;
  targetFound: boolean;
  successCriteriaPassed: boolean | null;
  newConsoleErrors: number;
  newPageErrors: number;
  /** What those errors say. */
  newErrors: string[];
  changedFiles: string[];
  checks: CheckResult[];
  aclCandidate: string | null;
  aclProof: Proof | null;
  beforeEvidence: Evidence;
  afterEvidence: Evidence;
  verificationSlice: Slice;
  passed: boolean;
  summary: string;
}

export interface Transition {
  session: string;
  finding_id: string;
  request_id: string;
  /** It counts the moves of one finding, from 1. */
  sequence: number;
  status: RepairStatus;
  actor: Actor;
  timestamp_ms: number;
  attempt_id: string | null;
  lease_expires_at_ms: number | null;
  summary: string | null;
  message: string | null;
  verification?: Verification;
  changed_files?: string[];
  baseline?: Baseline;
  /** A digest of the request as it was made, which tells a repeat from another request with the same id. */
  request_digest?: string;
}

export type Entry =
  | { kind: "submitted"; session: string; finding: Finding; timestamp_ms: number }
  | { kind: "before_evidence"; session: string; finding_id: string; evidence: Evidence }
  | { kind: "transition"; event: Transition };
