/** Reads a project's graph into the endpoints that may be called, and says why the others may not. */
import { problem } from "../../../core/diagnostic.ts";
import { suggestion } from "../../../core/suggest.ts";
import { fitsPieces } from "../../../core/text.ts";
import type { Plan } from "../../../suites/graph/engine.ts";
import type { Workspace } from "../../../suites/graph/mod.ts";
import { describeEndpoint, type Endpoint, stepOn } from "./endpoint.ts";
import { harmOf, leakOf, obstacleOf } from "./harm.ts";
import { findResources, upsertOf } from "./resources.ts";

export interface Selection {
  /** Nodes or globs. With none, every node. */
  names?: readonly string[];
  tags?: readonly string[];
  excludedTags?: readonly string[];
  /** Nodes or globs to call although they could do harm. */
  allow?: readonly string[];
  allowLeftovers?: boolean;
}

export interface LeftOut {
  operation: string;
  reason: string;
}

export interface ApiMap {
  /** Every endpoint that may be called, also only to set up another or to look at what it did. */
  usable: ReadonlySet<Endpoint>;
  /** Those of them that the selection asks for. */
  chosen: Endpoint[];
  /** Those that it asks for, and that may not be called. */
  leftOut: LeftOut[];
  /** The nodes that the user has ruled out. */
  forbidden: ReadonlySet<string>;
  /** Has a step for each node that has a cleanup, which is all that a journal needs to know. */
  outline: Plan;
}

function isMatched(name: string, patterns: readonly string[]): boolean {
  return patterns.some((pattern) => fitsPieces(pattern.split("*"), name));
}

/** An upsert is two endpoints, its create first, but one operation to the user. */
export function oncePerNode(endpoints: readonly Endpoint[]): Endpoint[] {
  return [...Map.groupBy(endpoints, ({ name }) => name).values()].map(([first]) => first);
}

function requireKnown(given: readonly string[], known: readonly string[], noun: string, where: string): void {
  const stray = given.find((pattern) => !known.some((name) => isMatched(name, [pattern])));
  if (stray === undefined) return;
  throw problem(`unknown-${noun}`, `${where}: the graph has no ${noun} "${stray}"${suggestion(stray, new Set(known))}`);
}

export async function mapApi(workspace: Workspace, selection: Selection): Promise<ApiMap> {
  const { project, target, contracts } = workspace;
  const { names = [], tags = [], excludedTags = [], allowLeftovers } = selection;
  const { silence = {}, allow: allowedInProject = [], skip = [] } = project.manifest?.explore ?? {};
  const allowed = [...allowedInProject, ...selection.allow ?? []];
  const nodeNames = Object.keys(project.graph.nodes);
  const nodes = nodeNames.flatMap((name) => project.node(name) ?? []);
  requireKnown([...names, ...selection.allow ?? []], nodeNames, "node", "the command line");
  requireKnown([...Object.keys(silence), ...allowedInProject, ...skip], nodeNames, "node", "explore in the manifest");
  requireKnown(tags, nodes.flatMap((node) => node.tags ?? []), "tag", "--tag");

  const outline: Plan = {
    name: "explore",
    file: project.graph.path,
    loaded: { execution: {} },
    layers: [],
    steps: nodes.filter(({ pairing }) => pairing).map((node) => stepOn(node)),
    verification: [],
    cleanup: [],
  };
  const endpoints: Endpoint[] = [];
  for (const node of nodes) {
    endpoints.push(describeEndpoint({ project, target, plan: outline }, node, await contracts.operation(node)));
  }
  const resources = findResources(endpoints);
  endpoints.push(...resources.flatMap((resource) => upsertOf(resource) ?? []));
  for (const { node, undo } of endpoints) {
    if (undo) outline.steps.push(stepOn({ ...node, pairing: { node: undo.node, written: { node: undo.name } } }));
  }

  const hasTag = ({ node }: Endpoint, wanted: readonly string[]): boolean =>
    (node.tags ?? []).some((tag) => isMatched(tag, wanted));
  const ownReason = (endpoint: Endpoint): string | undefined => {
    if (isMatched(endpoint.name, skip)) return "the manifest skips it";
    if (hasTag(endpoint, excludedTags)) return "its tag is excluded";
    if (isMatched(endpoint.name, allowed)) return obstacleOf(endpoint);
    return harmOf(endpoint) ?? obstacleOf(endpoint) ?? (allowLeftovers ? undefined : leakOf(endpoint, resources));
  };
  const ownReasons = new Map(endpoints.map((one) => [one, ownReason(one)]));
  const reasonFor = (endpoint: Endpoint): string | undefined => {
    const missing = endpoint.needs.find(({ create }) => ownReasons.get(create));
    return ownReasons.get(endpoint) ?? (missing && `it needs ${missing.create.name}, which is left out`);
  };
  const asked = endpoints.filter((one) =>
    (names.length === 0 || isMatched(one.name, names)) && (tags.length === 0 || hasTag(one, tags)) &&
    !hasTag(one, excludedTags)
  );
  const usable = new Set(endpoints.filter((one) => !reasonFor(one)));
  const leftOut = oncePerNode(asked).flatMap((one) => {
    const reason = reasonFor(one);
    return reason ? { operation: one.name, reason } : [];
  });
  const ruledOut = endpoints.filter((one) => isMatched(one.name, skip) || hasTag(one, excludedTags));
  const forbidden = new Set(ruledOut.map(({ name }) => name));
  return { usable, chosen: asked.filter((one) => usable.has(one)), leftOut, forbidden, outline };
}

/** Whether the project silences a check for a node. */
export function isSilenced({ project }: Workspace, check: string, node: string): boolean {
  const entries = Object.entries(project.manifest?.explore?.silence ?? {});
  return entries.some(([pattern, checks]) => isMatched(node, [pattern]) && checks.some((one) => one === check));
}
