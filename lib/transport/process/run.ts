/** Runs a program to its end. */
import { IS_WINDOWS } from "./executable.ts";
import { killTree } from "./tree.ts";

const KILL_MS = 5000;

export interface Ended {
  code: number;
  stdout: string;
  stderr: string;
}

/**
 * The program gets a session of its own, so only `signal` ends it early, and Ctrl-C does not. That also ends what it
 * has started, which would otherwise hold its streams open.
 */
export async function runToEnd(
  program: string,
  args: readonly string[],
  { cwd, signal }: { cwd?: string; signal: AbortSignal },
): Promise<Ended> {
  signal.throwIfAborted();
  const streams = { stdin: "null", stdout: "piped", stderr: "piped" } as const;
  const child = new Deno.Command(program, { args: [...args], cwd, ...streams, detached: !IS_WINDOWS }).spawn();
  child.ref();
  const kill = (): void => void killTree(child.pid, KILL_MS).catch(() => {});
  signal.addEventListener("abort", kill);
  const { code, stdout, stderr } = await child.output().finally(() => signal.removeEventListener("abort", kill));
  if (code !== 0) signal.throwIfAborted();
  const decoder = new TextDecoder();
  return { code, stdout: decoder.decode(stdout), stderr: decoder.decode(stderr) };
}
