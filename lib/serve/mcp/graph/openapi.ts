/** Tools that read the project's OpenAPI files. */
import {
  checkRequestBody,
  describeViolation,
  discriminatorOf,
  exampleOf,
  factsOf,
} from "../../../contract/openapi/mod.ts";
import { type Operation, preferredMedia, type Spec, type SpecNode, subtypesOf } from "../../../contract/openapi/mod.ts";
import { verdictOf } from "../../../contract/openapi/exchange.ts";
import { outline, typeLabel } from "../../../contract/openapi/outline.ts";
import { withinLimit } from "../../../core/deadline.ts";
import { messageOf, problem } from "../../../core/diagnostic.ts";
import { parseJson } from "../../../core/json.ts";
import { integerFrom, oneOf, optional, required, string } from "../../../core/shape/mod.ts";
import { suggestion } from "../../../core/suggest.ts";
import { counted } from "../../../core/text.ts";
import { compileRe2 } from "../../../query/re2.ts";
import { Descriptions, type NamedFile } from "../../../suites/graph/check/mod.ts";
import { inlineText, list, page, sortedNodes, table, titled } from "../../../suites/graph/describe/mod.ts";
import type { Project } from "../../../suites/graph/project/mod.ts";
import { type Context, fenced, jsonBlock, tool } from "./context.ts";

const OPERATION = required(string, "The name of a node, or an operationId.");
const SCHEMA = required(string, "The name of a schema.");

/** Those that the graph names, then the manifest's. */
export function specFiles(project: Project): NamedFile[] {
  const own = new Descriptions(project).files.specs;
  const more = (project.manifest?.oas ?? []).filter((path) => !own.some((file) => file.path === path));
  return [...own, ...more.map((path) => ({ path }))];
}

function specsOf({ project, descriptions }: Context): Promise<Spec[]> {
  return Promise.all(specFiles(project).map((file) => descriptions.spec(file)));
}

export async function operationOf(context: Context, name: string): Promise<Operation | undefined> {
  const node = context.graph.nodes[name];
  if (node && !node.oas?.operationId) return undefined;
  return (node && await context.descriptions.operation(node)) ??
    (await specsOf(context)).flatMap((spec) => spec.operation(node?.oas?.operationId ?? name) ?? [])[0];
}

async function requireOperation(context: Context, name: string): Promise<Operation> {
  const operation = await operationOf(context, name);
  if (operation) return operation;
  throw problem("unknown-operation", `node "${context.node(name).name}" is not linked to an OpenAPI operation`);
}

async function schemasOf(context: Context): Promise<Map<string, SpecNode>> {
  return new Map((await specsOf(context)).toReversed().flatMap((spec) => [...spec.schemas]));
}

async function requireSchema(context: Context, name: string): Promise<SpecNode> {
  const schemas = await schemasOf(context);
  const schema = schemas.get(name);
  if (schema) return schema;
  throw problem("unknown-schema", `schema "${name}" not found${suggestion(name, schemas.keys(), "schemas")}`);
}

export function operationBlocks(operation: Operation, level: string): string[] {
  const { route, description, summary, parameters, body, responses, security, success } = operation;
  const sent = preferredMedia(body?.content ?? []);
  const got = preferredMedia(success?.content ?? []);
  const drawn = (media: typeof sent): string[] =>
    media?.schema.exists ? [fenced(outline(media.schema, 3).join("\n"))] : [];
  const lines = parameters.flatMap(({ name, in: place, schema, required, description }) =>
    outline(schema, 0, `${name} (${place}): `, required).map((line) =>
      description && !line.includes("  # ") ? `${line}  # ${description}` : line
    )
  );
  const rows = responses.map(({ status, description, content }) => {
    const schema = preferredMedia(content)?.schema;
    return [status, schema?.exists ? typeLabel(schema) : "", description];
  });
  return [
    `${level} ${inlineText(route)}${operation.deprecated ? " (deprecated)" : ""}`,
    inlineText(description ?? summary ?? ""),
    security.flat().length > 0
      ? `**Security:** ${inlineText(security.map((all) => all.join(" and ")).join(", or "))}`
      : "",
    ...titled("**Parameters**", lines.length > 0 ? [fenced(lines.join("\n"))] : []),
    ...titled(`**Request body** (${sent?.type}${body?.required ? ", required" : ""})`, drawn(sent)),
    ...titled("**Responses**", table(["Status", "Body", "Description"], rows)),
    ...titled(`**Body of ${success?.status}**`, drawn(got)),
  ];
}

