/** Where the files of a generated project go. */
import { kindOf } from "../../core/files.ts";
import { dirname, join } from "../../core/path.ts";

/** Where each kind of file goes. One that is left out is not written. */
export interface Layout {
  /** The graph's folder. */
  folder: string;
  graph?: string;
  templates?: string;
  environment?: string;
  /** An environment file that is there already. It is the user's own, so even --force leaves it. */
  kept?: string;
  project?: string;
}

/** Fills in the places that the user did not name. The graph `-` is standard output. */
export function layoutOf({ project, graph, templates, environment }: Omit<Layout, "folder" | "kept">): Layout {
  if (graph === "-") return { folder: ".", templates, environment };
  const folder = project ?? dirname(graph ?? "graph.yaml");
  const beside = join(folder, "env.yaml");
  const isKept = project === undefined && environment === undefined && kindOf(beside) !== undefined;
  return {
    folder,
    graph: graph ?? join(folder, "graph.yaml"),
    templates: templates ?? join(project ?? "", "templates"),
    ...isKept ? { kept: beside } : { environment: environment ?? beside },
    project,
  };
}
