import * as fc from "fast-check";
import { Problem } from "../../lib/core/diagnostic.ts";

export const runs = { seed: 1, numRuns: Number(Deno.env.get("AAT_FUZZ_RUNS") ?? 300) };

/** Texts strung together from a language's own tokens, so that many of them nearly parse. */
export const soup = (...parts) => fc.array(fc.constantFrom(...parts), { maxLength: 14 }).map((all) => all.join(""));

/** Runs `work`, letting a Problem pass and nothing else. */
export function valueOrProblem(work) {
  try {
    work();
  } catch (thrown) {
    if (!(thrown instanceof Problem)) throw thrown;
  }
}
