/** What the repair commands share. */
import { stderr, stdout } from "../../../lib/report/terminal/screen.ts";
import { sendRequest } from "../../../lib/suites/acl/agent/door.ts";
import { RepairClient, type RepairReply } from "../../../lib/suites/acl/repair/client.ts";
import { type Argument, flag } from "../../frame/command.ts";
import { needed, SESSION_FLAGS } from "./frame.ts";
import { nextLine, progressLines, statusLine } from "./repair_lines.ts";

export const FINDING_ARGUMENT: Argument = { name: "finding", doc: "the finding's id" };
export const CHANGED_FILE_FLAG = {
  "changed-file": flag.list("FILE", "a file that the repair changed, from the project"),
};
export const REQUEST_FLAGS = {
  ...SESSION_FLAGS,
  "request-id": flag.text("ID", "a new id for this request; with the same one, making it again is harmless (required)"),
};

export function showRefusal(reason: string): void {
  stderr.line(stderr.paint(`Not taken from the page: ${reason}`, "yellow"));
}

export function clientFor(flags: { session?: string }): RepairClient {
  const session = needed(flags.session, "session");
  return new RepairClient(".", session, async (request) => {
    const reply = await sendRequest(".", session, request);
    reply.synced?.refused.forEach(showRefusal);
    return reply;
  });
}

export function showRepair(reply: RepairReply, json: boolean): void {
  if (json) stdout.json(reply);
  else stdout.line(statusLine(reply.repair), ...progressLines(reply.repair), nextLine(reply.loop.resume));
}
