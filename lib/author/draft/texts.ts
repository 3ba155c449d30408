/** A draft as the text of its files. */
import { wordsOf } from "../../contract/resources/mod.ts";
import { join, relative } from "../../core/path.ts";
import { toYaml } from "../../core/yaml/mod.ts";
import type { Layout } from "./layout.ts";
import type { NodeDraft, ProjectDraft } from "./model.ts";

function graphEntry({ name, description, tags, oas, proto, requires, satisfies, cleanup, inputs, outputs }: NodeDraft) {
  const unlessEmpty = <T>(list: T[]) => list.length > 0 ? list : undefined;
  const declared = { inputs: unlessEmpty(inputs), outputs: unlessEmpty(outputs) };
  return { description, adapter: name, tags, oas, proto, requires, satisfies, cleanup, ...declared };
}

/** `folder` is where the graph will be, since it names the contract by a relative path. */
export function graphText({ title, nodes, contract }: ProjectDraft, folder: string): string {
  return toYaml({
    version: "1.0.0",
    title,
    ...contract && { [contract.key]: relative(folder, contract.path) },
    nodes: Object.fromEntries(nodes.map((node) => [node.name, graphEntry(node)])),
  });
}

function templateText({ name, proto, request, extract, transform }: NodeDraft): string {
  const response = {
    extract: extract.size > 0 ? Object.fromEntries(extract) : undefined,
    transform: transform && [...transform, "return outputs", ""].join("\n"),
  };
  const readsResponse = response.extract ?? response.transform;
  return toYaml({ adapter: name, protocol: proto && "grpc", request, response: readsResponse && response });
}

function manifestText({ title, environment }: ProjectDraft): string {
  return toYaml({
    name: wordsOf(title ?? "").join("-") || "api",
    graph: "graph.yaml",
    templates: "templates/",
    environment: "env.yaml",
    defaultEnvironment: Object.keys(environment.environments)[0],
    plans: "plans/",
    archives: "_output/runs",
  });
}

/** The content of each file to write, by its path. Node names are safe as file names, so none leaves its folder. */
export function filesOf(draft: ProjectDraft, layout: Layout): Record<string, string | Uint8Array> {
  const { folder, graph, templates, environment, project } = layout;
  const files = new Map<string, string | Uint8Array>();
  if (graph !== undefined) {
    files.set(graph, graphText(draft, folder));
    if (draft.contract?.bytes) files.set(draft.contract.path, draft.contract.bytes);
  }
  if (templates !== undefined) {
    for (const node of draft.nodes) files.set(join(templates, `${node.name}.yaml`), templateText(node));
    // The manifest names the folder, and Git keeps no empty one.
    if (draft.nodes.length === 0 && project !== undefined) files.set(join(templates, ".gitkeep"), "");
  }
  if (environment !== undefined) files.set(environment, toYaml(draft.environment));
  if (project !== undefined) {
    files.set(join(project, "aat-project.yaml"), manifestText(draft));
    for (const [path, plan] of draft.plans) files.set(join(project, path), toYaml(plan));
  }
  return Object.fromEntries(files);
}
