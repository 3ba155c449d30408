/** The flags that fix what a worker's jobs may do. No job can change any of it. */
import { resolve } from "../../../lib/core/path.ts";
import type { Profile } from "../../../lib/serve/worker/execute.ts";
import type { Wanted } from "../../../lib/serve/worker/inventory.ts";
import { OriginPolicy } from "../../../lib/suites/acl/agent/policy.ts";
import { findExecutable } from "../../../lib/transport/process/executable.ts";
import type { TerminalOptions } from "../../../lib/transport/terminal/terminal.ts";
import { flag, type FlagValues, usageProblem } from "../../frame/command.ts";
import { RETRY_FLAGS, TERMINAL_FLAGS, terminalOptions, timeoutFlags } from "../options.ts";

export const PROFILE_FLAGS = {
  "web-allow-origin": flag.list("URL", "an origin that scenarios may visit"),
  "web-allow-domain": flag.list("HOST", "a host, or *.host, that their pages may also load from"),
  "kit": flag.choice(["bridge"], "put aat's kit into pages with no Test Kit, which verify_contract needs"),
  "allow-env": flag.commaList("NAME", "a variable of the worker that suites may read as {{env.NAME}}"),
  ...TERMINAL_FLAGS,
  ...timeoutFlags(30_000, 30_000),
  ...RETRY_FLAGS,
};
type Flags = FlagValues<typeof PROFILE_FLAGS>;

function originsFrom(flags: Flags, hasBrowser: boolean): OriginPolicy | undefined {
  const { "web-allow-origin": origins, "web-allow-domain": domains } = flags;
  if (hasBrowser && origins.length > 0) return new OriginPolicy(origins, domains);
  if (hasBrowser) throw usageProblem("--browser-driver needs at least one --web-allow-origin");
  if (origins.length + domains.length === 0 && !flags.kit) return undefined;
  throw usageProblem("--web-allow-origin, --web-allow-domain and --kit have no use without --browser-driver");
}

/** Jobs run in folders of their own, so the program is found once, from here, and no job's file can stand in for it. */
function terminalFrom(flags: Flags): TerminalOptions | undefined {
  const terminal = terminalOptions(flags);
  if (!terminal) return undefined;
  const executable = findExecutable(terminal.executable);
  if (!executable) throw usageProblem(`--tui-executable: cannot find a program "${terminal.executable}" to run`);
  return { ...terminal, executable, workingDirectory: terminal.workingDirectory && resolve(terminal.workingDirectory) };
}

export function profileFrom(flags: Flags, { web, gui }: Wanted): Profile {
  const origins = originsFrom(flags, web !== undefined);
  const confinement = origins && { hosts: origins.hosts, admits: origins.admits.bind(origins) };
  const options = {
    browser: { cleanupTimeoutMs: flags["cleanup-timeout-ms"], kit: flags.kit, ...web?.browser, ...confinement },
    terminal: terminalFrom(flags),
    desktop: gui?.options,
    commandTimeoutMs: flags["command-timeout-ms"],
    retries: flags["infrastructure-retries"],
    retryBackoffMs: flags["retry-backoff-ms"],
  };
  return { options, fence: { origins, variables: flags["allow-env"] } };
}
