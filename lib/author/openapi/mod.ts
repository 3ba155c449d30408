/** A scaffold from an OpenAPI description: a node for each operation and, for a project, wiring and plans too. */
import { brokenRefs, type Operation, type Spec } from "../../contract/openapi/mod.ts";
import { camelCase, claim, inferLifecycles, pathKeys, wordsOf } from "../../contract/resources/mod.ts";
import { problem, throwErrors } from "../../core/diagnostic.ts";
import { displayPath } from "../../core/path.ts";
import { suggestion } from "../../core/suggest.ts";
import { firstParagraph, type NodeDraft, safeName, type Scaffold } from "../draft/model.ts";
import { environmentFor } from "./environment.ts";
import { addResponseOutputs } from "./outputs.ts";
import { RequestDraft } from "./request.ts";
import { type Drafted, Wiring } from "./wiring.ts";

export interface Choice {
  /** Operation ids. With `paths`, an operation that either one picks is kept. */
  operations?: readonly string[];
  /** Path prefixes, matched by whole segments. */
  paths?: readonly string[];
  /** Where the API is served, in place of the description's host. */
  server?: string;
  /** Infer resources, and write plans. */
  project?: boolean;
}

function chosen(spec: Spec, { operations = [], paths = [] }: Choice): Operation[] {
  const refuse = (message: string) =>
    problem("unknown-operation", `${displayPath(spec.path)} ${message}`, { kind: "usage" });
  const isUnder = (prefix: string, { path }: Operation) =>
    `${path}/`.startsWith(prefix.replace(/^\/?/, "/").replace(/\/?$/, "/"));
  for (const id of operations.filter((id) => !spec.operation(id))) {
    throw refuse(`has no operation "${id}"${suggestion(id, spec.operations.flatMap((one) => one.id ?? []))}`);
  }
  for (const prefix of paths.filter((prefix) => !spec.operations.some((one) => isUnder(prefix, one)))) {
    throw refuse(`has no path under ${prefix}`);
  }
  const isChosen = (one: Operation) => operations.includes(one.id!) || paths.some((prefix) => isUnder(prefix, one));
  return operations.length + paths.length > 0 ? spec.operations.filter(isChosen) : spec.operations;
}

export function scaffoldOpenApi(spec: Spec, choice: Choice): Scaffold {
  const picked = chosen(spec, choice);
  if (picked.length === 0) {
    throw problem(
      "no-operations",
      `${displayPath(spec.path)} has no operations under paths, so there is nothing to generate`,
    );
  }
  const namesByRoute = choice.project || picked.every(({ id }) => !id);
  const operations = picked.filter(({ id }) => id || namesByRoute);
  const warnings = picked.filter(({ id }) => !id && !namesByRoute)
    .map(({ route }) => `${route}: skipped, since it has no operationId (--project takes it)`);
  throwErrors(brokenRefs(operations.flatMap((operation) => operation.parts)));
  const { lifecycles, gaps } = inferLifecycles(choice.project ? operations : []);
  const resources = lifecycles.map(({ resource }) => resource);
  const names = new Set<string>();
  const files = new Set<string>();
  const drafts = new Map(operations.map((operation): [Operation, Drafted] => {
    const { id, route, tags, summary } = operation;
    const name = claim(names, safeName(id ?? camelCase(route), "operation"));
    const keys = pathKeys(operation, resources);
    const request = new RequestDraft(operation, keys);
    const node: NodeDraft = {
      name,
      description: firstParagraph(summary),
      tags: tags.length > 0 ? tags : undefined,
      oas: { operationId: id && spec.operation(id) === operation ? id : route },
      inputs: request.inputs,
      outputs: [],
      request: request.template,
      extract: new Map(),
    };
    addResponseOutputs(node, operation);
    warnings.push(...request.warnings.map((text) => `${name}: ${text}`));
    return [operation, { node, request, keys }];
  }));
  const wiring = new Wiring(drafts);
  const undone = lifecycles.flatMap((lifecycle) => wiring.prepare(lifecycle));
  wiring.feedPaths();
  const plans = new Map(
    lifecycles.map((
      lifecycle,
    ) => [claim(files, safeName(wordsOf(lifecycle.resource.name).join("-"), "resource")), wiring.plan(lifecycle)]),
  );
  const byName = new Map([...drafts].map(([operation, { node }]) => [node.name, operation]));
  const surroundings = environmentFor(spec, byName, choice.server);
  return {
    ...surroundings,
    title: spec.title,
    nodes: [...drafts.values()].map(({ node }) => node),
    plans,
    warnings: [...surroundings.warnings, ...warnings],
    gaps: [...gaps.map(({ subject, reason }) => `${subject}: ${reason}`), ...undone],
  };
}
