/** The plan that a journal is shown for a run whose steps are decided as it goes. */
import { dictionary } from "../../../core/shape/mod.ts";
import type { Plan } from "../../../suites/graph/engine.ts";
import type { Workspace } from "../../../suites/graph/mod.ts";
import type { Layout } from "../api/layout.ts";

/** No step of it runs. It names every remover, so that the journal can vouch for any cleanup. */
export function outlineOf({ removers }: Layout, { project }: Workspace): Plan {
  const steps = removers.map(({ name, node }) => ({
    id: name,
    action: { kind: "call" } as const,
    node: { ...node, pairing: { node, written: { node: name } } },
    dependsOn: [],
    values: dictionary<never>(),
  }));
  return {
    name: "learn",
    file: project.graph.path,
    layers: [],
    steps,
    verification: [],
    cleanup: [],
    loaded: { execution: {} },
  };
}
