/** Finds the outputs that are credentials, so that they are hidden from the response that first shows them. */
import type { Secrets } from "../../../core/secrets.ts";
import { isSensitiveName } from "../../../core/sensitive/names.ts";
import { mapValues } from "../../../core/shape/mod.ts";
import { registerAuth, registerNamed } from "../../../environment/credentials.ts";
import type { Target } from "../../../environment/target.ts";
import { credentialPlaceholders } from "../../../run/foresight.ts";
import type { Redactor } from "../../../run/redaction.ts";
import { allSteps, type Plan, withUsedPlans } from "../compose/plan.ts";
import { referencesOf } from "../compose/references.ts";
import type { BoundNode } from "../project/bound.ts";
import { namesOf } from "../project/graph.ts";

/** The inputs that a node sends where a credential goes, or that are named as one. */
export function credentialInputs({ template, inputs }: BoundNode, redactor: Redactor): string[] {
  const { headers, metadata, path, body, message, json, query, graphql, form = [] } = template.request;
  const written = {
    headers: mapValues(headers ?? metadata ?? {}, ({ text }) => text),
    url: path?.text,
    data: [
      (body ?? message)?.text ?? "",
      ...[json, query, graphql?.variables].map((value) => value ?? null),
      ...form.map(({ key, text }) => ({ [key]: text })),
    ],
  };
  const placed = credentialPlaceholders(redactor, written, /\{\{\s*([\w-]+)[^{}]*\}\}/g).map(([, name]) => name);
  return [...placed, ...namesOf(inputs).filter((name) => redactor.byName && isSensitiveName(name))];
}

/** By node's name, the outputs that the plan passes on as credentials, as it does a login step's token. */
export function credentialOutputs(plan: Plan, redactor: Redactor): Map<string, string[]> {
  const found = new Map<string, string[]>();
  const byId = new Map(plan.steps.map((step) => [step.id, step]));
  const naming = { hasStep: (id: string) => byId.has(id), declares: () => false };
  const readers = allSteps(plan).filter(({ reads }) => reads?.length);
  for (const [node, steps] of Map.groupBy(readers, (step) => step.node)) {
    const names = credentialInputs(node, redactor);
    for (const { values, as } of steps) {
      const wired = Object.fromEntries(Object.entries(values).filter(([name]) => names.includes(name)));
      for (const { step, name } of referencesOf({ values: wired, as }, naming)) {
        const producer = byId.get(step)?.node.name;
        if (producer && name) found.set(producer, [...new Set([...found.get(producer) ?? [], name])]);
      }
    }
  }
  return found;
}

/** Tells the run the credentials that the environment and the plans hold. */
export function registerSecrets(secrets: Secrets, target: Target, plan: Plan): void {
  target.registerSecrets(secrets);
  for (const { loaded } of withUsedPlans(plan)) {
    registerAuth(secrets, loaded.auth);
    registerNamed(secrets, loaded.headers);
  }
}
