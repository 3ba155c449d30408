/** Where the files of a generated project go. */
import { problem } from "../../core/diagnostic.ts";
import { isLink, kindOf } from "../../core/files.ts";
import { dirname, displayPath, isInside, join, resolve } from "../../core/path.ts";
import { toYaml } from "../../core/yaml/mod.ts";
import type { Scaffold } from "./model.ts";
import { manifestText, planTexts, templateTexts } from "./texts.ts";

/** A scaffold, and the description that it was made from. */
export interface Origin {
  scaffold: Scaffold;
  key: "oas" | "proto";
  /** The file that the graph will name. */
  path: string;
  /** Its content, when it came from a server and has yet to be written. */
  bytes?: Uint8Array;
}

/** Where each kind of file goes. One that is left out is not written. */
export interface Layout {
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

/** The content of each file to write, by its path. */
export function filesOf(
  { scaffold, path, bytes }: Origin,
  graph: string,
  layout: Layout,
): Map<string, string | Uint8Array> {
  const files = new Map<string, string | Uint8Array>();
  const addUnder = (folder: string, all: [string, string][]) =>
    all.forEach(([name, text]) => files.set(join(folder, name), text));
  if (layout.graph !== undefined) files.set(layout.graph, graph);
  if (layout.graph !== undefined && bytes) files.set(path, bytes);
  if (layout.templates !== undefined) addUnder(layout.templates, templateTexts(scaffold));
  if (layout.environment !== undefined) files.set(layout.environment, toYaml(scaffold.environment));
  if (layout.project !== undefined) {
    addUnder(layout.project, [["aat-project.yaml", manifestText(scaffold)]]);
    addUnder(join(layout.project, "plans"), planTexts(scaffold));
  }
  return files;
}

/** A link that is already in the way would carry a write to somewhere that the user did not name. */
export function refuseEscapes(folder: string, paths: readonly string[]): void {
  for (const path of paths) {
    for (let at = resolve(path); at !== resolve(folder) && isInside(folder, at); at = dirname(at)) {
      if (isLink(at)) {
        throw problem(
          "file-exists",
          `${displayPath(at)} is a link, which generate does not write through; nothing was written`,
        );
      }
    }
  }
}
