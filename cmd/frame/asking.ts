/** Questions to the user, and the consent that a command needs before it writes to a server elsewhere. */
import { type Screen, stderr } from "../../lib/report/terminal/screen.ts";
import type { Workspace } from "../../lib/suites/graph/mod.ts";
import { flag, usageProblem } from "./command.ts";

const LINE_FEED = 10;

/** A line of standard input in lower case, or `undefined` at its end. */
export function ask(screen: Screen, question: string): string | undefined {
  screen.write(question);
  const byte = new Uint8Array(1);
  const bytes: number[] = [];
  while (bytes.at(-1) !== LINE_FEED && Deno.stdin.readSync(byte)) bytes.push(byte[0]);
  if (bytes.at(-1) !== LINE_FEED || !Deno.stdin.isTerminal()) screen.line("");
  return bytes.length > 0 ? new TextDecoder().decode(Uint8Array.from(bytes)).trim().toLowerCase() : undefined;
}

export const YES_FLAG = { yes: flag.boolean("write to a server that is not on this machine without asking") };

/** Throws unless every node goes to this machine, `--yes` was given, or the user agrees at the terminal. */
export function confirmWrites(workspace: Workspace, command: string, hasYes: boolean): void {
  const hosts = workspace.remoteHosts();
  if (hasYes || hosts.length === 0) return;
  const warning = `aat ${command} creates, changes and deletes data on ${hosts.join(", ")}`;
  if (!Deno.stdin.isTerminal()) {
    throw usageProblem(`${warning}, which is not this machine`, "if that is a test server, pass --yes");
  }
  const answer = ask(stderr, `${stderr.paint(warning)}. Go on? [y/N] `);
  if (answer !== "y" && answer !== "yes") throw usageProblem("stopped before any request was sent");
}
