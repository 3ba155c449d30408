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
  /** Digests of how the whole page and the targets look. Scrolling and focus do not change them. */
  look: { page: string; target: string };
  screenshot: Artifact;
  screenshotSha256: string;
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
  /** A digest of the request as it was made, which tells a repeat from another request with the same id. */
  request_digest?: string;
}

export type Entry =
  | { kind: "submitted"; session: string; finding: Finding; timestamp_ms: number }
  | { kind: "before_evidence"; session: string; finding_id: string; evidence: Evidence }
  | { kind: "transition"; event: Transition };
