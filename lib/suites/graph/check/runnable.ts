/** What keeps a sound plan from being run as a command asks. */
import { type Diagnostic, error, problem } from "../../../core/diagnostic.ts";
import { keySpanOf, spanOf } from "../../../core/shape/mod.ts";
import { suggestion } from "../../../core/suggest.ts";
import type { Target } from "../../../environment/target.ts";
import type { Plan } from "../compose/plan.ts";

/** The params that only a `use` step or a login can give. */
export function requiredParams({ loaded: { params = {} } }: Plan): string[] {
  return Object.keys(params).filter((name) => params[name] === null);
}

export function requireRunnable(plan: Plan, stopAfter: string | undefined): void {
  const [param] = requiredParams(plan);
  if (param !== undefined) {
    throw problem("missing-input", `${plan.name} needs a value for its param "${param}"`, {
      span: keySpanOf(plan.loaded.params, param),
      advice: "run it from a use step, or give the param a default",
    });
  }
  const ids = plan.steps.map(({ id }) => id);
  if (stopAfter === undefined || ids.includes(stopAfter)) return;
  const hint = suggestion(stopAfter, ids, "steps");
  throw problem("unknown-step", `--stop-after: no step "${stopAfter}"${hint}`, { kind: "usage" });
}

/** With no base URL, a path takes the origin of the last whole URL, so the first inline request must write one. */
export function checkBaseUrls(plan: Plan, target: Target): Diagnostic[] {
  const first = plan.steps.find(({ action }) => action.kind !== "wait");
  if (!first?.node.isInline || target.route(first.node.name).baseUrl) return [];
  const { path } = first.node.template.request;
  if (!path?.text.startsWith("/")) return [];
  const advice = "pass --base-url URL, set AAT_BASE_URL, or write the whole URL";
  return [error("no-base-url", `there is no base URL for ${first.node.name}`, spanOf(first.node), advice)];
}
