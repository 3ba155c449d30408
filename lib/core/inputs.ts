/** The files that this process has read, so that no output is written over one of them. */
import { type Problem, problem } from "./diagnostic.ts";
import { displayPath, resolve } from "./path.ts";

const inputs = new Set<string>();
/** The real paths of files that `--force` allows an output to replace. */
const forcedOutputs = new Set<string>();

/** The same for every name that a file has through links. */
function realPath(path: string): string {
  try {
    return Deno.realPathSync(path);
  } catch {
    return resolve(path);
  }
}

function bothInputAndOutput(path: string): Problem {
  const message = `${displayPath(path)} is an input of this command, so it cannot be an output`;
  return problem("output-is-input", message, { kind: "usage", advice: "choose another path" });
}

/** Call it before reading a file. Throws if the command means to replace that file. */
export function noteInput(path: string): void {
  inputs.add(resolve(path));
  if (forcedOutputs.size > 0 && forcedOutputs.has(realPath(path))) throw bothInputAndOutput(path);
}

/** Throws if the file at `path` has been read. */
export function refuseIfInput(path: string): void {
  const real = realPath(path);
  if (inputs.values().some((input) => realPath(input) === real)) throw bothInputAndOutput(path);
}

/** From now on, reading this file is refused, so that the mistake shows before anything is sent. */
export function noteForcedOutput(path: string): void {
  forcedOutputs.add(realPath(path));
}