export const OPENAPI_TOOLS = {
  list_oas_operations: tool({
    description: "List the operations of the OpenAPI file, those that the graph lacks included.",
    parameters: {
      tag: optional(string, "Only those with this tag."),
      keyword: optional(string, "Only those with this text in their id, path or description."),
      method: optional(string, "Only those with this HTTP method."),
    },
    async call({ tag, keyword = "", method }, context) {
      const nodes = sortedNodes(context.graph);
      const rows = (await specsOf(context)).flatMap((spec) => spec.operations)
        .filter((one) => (!tag || one.tags.some((own) => own.toLowerCase() === tag.toLowerCase())))
        .filter((one) => !method || one.method === method.toUpperCase())
        .filter((one) =>
          [one.id, one.path, one.summary, one.description].join(" ").toLowerCase().includes(keyword.toLowerCase())
        )
        .map(({ id, route, summary }) => {
          const linked = nodes.filter(({ oas }) => oas?.operationId === (id ?? route));
          return [id, route, linked.map(({ name }) => name).join(", "), summary];
        });
      return page([
        `# ${counted(rows.length, "operation")}`,
        ...table(["Operation", "Route", "Nodes", "Summary"], rows),
      ]);
    },
  }),
  get_oas_operation: tool({
    description: "Show an OpenAPI operation: parameters, request body and responses.",
    parameters: { node: OPERATION },
    call: async ({ node }, context) => page(operationBlocks(await requireOperation(context, node), "#")),
  }),
  get_oas_schema: tool({
    description: "Show a named schema with its references resolved.",
    parameters: { schema: SCHEMA, depth: optional(integerFrom(0), "Levels to show, at most 5. Default: 2.") },
    call: async ({ schema, depth = 2 }, context) =>
      fenced(outline(await requireSchema(context, schema), Math.min(depth || 2, 5), `${schema}: `).join("\n")),
  }),
  search_oas_schemas: tool({
    description: "Find schemas by name.",
    parameters: { pattern: required(string, "A regular expression. Case does not matter.") },
    async call({ pattern }, context) {
      const regex = compileRe2(`(?i)${pattern}`);
      const schemas = [...await schemasOf(context)];
      const found = withinLimit("REGEX_MS", "the pattern", () => schemas.filter(([name]) => regex.test(name)));
      const rows = found.map(([name, schema]) => [name, factsOf(schema).type, factsOf(schema).description]);
      return page([`# ${counted(rows.length, "schema")}`, ...table(["Schema", "Type", "Description"], rows)]);
    },
  }),
  list_oas_subtypes: tool({
    description: "List the schemas that extend one or can stand for it, with the discriminator's value for each.",
    parameters: { schema: SCHEMA },
    async call({ schema: name }, context) {
      const schema = (await requireSchema(context, name)).follow();
      const choice = discriminatorOf(schema);
      const tags = (one: SpecNode): string =>
        [...choice?.choices ?? []].filter(([, other]) => other.follow().value === one.follow().value).map(([tag]) =>
          tag
        ).join(", ");
      const rows = [...subtypesOf(schema), ...factsOf(schema).variants.map((one) => [typeLabel(one), one] as const)]
        .map(([label, one]) => [label, tags(one), factsOf(one).description]);
      const heading = ["Schema", inlineText(choice?.property ?? "Discriminator"), "Description"];
      return page([`# ${inlineText(name)} has ${counted(rows.length, "subtype")}`, ...table(heading, rows)]);
    },
  }),
  validate_oas_request: tool({
    description: "Check a request body against an operation's schema. Nothing is sent.",
    parameters: { node: OPERATION, payload: required(string, "The body, as JSON text.") },
    async call({ node, payload }, context) {
      const operation = await requireOperation(context, node);
      try {
        parseJson(payload);
      } catch (thrown) {
        throw problem("bad-argument", `payload is not JSON: ${messageOf(thrown)}`);
      }
      const found = await checkRequestBody(operation.body, { contentType: "application/json", text: payload });
      if (!found) throw problem("no-body", `${operation.route} takes no request body`);
      const check = verdictOf(found);
      if (check.skipped) throw problem("not-checked", `the payload could not be checked: ${check.skipReason}`);
      const errors = check.errors.map((violation) => inlineText(describeViolation(violation)));
      return page([
        `The payload is ${check.valid ? "valid" : "not valid"} for ${inlineText(operation.route)}.`,
        ...list(errors),
      ]);
    },
  }),
  build_oas_example: tool({
    description: "Build a request body that fits an operation's schema.",
    parameters: {
      node: OPERATION,
      scenario: optional(oneOf(["minimal", "typical", "full"]), "Which properties to fill. Default: typical."),
    },
    async call({ node, scenario = "typical" }, context) {
      const { route, body, parameters } = await requireOperation(context, node);
      const media = preferredMedia(body?.content ?? []);
      const rows = parameters.filter(({ required }) => required || scenario === "full")
        .map((
          { name, in: place, schema, example },
        ) => [name, place, JSON.stringify(example ?? exampleOf(schema, scenario, name))]);
      return page([
        `# ${inlineText(route)}`,
        ...table(["Parameter", "In", "Example"], rows),
        media?.schema.exists ? jsonBlock(exampleOf(media.schema, scenario)) : "It takes no request body.",
      ]);
    },
  }),
};
