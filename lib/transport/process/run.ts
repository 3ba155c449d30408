/** Runs a program to its end. */
import { utf8 } from "../../core/text.ts";
import { IS_WINDOWS } from "./executable.ts";
import { killTree } from "./tree.ts";

const KILL_MS = 5000;

export interface Ended {
  code: number;
  stdout: string;
  stderr: string;
}

export interface RunOptions {
  cwd?: string;
  /** Added to our own environment. */
  env?: Record<string, string>;
  /** Its standard input, which unlike its arguments no other user can read. */
  input?: string;
  signal: AbortSignal;
}

/**
 * The program gets a session of its own, so only `signal` ends it early, and Ctrl-C does not. That also ends what it
 * has started, which would otherwise hold its streams open.
 */
export async function runToEnd(
  program: string,
  args: readonly string[],
  { cwd, env, input, signal }: RunOptions,
): Promise<Ended> {
  signal.throwIfAborted();
  const streams = { stdin: input === undefined ? "null" : "piped", stdout: "piped", stderr: "piped" } as const;
  const child = new Deno.Command(program, { args: [...args], cwd, env, ...streams, detached: !IS_WINDOWS }).spawn();
  child.ref();
  // A program that ends without reading its input says why by its exit code.
  if (input !== undefined) ReadableStream.from([utf8(input)]).pipeTo(child.stdin).catch(() => {});
  const kill = (): void => void killTree(child.pid, KILL_MS).catch(() => {});
  signal.addEventListener("abort", kill);
  const { code, stdout, stderr } = await child.output().finally(() => signal.removeEventListener("abort", kill));
  if (code !== 0) signal.throwIfAborted();
  const decoder = new TextDecoder();
  return { code, stdout: decoder.decode(stdout), stderr: decoder.decode(stderr) };
}
