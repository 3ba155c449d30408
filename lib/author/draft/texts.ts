/** A scaffold as the text of its files. */
import { wordsOf } from "../../contract/resources/mod.ts";
import { toYaml } from "../../core/yaml/mod.ts";
import type { Scaffold } from "./model.ts";

/** `path` names the description or the descriptors, relative to the graph. */
export function graphText({ title, nodes }: Scaffold, key: "oas" | "proto", path: string): string {
  const entries = nodes.map((
    { name, description, request: _request, extract: _extract, inputs, outputs, ...rest },
  ) => [name, {
    description,
    adapter: name,
    ...rest,
    ...inputs.length && { inputs },
    ...outputs.length && { outputs },
  }]);
  return toYaml({ version: "1.0.0", title, [key]: path, nodes: Object.fromEntries(entries) });
}

/** By file name. Node names are safe as file names, so none can leave its folder. */
export function templateTexts({ nodes }: Scaffold): [string, string][] {
  return nodes.map(({ name, proto, request, extract }) => {
    const response = extract.size > 0 ? { extract: Object.fromEntries(extract) } : undefined;
    return [`${name}.yaml`, toYaml({ adapter: name, protocol: proto && "grpc", request, response })];
  });
}

export function planTexts({ plans }: Scaffold): [string, string][] {
  return [...plans].map(([name, plan]) => [`${name}.yaml`, toYaml(plan)]);
}

export function manifestText({ title, environment }: Scaffold): string {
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
