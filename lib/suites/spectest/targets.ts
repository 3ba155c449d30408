/** The servers under test, by alias. */
import { type Diagnostic, error, type Problem, problem, throwErrors } from "../../core/diagnostic.ts";
import { own } from "../../core/json.ts";
import { dictionary, spanOf } from "../../core/shape/mod.ts";
import { suggestion } from "../../core/suggest.ts";
import { isWebUrl } from "../../core/text.ts";
import { splitCall } from "./call.ts";
import { stepsOf, type Suite } from "./format.ts";

/** Base URLs with no closing slash. */
export type Targets = Record<string, string>;

/** The alias of the target that is given without one. */
export const DEFAULT = "default";

function refusal(message: string): Problem {
  const advice = "pass --target URL, or --target alias=URL for each server";
  return problem("bad-target", message, { kind: "usage", advice });
}

/** Reads `URL` and `alias=URL`. */
export function targetsFrom(given: readonly string[]): Targets {
  if (given.length === 0) throw refusal("no target to run against");
  const targets = dictionary<string>();
  for (const text of given.map((one) => one.trim())) {
    const named = /^([\w.-]+)=/.exec(text);
    const alias = named?.[1] ?? DEFAULT;
    const written = text.slice(named?.[0].length);
    const url = written.includes("://") ? written : `http://${written}`;
    if (alias in targets) throw refusal(`the ${alias} target is given twice`);
    if (!isWebUrl(url) || /[?#]/.test(url)) throw refusal(`the ${alias} target must be an http(s) URL with no query`);
    targets[alias] = url.replace(/\/+$/, "");
  }
  return targets;
}

/** With several targets, a misspelt alias, in a target or in a call, would send requests to the default one. */
export function checkAliases(suite: Suite, targets: Targets): void {
  const given = Object.keys(targets);
  if (given.length < 2) return;
  const known = new Set([DEFAULT, ...suite.servers]);
  const problems: Diagnostic[] = [];
  for (const step of stepsOf(suite)) {
    const { alias } = splitCall(step.call);
    if (alias === undefined || known.has(alias)) continue;
    known.add(alias);
    if (alias in targets) continue;
    const hint = suggestion(alias, suite.servers, "servers");
    problems.push(error("unknown-server", `the suite has no server "${alias}"${hint}`, spanOf(step, "call")));
  }
  const stray = given.find((alias) => !known.has(alias));
  if (stray) throw refusal(`the suite has no server "${stray}"${suggestion(stray, suite.servers, "servers")}`);
  throwErrors(problems);
}

/** The alias's own target, else the default one. A lone target also serves calls that name no alias. */
export function baseUrlOf(alias: string | undefined, targets: Targets): string {
  const all = Object.values(targets);
  const lone = alias === undefined && all.length === 1 ? all[0] : undefined;
  const baseUrl = own(targets, alias ?? DEFAULT) ?? own(targets, DEFAULT) ?? lone;
  if (baseUrl) return baseUrl;
  throw problem("unsendable", `no target for this call: pass --target ${alias ? `${alias}=` : ""}URL`);
}
