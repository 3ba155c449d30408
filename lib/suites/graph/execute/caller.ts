/** Who sends a request. A cleanup is sent by whoever made the thing that it removes. */
import { problem } from "../../../core/diagnostic.ts";
import { own } from "../../../core/json.ts";
import { mapValues, spanOf } from "../../../core/shape/mod.ts";
import type { Auth } from "../../../environment/format.ts";
import type { Route, Target } from "../../../environment/target.ts";
import { valueText } from "../../../expr/values.ts";
import { CookieJar } from "../../../transport/cookies.ts";
import type { Plan } from "../compose/plan.ts";
import { ANONYMOUS, type Identity } from "../format/identity.ts";
import type { PlanFile } from "../format/plan.ts";
import type { StepScope } from "../resolve/scope.ts";

export interface Caller {
  /** The plan whose own `auth` and `headers` apply. */
  plan: Pick<Plan, "file"> & { loaded: Pick<PlanFile, "auth" | "headers"> };
  /** `as`, with its placeholders filled in. */
  as?: Identity;
  /** The origin of the last whole URL that the plan wrote. It stands in for a base URL when a link is followed. */
  origin?: string;
}

export function filledIdentity(as: Identity | undefined, scope: StepScope): Identity | undefined {
  if (typeof as !== "object") return as;
  const headers = mapValues(as.headers, (written, name) => {
    const value = valueText(scope.expand(written));
    if (value.trim() === "") {
      throw problem("auth-failed", `as: the header ${name} is empty`, { span: spanOf(as.headers, name) });
    }
    return value;
  });
  for (const name in headers) scope.step.run.secrets.addHeaderName(name);
  scope.step.run.secrets.addHeaders(headers);
  return { headers };
}

/** `as` replaces every other credential. */
export function authOf({ plan, as }: Caller, target: Target, route: Route): Auth | undefined {
  if (as === undefined) return target.authFor(route, plan.loaded.auth);
  const auth = typeof as === "string" ? own(target.environment.identities, as) : undefined;
  if (auth || as === ANONYMOUS || typeof as === "object") return auth;
  throw problem("auth-failed", `the environment has no identity "${as}"`);
}

/** The cookies of one run. Each identity has its own. */
export class CookieJars {
  #jars = new Map<string, CookieJar>();

  constructor(readonly isOn: boolean) {}

  /** `anonymous` stays so, whatever a server sets. */
  for({ as }: Caller): CookieJar | undefined {
    if (!this.isOn || as === ANONYMOUS) return undefined;
    const key = JSON.stringify(as ?? null);
    const jar = this.#jars.get(key) ?? new CookieJar();
    this.#jars.set(key, jar);
    return jar;
  }
}
