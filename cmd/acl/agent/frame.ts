/** What the agent commands share: naming a session, asking it, and printing its reply. */
import { displayPath } from "../../../lib/core/path.ts";
import { shellQuote, shorten } from "../../../lib/core/text.ts";
import { stderr, stdout } from "../../../lib/report/terminal/screen.ts";
import { sendRequest } from "../../../lib/suites/acl/agent/door.ts";
import type { Reply, Request } from "../../../lib/suites/acl/agent/reply.ts";
import type { PageContext } from "../../../lib/suites/acl/context/observer.ts";
import type { Output } from "../../../lib/suites/acl/surface/surface.ts";
import { flag, type FlagValues, usageProblem } from "../../frame/command.ts";
import { JSON_FLAG } from "../options.ts";

export const SESSION_FLAGS = { session: flag.text("ID", "the session's name (required)"), ...JSON_FLAG };
export const ACTION_FLAGS = { ...SESSION_FLAGS, observation: flag.integer("the observation that a ref comes from", 1) };

export function needed<T>(value: T | undefined, name: string): T {
  if (value === undefined || value === "") throw usageProblem(`--${name} is required`);
  return value;
}

type Shown = NonNullable<PageContext["snapshot"]>;

/** Whatever a page gives that is more than a plain word goes in quotes. */
function word(text: string): string {
  return /^[\w@./:-]+$/.test(text) ? text : JSON.stringify(text);
}

/** One line for each node, in the manner of the accessibility tree. */
function contextLines({ page, revision, nodes, delta, removedNodeIds, nextCursor }: Shown): string[] {
  const since = delta?.status === "complete" ? `, changes since ${delta.fromRevision}` : "";
  const lines = nodes.map(({ ref, id, role, tag, name, text, testId, componentId, sourceMapping }) => {
    const source = sourceMapping?.candidates?.[0]?.span;
    const notes = {
      ref,
      id,
      testid: testId,
      component: componentId,
      source: source && [source.file, source.line].filter(Boolean).join(":"),
    };
    const given = Object.entries(notes).flatMap(([key, value]) => value ? [`${key}=${word(value)}`] : []);
    const words = name ?? text;
    return `- ${word(role ?? tag)}${words ? ` ${JSON.stringify(shorten(words, 80))}` : ""} [${given.join(", ")}]`;
  });
  if (delta?.status === "reset_required") lines.unshift(`Revision ${delta.fromRevision} is forgotten; this is all:`);
  if (removedNodeIds?.length) lines.push(`Removed: ${removedNodeIds.join(", ")}`);
  if (nextCursor) lines.push(`More: --cursor ${shellQuote(nextCursor)}`);
  return [`${page.url} at revision ${revision}${since}`, ...lines];
}

function observed({ data, page_context }: Output): string {
  if (!data && page_context?.snapshot) return contextLines(page_context.snapshot).join("\n");
  const { url, snapshot } = (data as { data: { url: string; snapshot: string } }).data;
  return `${url}\n${snapshot}`;
}

function linesOf({ session, status, observation_id, output, error, report_path, saved }: Reply): string[] {
  const variables = saved?.variables.length ? ` (set ${saved.variables.join(", ")} to run it)` : "";
  return [
    observation_id && output
      ? `Observation ${observation_id} of ${observed(output)}`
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
