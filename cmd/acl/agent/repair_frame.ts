/** What the repair commands share. */
import type { Problem } from "../../../lib/core/diagnostic.ts";
import { stderr, stdout } from "../../../lib/report/terminal/screen.ts";
import { sendRequest } from "../../../lib/suites/acl/agent/door.ts";
import { RepairClient, type RepairReply } from "../../../lib/suites/acl/repair/client.ts";
import { type Argument, flag } from "../../frame/command.ts";
import { needed, SESSION_FLAGS } from "./frame.ts";
import { moveLines, nextLine } from "./repair_lines.ts";

export const FINDING_ARGUMENT: Argument = { name: "finding", doc: "the finding's id" };
export const CHANGED_FILE_FLAG = {
  "changed-file": flag.list("FILE", "a file that the repair changed, from the project"),
};
export const REQUEST_FLAGS = {
  ...SESSION_FLAGS,
  "request-id": flag.text("ID", "a new id for this request; with the same one, making it again is harmless (required)"),
};

export function showWarning(message: string): void {
  stderr.line(stderr.paint(`warning: ${message}`, "yellow"));
}

/** An assistant goes by the code, as it does for a failed action. */
export function onProblem({ code, message, diagnostics: [{ advice, span }] }: Problem): number | undefined {
  if (!code.startsWith("test.") || span) return undefined;
  stderr.line(stderr.paint(`${code}: ${message}`, "red"), ...advice ? [stderr.paint(`  help: ${advice}`)] : []);
  return 2;
}

export function clientFor(flags: { session?: string }): RepairClient {
  const session = needed(flags.session, "session");
  return new RepairClient(".", session, async (request) => {
    const reply = await sendRequest(".", session, request);
    reply.synced?.refused.forEach(showWarning);
    return reply;
  });
}

export function showRepair(reply: RepairReply, json: boolean): void {
  if (json) stdout.json(reply);
  else stdout.line(...moveLines(reply.repair), nextLine(reply.loop.resume));
}
