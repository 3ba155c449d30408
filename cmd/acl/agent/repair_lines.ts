/** Repairs as text. What came from a page is in quotes and on one line, so it cannot pass for a line of ours. */
import { displayPath } from "../../../lib/core/path.ts";
import { shorten } from "../../../lib/core/text.ts";
import { stdout } from "../../../lib/report/terminal/screen.ts";
import type { Queue } from "../../../lib/suites/acl/ledger/batches.ts";
import type { RepairRecord } from "../../../lib/suites/acl/ledger/record.ts";
import { type Resume, resumeOf } from "../../../lib/suites/acl/repair/loop.ts";

const MOST_TARGETS = 5;
const quoted = JSON.stringify;

/** A row with no value is left out. */
function rows(values: [label: string, value: string | null | undefined | false][]): string[] {
  return values.flatMap(([label, value]) =>
    value ? [`  ${stdout.paint(label.padEnd(9), "dim")}  ${stdout.paint(value.replaceAll("\n", " "))}`] : []
  );
}

export function statusLine({ finding: { id }, status }: RepairRecord): string {
  const isGood = status === "review_ready" || status === "resolved";
  const style = isGood ? "green" : status.endsWith("failed") ? "red" : undefined;
  return `${stdout.paint(id, "bold")}: ${stdout.paint(status, style)}`;
}

/** What was asked for, and where. */
export function findingLines(record: RepairRecord): string[] {
  const { finding: { instruction, successCriteria, intent, severity, url, target, context }, before_evidence } = record;
  const targets = context.nodes.slice(0, MOST_TARGETS).map(
    ({ role, tag, name, text, sourceMapping }): [string, string] => {
      const span = sourceMapping?.candidates?.[0]?.span;
      const source = span ? ` in ${quoted([span.file, span.line].filter(Boolean).join(":"))}` : "";
      return ["Target", `${role ?? tag} ${quoted(shorten(name ?? text ?? "", 80))}${source}`];
    },
  );
  const { region } = target;
  const replies = record.attempts.flatMap((attempt) => attempt.replies).filter(({ actor }) => actor === "human");
  const said = new Set([
    ...replies.map(({ message }) => message),
    ...record.status === "queued" ? [record.message] : [],
  ]);
  return [
    statusLine(record),
    ...rows([
      ["Asks", `${quoted(instruction)} (${intent}, ${severity})`],
      ["Done when", successCriteria && quoted(successCriteria)],
      ...[...said].map((message): [string, string | null] => ["Reply", message && quoted(message)]),
      ["Page", url],
      ["Text", target.selectedText && quoted(shorten(target.selectedText, 200))],
      [
        "Area",
        region &&
        `${Math.round(region.width)}×${Math.round(region.height)} at (${Math.round(region.x)}, ${
          Math.round(region.y)
        })`,
      ],
      ...targets,
      ["Before", before_evidence && displayPath(before_evidence.screenshot.path)],
    ]),
  ];
}

/** How far the attempt in hand has come. */
export function progressLines(
  { status, attempt_id, lease_expires_at_ms: expiry, message, change, attempts }: RepairRecord,
): string[] {
  const verification = attempts.find(({ id }) => id === attempt_id)?.verification;
  const checks = verification?.checks.flatMap(({ command, status, summary }) => [
    ...rows([["Check", `${status}: ${command}`]]),
    ...status === "failed" ? summary.split("\n").map((line) => stdout.paint(`${" ".repeat(13)}| ${line}`, "dim")) : [],
  ]);
  const proof = verification?.aclProof;
  const lease = expiry === null ? "" : `, leased until ${new Date(expiry).toISOString()}`;
  return [
    ...rows([["Message", status !== "queued" && message], ["Attempt", attempt_id && attempt_id + lease], [
      "Changed",
      change?.changedFiles.join(", "),
    ]]),
    ...checks ?? [],
    ...rows([
      ["Proof", proof && `${proof.passed ? "passed" : "failed"}: ${displayPath(proof.path)}`],
      ["After", verification && displayPath(verification.afterEvidence.screenshot.path)],
    ]),
  ];
}

export function nextLine({ requires_active_session, cli_command, reason }: Resume): string {
  return stdout.paint(
    requires_active_session && cli_command ? `Next: ${cli_command.replace(/ --json$/, "")}` : reason,
    "dim",
  );
}

export function queueLines({ session, repairs }: Queue): string[] {
  return repairs.flatMap((record) => [...findingLines(record), nextLine(resumeOf(session, record))]);
}
