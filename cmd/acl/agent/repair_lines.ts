/** Repairs as text. What came from a page is in quotes and on one line, so it cannot pass for a line of ours. */
import { displayPath } from "../../../lib/core/path.ts";
import { shorten } from "../../../lib/core/text.ts";
import { stdout } from "../../../lib/report/terminal/screen.ts";
import type { ContextNode } from "../../../lib/suites/acl/context/protocol.ts";
import type { Queue } from "../../../lib/suites/acl/ledger/batches.ts";
import type { CheckResult } from "../../../lib/suites/acl/ledger/entries.ts";
import { currentAttempt, type RepairRecord } from "../../../lib/suites/acl/ledger/record.ts";
import { type Resume, resumeOf } from "../../../lib/suites/acl/repair/loop.ts";
import { rectText } from "../../../lib/suites/acl/surface/geometry.ts";

const MOST_TARGETS = 5;
const SPEAKERS = { "human": "Person", "agent": "Assistant", "a3s-test": "aat" };
const quoted = JSON.stringify;

/** A row with no value is left out. */
function row(label: string, value: string | null | undefined): string[] {
  return value ? [`  ${stdout.paint(label.padEnd(9), "dim")}  ${stdout.paint(value.replaceAll("\n", " "))}`] : [];
}

function statusLine({ finding: { id }, status }: RepairRecord): string {
  const isGood = status === "review_ready" || status === "resolved";
  const style = isGood ? "green" : status.endsWith("failed") ? "red" : undefined;
  return `${stdout.paint(id, "bold")}: ${stdout.paint(status, style)}`;
}

function targetText({ role, tag, name, text, sourceMapping }: ContextNode): string {
  const span = sourceMapping?.candidates?.[0]?.span;
  const source = span ? ` in ${quoted([span.file, span.line].filter(Boolean).join(":"))}` : "";
  return `${role ?? tag} ${quoted(shorten(name ?? text ?? "", 80))}${source}`;
}

/** What was asked for, where, and what has been said of it since. */
export function findingLines(record: RepairRecord): string[] {
  const { finding: { instruction, successCriteria, intent, severity, url, target, context }, before_evidence } = record;
  const targets = context.nodes.slice(0, MOST_TARGETS).map(targetText);
  if (context.nodes.length > MOST_TARGETS) targets.push(`and ${context.nodes.length - MOST_TARGETS} more`);
  return [
    statusLine(record),
    ...row("Asks", `${quoted(instruction)} (${intent}, ${severity})`),
    ...row("Done when", successCriteria && quoted(successCriteria)),
    ...row("Page", url),
    ...row("Text", target.selectedText && quoted(shorten(target.selectedText, 200))),
    ...row("Area", target.region && rectText(target.region)),
    ...targets.flatMap((text) => row("Target", text)),
    ...row("Before", before_evidence && displayPath(before_evidence.screenshot.path)),
    ...record.replies.flatMap(({ actor, message }) => row(SPEAKERS[actor], quoted(message))),
  ];
}

function checkLines({ command, status, summary }: CheckResult): string[] {
  const printed = status === "failed" ? summary.split("\n") : [];
  return [...row("Check", `${status}: ${command}`), ...printed.flatMap((line) => row("", `| ${line}`))];
}

/** How far the attempt in hand has come. */
export function progressLines(record: RepairRecord): string[] {
  const { attempt_id, lease_expires_at_ms: expiry, change } = record;
  const verification = currentAttempt(record)?.verification;
  const proof = verification?.aclProof;
  const lease = expiry === null ? "" : `, leased until ${new Date(expiry).toISOString()}`;
  return [
    ...row("Attempt", attempt_id && attempt_id + lease),
    ...row("Changed", change?.changedFiles.join(", ")),
    ...verification?.checks.flatMap(checkLines) ?? [],
    ...row("Proof", proof && `${proof.passed ? "passed" : "failed"}: ${displayPath(proof.path)}`),
    ...row("After", verification && displayPath(verification.afterEvidence.screenshot.path)),
  ];
}

/** After a move: its result, and why if it is a failure. */
export function moveLines(record: RepairRecord): string[] {
  const why = record.status === "verification_failed" ? row("Why", record.message) : [];
  return [statusLine(record), ...why, ...progressLines(record)];
}

export function nextLine({ requires_active_session, cli_command, reason }: Resume): string {
  const command = requires_active_session && cli_command?.replace(/ --json$/, "");
  return stdout.paint(command ? `Next: ${command}` : reason, "dim");
}

export function queueLines({ session, repairs }: Queue): string[] {
  return repairs.flatMap((record) => [...findingLines(record), nextLine(resumeOf(session, record))]);
}
