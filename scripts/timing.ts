/** Times commands for the benchmarks. */

/** Runs a command to its end, and gives its standard error. Throws if it fails. */
export async function runToEnd([program, ...args]: string[], cwd: string): Promise<string> {
  const { success, stdout, stderr } = await new Deno.Command(program, { args, cwd }).output();
  const errors = new TextDecoder().decode(stderr);
  if (!success) throw new Error(new TextDecoder().decode(stdout) + errors);
  return errors;
}

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/** Prints each command's median time, and its ratio to the first. They take turns, so that other load weighs on all. */
export async function compareTimes(commands: Record<string, string[]>, cwd: string, rounds: number): Promise<void> {
  const contestants = Object.entries(commands).map(([name, command]) => ({ name, command, times: [] as number[] }));
  // The first round only fills the caches.
  for (let round = 0; round <= rounds; round++) {
    for (const { command, times } of contestants) {
      const start = performance.now();
      await runToEnd(command, cwd);
      if (round > 0) times.push(performance.now() - start);
    }
  }
  for (const { name, times } of contestants) {
    const ratio = median(times) / median(contestants[0].times);
    console.log(`${name.padEnd(28)} ${median(times).toFixed(0).padStart(5)} ms  ${ratio.toFixed(2)}x`);
  }
}
