/** Tools that explain the domain file: concepts, types, pools, and what they say of one field. */
import { problem } from "../../../core/diagnostic.ts";
import { required, string } from "../../../core/shape/mod.ts";
import { suggestion } from "../../../core/suggest.ts";
import { shorten } from "../../../core/text.ts";
import { toYaml } from "../../../core/yaml/write.ts";
import {
  dataLinks,
  examplesOf,
  inlineText,
  list,
  page,
  sortedNodes,
  table,
  titled,
} from "../../../suites/graph/describe/mod.ts";
import { type Domain, inputOf, namesOf, outputOf, poolValues } from "../../../suites/graph/project/mod.ts";
import { type Context, fenced, NODE, tool } from "./context.ts";

function listing(title: string, heading: string[], rows: (string | undefined)[][]): string {
  return page([`# ${title}`, ...rows.length > 0 ? table(heading, rows) : ["The project defines none."]]);
}

function conceptsPage(domain: Domain = {}): string {
  const rows = Object.entries(domain.concepts ?? {}).map((
    [name, one],
  ) => [name, one.description, one.applies_to.join(", "), one.constraint]);
  return listing("Concepts", ["Concept", "Description", "Applies to", "Rule"], rows);
}

function typesPage(domain: Domain = {}): string {
  const rows = Object.entries(domain.types ?? {}).map((
    [name, one],
  ) => [name, one.description, one.format, one.validation, one.pool]);
  return listing("Types", ["Type", "Description", "Format", "Pattern", "Pool"], rows);
}

function poolsPage(domain: Domain = {}): string {
  const rows = Object.entries(domain.valuePools ?? {}).map(([name, { description, type, groups = {} }]) => {
    const values = poolValues(domain, name) as string[];
    return [name, type, description, Object.keys(groups).join(", "), shorten(values.join(", "), 400)];
  });
  return listing("Value pools", ["Pool", "Type", "Description", "Groups", "Values"], rows);
}

export function domainPage({ project: { domain } }: Context): string {
  return [conceptsPage, typesPage, poolsPage].map((write) => write(domain)).join("\n");
}

function conceptPage({ project: { domain = {}, graph } }: Context, name: string): string {
  const kinds = { Concept: domain.concepts, Type: domain.types, "Value pool": domain.valuePools };
  const found = Object.entries(kinds).flatMap(([kind, entries]) =>
    entries?.[name] ? [{ kind, entry: entries[name] }] : []
  );
  if (found.length === 0) {
    const hint = suggestion(name, Object.values(kinds).flatMap((entries) => Object.keys(entries ?? {})), "known");
    throw problem("unknown-concept", `concept "${name}" not found${hint}`);
  }
  const about = domain.concepts?.[name]?.applies_to ?? [];
  const fields = sortedNodes(graph).flatMap((node) =>
    [...node.inputs, ...node.outputs].filter((field) => field.type === name || about.includes(field.name))
      .map((field) => inlineText(`${node.name}.${field.name}`))
  );
  return page([
    ...found.flatMap(({ kind, entry }) => [`# ${kind} ${inlineText(name)}`, fenced(toYaml(entry), "yaml")]),
    ...titled("## Fields", list([...new Set(fields)])),
  ]);
}

function fieldPage(context: Context, nodeName: string, name: string): string {
  const { graph, domain } = context.project;
  const node = context.node(nodeName);
  const input = inputOf(node, name);
  const output = outputOf(node, name);
  const field = input ?? output;
  if (!field) {
    const hint = suggestion(name, namesOf([...node.inputs, ...node.outputs]), "fields");
    throw problem("unknown-field", `node "${nodeName}" has no input or output "${name}"${hint}`);
  }
  const { type } = field;
  const block = (heading: string, value: object | undefined): string[] =>
    value ? [heading, fenced(toYaml(value), "yaml")] : [];
  const concepts = Object.entries(domain?.concepts ?? {})
    .filter(([, { applies_to }]) => applies_to.some((one) => [name, type, `${nodeName}.${name}`].includes(one)));
  const readers = dataLinks(graph).filter(({ from, label }) => from === nodeName && label.startsWith(`${name} →`));
  const examples = input && examplesOf(input, domain);
  return page([
    `# ${inlineText(`${nodeName}.${name}`)}`,
    ...block("## Input", input),
    examples ? `Examples: ${inlineText(examples)}` : "",
    ...block("## Output", output),
    ...titled("## Used by", list(readers.map(({ to, label }) => inlineText(`${to}: ${label}`)))),
    ...block(`## Type ${inlineText(type)}`, domain?.types?.[type]),
    ...concepts.flatMap(([concept, content]) => block(`## Concept ${inlineText(concept)}`, content)),
  ]);
}

export const DOMAIN_TOOLS = {
  list_concepts: tool({
    description: "List the ideas and business rules of the API's domain.",
    parameters: {},
    call: (_, { project }) => conceptsPage(project.domain),
  }),
  list_types: tool({
    description: "List the domain's own value types, with their formats.",
    parameters: {},
    call: (_, { project }) => typesPage(project.domain),
  }),
  list_value_pools: tool({
    description: "List the named sets of valid values.",
    parameters: {},
    call: (_, { project }) => poolsPage(project.domain),
  }),
  explain_concept: tool({
    description: "Explain a concept, a type or a value pool, and list the fields that it concerns.",
    parameters: { name: required(string, "Its name.") },
    call: ({ name }, context) => conceptPage(context, name),
  }),
  explain_field: tool({
    description: "Explain one input or output: its type, bounds, default, examples and the rules that concern it.",
    parameters: { node: NODE, field: required(string, "The name of an input or an output.") },
    call: ({ node, field }, context) => fieldPage(context, node, field),
  }),
};
