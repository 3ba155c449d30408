/** Runs a project's checks, with no shell, or reads the results that an assistant reports for its own. */
import { messageOf } from "../../../core/diagnostic.ts";
import { Secrets } from "../../../core/secrets.ts";
import { decode, listOf, oneOf, record, required, string } from "../../../core/shape/mod.ts";
import { shellQuote } from "../../../core/text.ts";
import { Redactor } from "../../../run/redaction.ts";
import { within } from "../../../transport/patience.ts";
import { findExecutable } from "../../../transport/process/executable.ts";
import { OwnedProcess } from "../../../transport/process/owned.ts";
import type { CheckResult } from "../ledger/entries.ts";
import type { ProjectCheck } from "../project/checks.ts";

/** How much of what a failed check printed is kept. More is read, so that no secret is cut in two before it is hidden. */
const KEPT_CHARACTERS = 1500;
const READ_CHARACTERS = 65_536;

export const REPORTED_CHECKS = listOf(record("a check", {
  command: required(string, "what was run"),
  status: required(oneOf(["passed", "failed", "skipped"]), "how it ended"),
  summary: required(string, "what it said"),
}));

export function readReportedChecks(text: string): CheckResult[] {
  return decode(REPORTED_CHECKS, { path: "<checks>", text });
}

/** A check or an assistant has our environment, and may repeat any of it. */
export function environmentRedactor(): Redactor {
  const secrets = new Secrets();
  for (const [name, value] of Object.entries(Deno.env.toObject())) secrets.addSetting(name, value);
  return new Redactor(secrets);
}

/** Gives why it failed, if it did. Whatever it started is ended with it. */
async function whyFailed(
  check: ProjectCheck,
  signal: AbortSignal,
  onText: (text: string) => void,
): Promise<string | undefined> {
  const { executable, args, folder, timeoutMs, cleanupMs } = check;
  const decoder = new TextDecoder();
  const onOutput = (bytes: Uint8Array): void => onText(decoder.decode(bytes, { stream: true }));
  let process: OwnedProcess | undefined;
  try {
    process = OwnedProcess.start(findExecutable(executable, folder) ?? executable, { args, cwd: folder, onOutput });
    const code = await within({ signal, timeoutMs }, process.exit, () => new Error(`it ran for over ${timeoutMs} ms`));
    return code === 0 ? undefined : `it exited with ${code}`;
  } catch (thrown) {
    signal.throwIfAborted();
    return messageOf(thrown);
  } finally {
    await process?.stop(cleanupMs);
  }
}

export async function runCheck(check: ProjectCheck, signal: AbortSignal): Promise<CheckResult> {
  const redactor = environmentRedactor();
  const command = redactor.text([check.executable, ...check.args].map(shellQuote).join(" "));
  let printed = "";
  const reason = await whyFailed(check, signal, (text) => printed = (printed + text).slice(-READ_CHARACTERS));
  if (reason === undefined) return { command, status: "passed", summary: `${check.id}: it exited with 0` };
  const tail = redactor.text(printed).slice(-KEPT_CHARACTERS).trim();
  return { command, status: "failed", summary: `${check.id}: ${reason}\n${tail}`.trim() };
}
