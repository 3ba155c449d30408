/** What a journal says of its run, so that recovery can tell whether it would still send the same requests. */
import { Random } from "../../../../core/random.ts";
import { REDACTED, type Secrets } from "../../../../core/secrets.ts";
import { isSensitiveName } from "../../../../core/sensitive/names.ts";
import { mapValues } from "../../../../core/shape/mod.ts";
import { peekSecret } from "../../../../environment/credentials.ts";
import type { Target } from "../../../../environment/target.ts";
import type { Run } from "../../../../run/run.ts";
import { allSteps, nodesOf, type Plan, withUsedPlans } from "../../compose/plan.ts";
import type { CleanupStep } from "../../format/plan.ts";
import { type BoundNode, cleanupNodesOf } from "../../project/bound.ts";
import type { Header } from "./entries.ts";

/** The graph's nodes that a plan's cleanup may call. */
export function cleanupNodesIn(plan: Plan): BoundNode[] {
  const nodes = withUsedPlans(plan).flatMap((one) => [
    ...one.cleanup.flatMap(({ node }) => [node, ...cleanupNodesOf(node)]),
    ...allSteps(one).flatMap(({ node }) => cleanupNodesOf(node)),
  ]);
  return [...new Set(nodes)];
}

/** A base URL as a journal keeps it. */
export function storedRoute(node: string, target: Target, secrets: Secrets): string {
  return secrets.hide(target.route(node).baseUrl ?? "").replace(/(?<=\/\/)[^/]*@|\?.*/g, "");
}

/**
 * Differs, but for one time in 65,536, when a cleanup would be sent to another path or with other credentials. So few
 * bits say nothing of the credentials themselves.
 */
export function checksumOf(node: BoundNode, target: Target, plan: Plan, runId: string): number {
  const { method, path, query, rpc } = node.template.request;
  const route = target.route(node.name);
  const auths = [target.authFor(route, plan.loaded.auth), ...Object.values(target.environment.identities ?? {})];
  const credentials = auths.map((auth) => mapValues(auth?.credentials ?? {}, (secret) => peekSecret(secret) ?? secret));
  const headers = [target.environment.headers, plan.loaded.headers, route.override?.headers, target.overlayHeaders];
  const request = node.isInline ? [] : [method, path?.text, query, rpc, route.override?.pathRewrite];
  return new Random(runId, JSON.stringify([request, credentials, headers])).below(65_536);
}

export function graphNodeNames(plan: Plan): string[] {
  return [...new Set(allSteps(plan).filter(({ node }) => !node.isInline).map(({ node }) => node.name))];
}

export function storedCleanup({ cleanup }: Plan): CleanupStep[] {
  return cleanup.map(({ node, runOn }) => ({ node: node.name, runOn }));
}

export function journalHeader(run: Run, target: Target, plan: Plan, invocation: object): Header {
  const cleanupNodes = cleanupNodesIn(plan);
  const byName = <T>(valueOf: (node: BoundNode) => T): Record<string, T> =>
    Object.fromEntries(cleanupNodes.map((node) => [node.name, valueOf(node)]));
  const { vars } = invocation as { vars?: Record<string, string> };
  const isSecret = (name: string, value: string): boolean => isSensitiveName(name) && !/^\w+:\/\//.test(value);
  const shownVars = vars &&
    mapValues(vars, (value, name) => (isSecret(name, value) ? REDACTED : run.secrets.hide(value)));
  return {
    planName: plan.name,
    file: plan.file,
    settings: { ...run.redactor.record(invocation), vars: shownVars, row: undefined, source: undefined },
    nodes: graphNodeNames(plan),
    paired: [...new Set(nodesOf(plan).filter((node) => node.pairing && !node.pairing.written).map(({ name }) => name))],
    listed: storedCleanup(plan),
    hasOwnAuth: Boolean(plan.loaded.auth ?? plan.loaded.headers),
    routes: byName(({ name }) => storedRoute(name, target, run.secrets)),
    checksums: byName((node) => checksumOf(node, target, plan, run.id)),
  };
}
