/** Looks a project over before anything is sent: its endpoints, and which of them may be called. */
import { problem } from "../../core/diagnostic.ts";
import { suggestion } from "../../core/suggest.ts";
import type { Workspace } from "../../suites/graph/mod.ts";
import type { ProjectDraft } from "../draft/model.ts";
import { draftFromOpenApi } from "../openapi/mod.ts";
import { Endpoint } from "./api/endpoint.ts";
import { Layout } from "./api/layout.ts";
import { whyLeftOut } from "./api/safety.ts";

export interface Survey {
  workspace: Workspace;
  layout: Layout;
  /** What `aat generate` would write for the same operations. */
  generated: ProjectDraft;
  /** New plans go into the first. */
  planFolders: string[];
  permitted: Endpoint[];
  /** Those of `permitted` that would be left out, had the user not named them. */
  allowed: Set<Endpoint>;
  leftOut: Map<Endpoint, string>;
}

/** Of the nodes that name an OpenAPI operation. */
export async function layoutOf({ project, contracts }: Workspace): Promise<Layout> {
  const byRoute = new Map<object, Endpoint>();
  for (const name of Object.keys(project.graph.nodes)) {
    const node = project.node(name);
    const operation = node?.template.protocol === "grpc"
      ? undefined
      : node && await contracts.descriptions.operation(node);
    if (node && operation && !byRoute.has(operation)) byRoute.set(operation, new Endpoint(node, operation));
  }
  return new Layout([...byRoute.values()]);
}

/** `allow` names the nodes that the user has opted in to. */
export async function surveyOf(workspace: Workspace, allow: readonly string[]): Promise<Survey> {
  const { project: { manifest }, contracts: { descriptions } } = workspace;
  const layout = await layoutOf(workspace);
  const { endpoints } = layout;
  const [file] = descriptions.files.specs;
  if (endpoints.length === 0 || !file || !manifest?.plans?.length) {
    throw problem(
      "nothing-to-learn",
      "aat learn needs a project with a plans folder, whose nodes name OpenAPI operations",
      {
        advice: "write one with aat generate --oas FILE --project DIR",
      },
    );
  }
  const unknown = allow.find((name) => !layout.named(name));
  if (unknown !== undefined) {
    const hint = suggestion(unknown, endpoints.map(({ name }) => name));
    throw problem("unknown-node", `--allow: the graph has no node "${unknown}"${hint}`, { kind: "usage" });
  }
  const reasons = endpoints.flatMap((endpoint) => {
    const reason = whyLeftOut(endpoint, layout);
    return reason ? [[endpoint, reason] as const] : [];
  });
  const leftOut = new Map(reasons.filter(([{ name }]) => !allow.includes(name)));
  const allowed = new Set(reasons.map(([endpoint]) => endpoint).filter((endpoint) => !leftOut.has(endpoint)));
  const routes = new Set(endpoints.map(({ operation }) => operation.route));
  const generated = draftFromOpenApi(await descriptions.spec(file), { project: true, routes });
  const permitted = endpoints.filter((endpoint) => !leftOut.has(endpoint));
  return { workspace, layout, generated, planFolders: manifest.plans, permitted, allowed, leftOut };
}
