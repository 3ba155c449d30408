/** What the agent commands share: naming a session, asking it, and printing its reply. */
import { displayPath } from "../../../lib/core/path.ts";
import { stderr, stdout } from "../../../lib/report/terminal/screen.ts";
import { sendRequest } from "../../../lib/suites/acl/agent/door.ts";
import type { Reply, Request } from "../../../lib/suites/acl/agent/reply.ts";
import { flag, type FlagValues, usageProblem } from "../../frame/command.ts";
import { JSON_FLAG } from "../options.ts";

export const SESSION_FLAGS = { session: flag.text("ID", "the session's name (required)"), ...JSON_FLAG };
export const ACTION_FLAGS = { ...SESSION_FLAGS, observation: flag.integer("the observation that a ref comes from", 1) };

export function needed<T>(value: T | undefined, name: string): T {
  if (value === undefined || value === "") throw usageProblem(`--${name} is required`);
  return value;
}

function linesOf({ session, status, observation_id, output, error, report_path, saved }: Reply): string[] {
  const page = observation_id && output ? (output.data as { data: { url: string; snapshot: string } }).data : undefined;
  const variables = saved?.variables.length ? ` (set ${saved.variables.join(", ")} to run it)` : "";
  return [
    page
      ? `Observation ${observation_id} of ${page.url}\n${page.snapshot}`
      : !error && (output?.summary ?? `${session}: ${status}`),
    ...output?.evidence.map(({ path }) => `Evidence: ${displayPath(path)}`) ?? [],
    report_path && `Report: ${displayPath(report_path)}`,
    saved && `Suite: ${displayPath(saved.path)}${variables}`,
  ].filter((line) => typeof line === "string");
}

/** Gives the exit code. */
export function showReply(reply: Reply, json: boolean): number {
  if (json) stdout.json(reply);
  else {
    if (reply.error) stderr.line(stderr.paint(`${reply.error.code}: ${reply.error.message}`, "red"));
    stdout.line(...linesOf(reply).map((line) => stdout.paint(line)));
    if (reply.next) stdout.line(stdout.paint(`Next: ${reply.next}`, "dim"));
  }
  return reply.error || reply.status === "failed" ? 1 : 0;
}

export async function ask(flags: FlagValues<typeof SESSION_FLAGS>, request: Request): Promise<number> {
  return showReply(await sendRequest(".", needed(flags.session, "session"), request), flags.json);
}
