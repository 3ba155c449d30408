/** Starts a program that is meant to outlive us. */

/** `converse` speaks to it on its standard streams. After that, we no longer wait for it. */
export async function startInBackground<T>(
  program: string,
  { args, env }: { args: string[]; env?: Record<string, string> },
  converse: (input: WritableStream<Uint8Array>, output: ReadableStream<Uint8Array>) => Promise<T>,
): Promise<T> {
  const streams = { stdin: "piped", stdout: "piped", stderr: "null" } as const;
  const child = new Deno.Command(program, { args, env, ...streams, detached: true }).spawn();
  child.ref();
  try {
    return await converse(child.stdin, child.stdout);
  } finally {
    child.unref();
  }
}
