/** Stops synchronous work that runs too long, which no timer can do. Loads `node:vm` only when first used. */
import { limit, type LimitName, overLimit } from "./limits.ts";

type Vm = typeof import("node:vm");
let sandbox: { vm: Vm; script: InstanceType<Vm["Script"]>; context: { work?: () => unknown } } | undefined;

/** Runs `work`, or throws the limit's refusal if it is still running after that many milliseconds. */
export function withinLimit<T>(name: LimitName, what: string, work: () => T, timeout: number = limit(name)): T {
  if (!sandbox) {
    // deno-lint-ignore no-process-global -- importing node:process would slow every start
    const vm = process.getBuiltinModule("node:vm");
    sandbox = { vm, script: new vm.Script("work()"), context: vm.createContext({}) };
  }
  sandbox.context.work = work;
  try {
    return sandbox.script.runInContext(sandbox.context, { timeout }) as T;
  } catch (thrown) {
    throw (thrown as { code?: string } | null)?.code === "ERR_SCRIPT_EXECUTION_TIMEOUT"
      ? overLimit(name, what)
      : thrown;
  } finally {
    sandbox.context.work = undefined;
  }
}

/** `pattern.test(text)` for a pattern that users wrote, bounded in time. */
export function boundedTest(pattern: RegExp, text: string): boolean {
  return withinLimit("REGEX_MS", `matching the regular expression ${pattern}`, () => pattern.test(text));
}
