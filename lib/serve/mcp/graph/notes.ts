/** Tools that join the graph, the OpenAPI file and a project's own notes into documentation. */
import { inlineText, list, nodeNotes, page, sortedNodes, titled } from "../../../suites/graph/describe/mod.ts";
import { counted } from "../../../core/text.ts";
import { confined } from "../../confine.ts";
import { type Context, fenced, NODE, tool } from "./context.ts";
import { chainPage, chainTo, nodePage } from "./nodes.ts";
import { operationBlocks, operationOf } from "./openapi.ts";

function notesOn({ project: { manifest, folder } }: Context, node: string): string | undefined {
  return manifest?.docs && confined([manifest.docs, folder], () => nodeNotes(manifest.docs, node));
}

export async function documentationPage(context: Context, name: string): Promise<string> {
  const about = nodePage(context, name).trim();
  const operation = await operationOf(context, name);
  const notes = notesOn(context, name);
  return page([
    about,
    ...operation ? operationBlocks(operation, "##") : [],
    ...titled("## Notes", notes ? [notes] : []),
  ]);
}

export async function guidePage(context: Context, goal: string): Promise<string> {
  const chain = chainTo(context.graph, context.node(goal));
  return [chainPage(context, goal), ...await Promise.all(chain.map(({ name }) => documentationPage(context, name)))]
    .join("\n");
}

export function stubOf(context: Context, name: string): string {
  const { description, inputs, outputs } = context.node(name);
  const fields = (all: { name: string; type: string; description?: string }[]): string[] =>
    list(all.map((field) => inlineText(`${field.name} (${field.type}): ${field.description ?? "TODO"}`)));
  return page([
    inlineText(description ?? "TODO: what it does, and when to call it."),
    ...titled("## Inputs", fields(inputs)),
    ...titled("## Outputs", fields(outputs)),
    "## Errors",
    "TODO: each refusal, its status and its cause.",
    "## Pitfalls",
    "TODO: what a caller would not guess.",
  ]);
}

export const NOTE_TOOLS = {
  get_node_documentation: tool({
    description: "All that is known of an operation: the graph's facts, its OpenAPI operation and the project's notes.",
    parameters: { node: NODE },
    call: ({ node }, context) => documentationPage(context, node),
  }),
  get_workflow_documentation: tool({
    description: "The operations that lead to a goal, in order, each with its full documentation.",
    parameters: { goal: NODE },
    call: ({ goal }, context) => guidePage(context, goal),
  }),
  generate_doc_stub: tool({
    description: "A Markdown outline for an operation's notes. It writes nothing.",
    parameters: { node: NODE },
    call: ({ node }, context) =>
      page([
        `Fill this in, and save it as ${inlineText(node)}.md in the manifest's docs folder.`,
        fenced(stubOf(context, node), "markdown"),
      ]),
  }),
  list_undocumented_nodes: tool({
    description: "List the operations that have no notes in the manifest's docs folder.",
    parameters: {},
    call(_, context) {
      const nodes = sortedNodes(context.graph);
      const bare = nodes.filter(({ name }) => !notesOn(context, name)).map(({ name }) => inlineText(name));
      const why = context.manifest.docs ? "" : "The manifest has no docs key, so there is no folder of notes.";
      return page([`# ${bare.length} of ${counted(nodes.length, "node")} without notes`, why, ...list(bare)]);
    },
  }),
};
