/** What a client can read under `aat://`. */
import { problem } from "../../../core/diagnostic.ts";
import { kindOf, readSource } from "../../../core/files.ts";
import { join } from "../../../core/path.ts";
import { inlineText, page, primer, singlePage, sortedNodes, titled } from "../../../suites/graph/describe/mod.ts";
import { listPlans, namesOf } from "../../../suites/graph/project/mod.ts";
import { inside } from "../../confine.ts";
import type { Resource } from "../offer.ts";
import type { Context } from "./context.ts";
import { domainPage } from "./domain.ts";
import { adaptersPage, nodeTable, templatePage } from "./nodes.ts";
import { documentationPage } from "./notes.ts";
import { workflowPage, workflowsPage } from "./workflows.ts";

export function overviewPage(context: Context): string {
  const { graph } = context;
  return page([
    `# ${inlineText(graph.title ?? context.manifest.name ?? "API")}`,
    inlineText(graph.description ?? ""),
    ...titled("## Operations", nodeTable(context, sortedNodes(graph))),
    `#${workflowsPage(context).trim()}`,
  ]);
}

function metadata(
  { manifest: { name, description, tags, plans = [] }, project: { graph, templates } }: Context,
): string {
  const nodes = Object.keys(graph.nodes).length;
  const workflows = graph.workflows.length;
  const counts = { nodes, workflows, templates: templates.size, plans: listPlans(plans).length };
  return JSON.stringify({ name, description, tags, graphVersion: graph.version, ...counts }, null, 2);
}

function readme({ manifest: { folder } }: Context): string {
  const path = ["README.md", "readme.md", "Readme.md"].map((name) => join(folder, name)).find((one) => kindOf(one));
  if (!path) throw problem("file-not-found", "the project has no README.md");
  return readSource(inside([folder], path)).text;
}

function whole(name: string, description: string, read: (context: Context) => string): Resource<Context> {
  return { name, description, read: (_, context) => read(context) };
}

const overview = whole("Overview", "Every operation and workflow, a line each.", overviewPage);

const node: Resource<Context> = {
  name: "Operation",
  description: "All that is known of one operation.",
  read: (name, context) => documentationPage(context, name),
  values: ({ graph }) => Object.keys(graph.nodes),
};

const workflow: Resource<Context> = {
  name: "Workflow",
  description: "One workflow's steps and data.",
  read: (name, context) => workflowPage(context, name),
  values: ({ graph }) => namesOf(graph.workflows),
};

const SHARED: Record<string, Resource<Context>> = {
  "aat://domain": whole("Domain", "Concepts, types and value pools.", domainPage),
  "aat://metadata": { ...whole("Metadata", "The project's name and size.", metadata), mimeType: "application/json" },
  "aat://readme": whole("README", "The project's README.md.", readme),
  "aat://template/{adapter}": {
    name: "Template",
    description: "How one request is written.",
    read: (name, context) => templatePage(context, name),
    values: ({ project }) => [...project.templates.keys()],
  },
};

const TESTING = {
  ...SHARED,
  "aat://primer": whole("Primer", "How to write and run plans.", primer),
  "aat://node/{name}": node,
  "aat://workflow/{name}": workflow,
};

export const RESOURCES = {
  api: { ...SHARED, "aat://api/overview": overview, "aat://operation/{name}": node, "aat://flow/{name}": workflow },
  test: { ...TESTING, "aat://graph/overview": overview },
  all: {
    ...TESTING,
    "aat://graph": whole(
      "Graph",
      "The whole graph.",
      ({ project: { graph, domain } }) => singlePage(graph, { domain }),
    ),
    "aat://templates": whole("Templates", "Every template, a line each.", adaptersPage),
  },
};
