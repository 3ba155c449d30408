/** Checks a node and its template against their OpenAPI operation. A mismatch is a warning: specs are often wrong too. */
import {
  factsOf,
  type Operation,
  preferredMedia,
  propertyIn,
  propertyNames,
  type SpecNode,
} from "../../../contract/openapi/mod.ts";
import type { Span } from "../../../core/diagnostic.ts";
import { spanOf } from "../../../core/shape/mod.ts";
import { suggestion } from "../../../core/suggest.ts";
import { percentDecode } from "../../../core/text.ts";
import type { Template } from "../format/template.ts";
import type { GraphNode } from "../project/graph.ts";
import type { ProblemList } from "../format/problems.ts";
import { EACH, faultAlong, keysOf } from "./extraction.ts";
import { type Sent, sentBy } from "./sent.ts";

/** Whether a schema leaves its properties to the sender: it names none, or says that there may be others. */
function isOpen(schema: SpecNode): boolean {
  const { additional } = factsOf(schema);
  return propertyNames(schema).length === 0 || (additional !== undefined && additional.value !== false);
}

/** Compared from the end, since the base URL may hold the start of either. */
function samePath(written: string, declared: string): boolean {
  const fromTheEnd = (path: string) => path.split("/").filter(Boolean).reverse();
  const ours = fromTheEnd(written);
  const theirs = fromTheEnd(declared.split(/[?#]/)[0]);
  return ours.every((segment, index) =>
    index >= theirs.length || /\{/.test(segment + theirs[index]) ||
    percentDecode(segment) === theirs[index] ||
    segment === encodeURI(theirs[index])
  );
}

function checkRoute(
  { name }: GraphNode,
  { request }: Template,
  sent: Sent,
  operation: Operation,
  found: ProblemList,
): void {
  const isOtherMethod = request.method?.toUpperCase() !== operation.method;
  if (!isOtherMethod && samePath(sent.path, operation.path)) return;
  const message =
    `the template of ${name} sends ${request.method} ${sent.path}, but its operation is ${operation.route}`;
  found.warn("oas-route", message, spanOf(request, isOtherMethod ? "method" : "path"));
}

function checkInputs(node: GraphNode, sent: Sent | undefined, operation: Operation, found: ProblemList): void {
  const schemas = operation.body?.content.map(({ schema }) => schema) ?? [];
  const spread = operation.parameters.filter((one) => one.in === "querystring" || (one.explode && one.in === "query"))
    .flatMap((one) => propertyNames(one.schema));
  const bare = (key: string) => key.replace(/\[.*/, "");
  const declared = {
    query: [...operation.parameters.map(({ name }) => bare(name)), ...spread],
    body: schemas.flatMap((schema) => [...propertyNames(schema), ...factsOf(schema).required]).map(bare),
  };
  const all = [...declared.query, ...declared.body];
  const isFreeForm = schemas.some(isOpen);
  for (const input of node.inputs) {
    const uses = sent?.uses.filter((use) => use.input === input.name) ?? [];
    const stray = uses.find(({ place, key }) =>
      key !== undefined && !declared[place].includes(key) && !(place === "body" && isFreeForm)
    );
    if (stray?.key !== undefined) {
      const kind = stray.place === "body" ? "body property" : "query parameter";
      const message =
        `${node.name} sends the input "${input.name}" as "${stray.key}", which is not a ${kind} of ${operation.route}`;
      found.warn("oas-input", message + suggestion(stray.key, declared[stray.place]), spanOf(input, "name"));
    } else if (
      !sent?.inputs.has(input.name) && !all.includes(bare(input.name)) && !isFreeForm &&
      !node.outputs.some(({ fromInput }) => fromInput === input.name)
    ) {
      const message =
        `the input "${input.name}" of ${node.name} is not a parameter or body property of ${operation.route}`;
      found.warn("oas-input", message + suggestion(input.name, all), spanOf(input, "name"));
    }
  }
}

function checkRequired(node: GraphNode, sent: Sent | undefined, operation: Operation, found: ProblemList): void {
  const schema = preferredMedia(operation.body?.content ?? [])?.schema;
  const body = schema && (operation.body?.required || sent?.keys.body.size) ? factsOf(schema) : undefined;
  const isSendable = (name: string): boolean => {
    const property = body?.properties.get(name);
    return !property || !factsOf(property).readOnly;
  };
  const needed = [
    ...operation.parameters.filter((one) => one.required && one.in === "query" && factsOf(one.schema).type !== "object")
      .map(({ name }) => ["query", name] as const),
    ...sent?.isBodyOpaque ? [] : [...body?.required ?? []].filter(isSendable).map((name) => ["body", name] as const),
  ];
  for (const [place, name] of needed) {
    if (sent ? sent.keys[place].has(name.replace(/\[.*/, "")) : node.inputs.some((input) => input.name === name)) {
      continue;
    }
    const what = place === "body" ? "body property" : "query parameter";
    found.warn(
      "oas-required",
      `${operation.route} requires the ${what} "${name}", which ${node.name} does not send`,
      spanOf(node.oas, "operationId"),
    );
  }
}

/** One key further into any of some schemas. */
function move(schemas: SpecNode[], key: string): SpecNode[] | string | undefined {
  const options = schemas.flatMap((schema) => [schema, ...factsOf(schema).variants]);
  const elements = key === EACH || /^\d+$/.test(key) ? options.flatMap((one) => factsOf(one).items ?? []) : [];
  const next = [...elements, ...schemas.flatMap((schema) => propertyIn(schema, key))];
  if (next.length > 0) return next;
  const types = options.map((one) => factsOf(one).type);
  if (types.every((type) => type === "array") && key !== EACH && !/^\d+$/.test(key)) {
    return `it is a list there, so "${key}" needs an index or # before it`;
  }
  if (schemas.some(isOpen) && !types.every((type) => /^(string|integer|number|boolean)$/.test(type ?? ""))) {
    return undefined;
  }
  return `there is no property "${key}"${suggestion(key, schemas.flatMap((schema) => propertyNames(schema)))}`;
}

function checkOutputs(node: GraphNode, template: Template | undefined, operation: Operation, found: ProblemList): void {
  const successes = operation.responses.filter(({ status }) => status.startsWith("2"));
  const schemas = successes.flatMap(({ content }) => preferredMedia(content)?.schema ?? []).filter(({ exists }) =>
    exists
  );
  const check = (name: string, keys: string[], span: Span | undefined) => {
    const fault = schemas.length > 0 && faultAlong(schemas, keys, move);
    if (fault) {
      found.warn(
        "oas-output",
        `the output "${name}" of ${node.name} is not in the response of ${operation.route}: ${fault}`,
        span,
      );
    }
    return !fault;
  };
  for (const output of template ? [] : node.outputs) {
    if (!output.fromInput && !schemas.some((schema) => factsOf(schema).type === "array")) {
      check(output.name, [output.name], spanOf(output, "name"));
    }
  }
  for (const [name, rule] of Object.entries(template?.response?.extract ?? {})) {
    const { keys, complete } = keysOf(rule.path ?? "");
    if (!check(name, keys, spanOf(rule, "path")) || !complete) continue;
    const element = keys.includes(EACH) ? keys : [...keys, EACH];
    for (const [field, path] of Object.entries(rule.fields ?? {})) {
      check(`${name}.${field}`, [...element, ...keysOf(path).keys], spanOf(rule.fields, field));
    }
  }
}

/** Without a template, inputs and outputs are compared by name alone. */
export function checkAgainstOperation(
  node: GraphNode,
  template: Template | undefined,
  operation: Operation,
  found: ProblemList,
): void {
  const sent = template && sentBy(template);
  if (sent) checkRoute(node, template, sent, operation, found);
  checkInputs(node, sent, operation, found);
  checkRequired(node, sent, operation, found);
  checkOutputs(node, template, operation, found);
}
