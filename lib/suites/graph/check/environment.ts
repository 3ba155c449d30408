/** Checks the names that a plan takes from its environment: identities and vars. */
import { type Diagnostic, distinct } from "../../../core/diagnostic.ts";
import { originOf, spanOf } from "../../../core/shape/mod.ts";
import { suggestion } from "../../../core/suggest.ts";
import { entryOf } from "../../../core/yaml/node.ts";
import type { Environment } from "../../../environment/file.ts";
import { allSteps, type Plan, withUsedPlans } from "../compose/plan.ts";
import { ANONYMOUS } from "../format/identity.ts";
import { ProblemList } from "../format/problems.ts";
import { fieldReadsOf } from "./names.ts";

function checkIdentities(plan: Plan, known: readonly string[], found: ProblemList): void {
  for (const step of allSteps(plan)) {
    const cleanup = step.node.pairing?.written;
    for (const holder of cleanup ? [step, cleanup] : [step]) {
      const { as } = holder;
      if (typeof as !== "string" || known.includes(as)) continue;
      const writtenIn = entryOf(originOf(holder), "as") ? holder : plan.loaded;
      const message = `unknown identity "${as}"${suggestion(as, known, "identities")}`;
      found.error(
        "unknown-identity",
        message,
        spanOf(writtenIn, "as"),
        "declare it under identities in the environment",
      );
    }
  }
}

/** A name need be in only one of the environments. */
export function checkAgainstEnvironments(plan: Plan, environments: readonly Environment[]): Diagnostic[] {
  const found = new ProblemList();
  const identities = [ANONYMOUS, ...environments.flatMap(({ identities = {} }) => Object.keys(identities))];
  const sharedVars = environments.flatMap(({ vars = {} }) => Object.keys(vars));
  for (const one of withUsedPlans(plan)) {
    checkIdentities(one, identities, found);
    const vars = new Set([...Object.keys(one.loaded.vars ?? {}), ...sharedVars]);
    for (const { field, isTested, span } of fieldReadsOf(one, "vars")) {
      if (!isTested && !vars.has(field)) found.unknown("var", `vars has no "${field}"`, field, vars, span);
    }
  }
  return distinct(found.all);
}

/** The vars that a plan declares or reads, which `--var` may therefore set. */
export function varsOfPlan(plan: Plan): string[] {
  return withUsedPlans(plan).flatMap((one) => [
    ...Object.keys(one.loaded.vars ?? {}),
    ...fieldReadsOf(one, "vars").map(({ field }) => field),
  ]);
}
