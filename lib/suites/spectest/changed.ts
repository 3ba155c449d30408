/** Which scenarios an update reaches, and so which `--only-changed` runs. */
import { problem } from "../../core/diagnostic.ts";
import { isObject, type Json } from "../../core/json.ts";
import type { Scenario, Suite } from "./format.ts";
import { suiteHash } from "./hash.ts";
import { type Change, latestHash, type Log } from "./log.ts";

/** These setups, and all that use one of them. */
export function withDependants({ setup: all = {} }: Suite, names: Iterable<string>): Set<string> {
  const reached = new Set(names);
  for (const name of reached) {
    for (const [other, { use = [] }] of Object.entries(all)) if (use.includes(name)) reached.add(other);
  }
  return reached;
}

/** `create` holds each kind as a mapping by name, or as a list of things with an id. */
function namesIn(created: Json | undefined): string[] {
  if (Array.isArray(created)) return created.map((one) => String(isObject(one) ? one.id : one));
  return isObject(created) ? Object.keys(created) : [];
}

/** Those of the latest update, in the suite's order. A log with no update selects none. */
export function changedScenarios(suite: Suite, log: Log): Scenario[] {
  const { impact, create = {}, change = [] } = log.update?.at(-1) ?? {};
  // Were a suite edited since, its changed scenarios would be passed over, and the run would look green.
  if (suiteHash(suite) !== latestHash(log)) {
    throw problem("integrity-conflict", "the suite was edited after its log was last written", {
      advice: "record the edits with aat spectest generate --mode update, or run every scenario",
    });
  }
  const changed = (target: Change["target"]): string[] =>
    change.filter((one) => one.target === target && (one.after ?? null) !== null).map(({ id = "" }) => id);
  if (namesIn(create.seed).length > 0 || change.some(({ target }) => target === "seed")) return suite.scenarios;
  const setups = withDependants(suite, [...impact?.setups ?? [], ...namesIn(create.setup), ...changed("setup")]);
  const deleted = change.filter(({ target, after }) => target === "scenario" && (after ?? null) === null).map((
    { id },
  ) => id);
  const ids = new Set([...impact?.scenarios ?? [], ...namesIn(create.scenarios), ...changed("scenario")]);
  const missing = [...ids].find((id) => !deleted.includes(id) && !suite.scenarios.some((one) => one.id === id));
  if (missing !== undefined) {
    throw problem("bad-log", `the latest update names the scenario "${missing}", which the suite lacks`);
  }
  return suite.scenarios.filter(({ id, setup = [] }) => ids.has(id) || setup.some((name) => setups.has(name)));
}
