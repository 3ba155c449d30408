/** What a change of the descriptions reaches in a suite. */
import { withDependants } from "../../suites/spectest/changed.ts";
import type { StepFile, Suite } from "../../suites/spectest/format.ts";
import { keyOfCall } from "./catalog.ts";

export interface Impact {
  setups: string[];
  scenarios: string[];
}

/** Matches the calls of a suite to the operations that it has known. */
export class Usage {
  #byCall = new Map<string, string | undefined>();

  constructor(readonly suite: Suite, readonly keys: readonly string[]) {}

  keysOf(steps: readonly StepFile[] = []): string[] {
    return steps.flatMap(({ call }) => {
      if (!this.#byCall.has(call)) this.#byCall.set(call, keyOfCall(call, this.keys, this.suite.servers[0]));
      return this.#byCall.get(call) ?? [];
    });
  }

  /** The setups and the scenarios that call one of these operations, by themselves or through a setup. */
  impactOf(changed: readonly string[]): Impact {
    const { suite } = this;
    const calls = (steps: readonly StepFile[] | undefined): boolean =>
      this.keysOf(steps).some((key) => changed.includes(key));
    const setups = withDependants(
      suite,
      Object.entries(suite.setup ?? {}).filter(([, { steps }]) => calls(steps)).map(([name]) => name),
    );
    const reached = suite.scenarios.filter(({ steps, setup = [] }) =>
      calls(steps) || setup.some((name) => setups.has(name))
    );
    return { setups: [...setups], scenarios: reached.map(({ id }) => id) };
  }
}
