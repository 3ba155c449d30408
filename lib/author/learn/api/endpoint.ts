/** A node of the project with its operation, and the place that each of its inputs has in a request. */
import { factsOf, type Operation, pathNames, preferredMedia, type SpecNode } from "../../../contract/openapi/mod.ts";
import { acceptedBy, isQuery, isReading } from "../../../contract/resources/mod.ts";
import { isObject, type Json } from "../../../core/json.ts";
import type { BoundNode, Input } from "../../../suites/graph/project/mod.ts";
import { freeName } from "../../draft/model.ts";

export interface Field {
  input: string;
  /** For a part of an input's value: the way to it. */
  keys: (string | number)[];
  in: "path" | "body" | "query" | "header";
  /** As the API spells it. Empty for a body that is sent whole. */
  name: string;
  schema: SpecNode;
  required: boolean;
  description: string;
  example?: Json;
}

/** The key whose text uses the input. */
function keyUsing(input: string, texts: [string, unknown][]): string | undefined {
  const uses = (text: unknown) =>
    typeof text === "string" && [`{{${input}}}`, `{{${input}.`].some((use) => text.includes(use));
  return texts.find(([, text]) => uses(text))?.[0];
}

function fieldFor(input: Input, { template: { request } }: BoundNode, operation: Operation): Field {
  const { json, form = [], multipart = {}, body, query = {}, headers = {}, path } = request;
  const inPath = [...(path?.text ?? "").split("?")[0].matchAll(/\{\{([\w-]+)\}\}/g)].map(([, name]) => name);
  const pathName = pathNames(operation.path)[inPath.indexOf(input.name)];
  const bodyName = keyUsing(input.name, [
    ...isObject(json) ? Object.entries(json) : [],
    ...form.map(({ key, text }): [string, string] => [key, text]),
    ...Object.entries(multipart).map(([key, [part]]): [string, unknown] => [key, part?.value?.text]),
    ["", isObject(json) ? undefined : json],
    ["", body?.text.trim().startsWith("{{") ? body.text : undefined],
  ]);
  const otherName = keyUsing(input.name, [
    ...Object.entries(query),
    ...Object.entries(headers).map(([key, { text }]): [string, string] => [key, text]),
  ]);
  const name = pathName ?? bodyName ?? otherName ?? input.name;
  const parameter = operation.parameters.find((one) =>
    one.name === name && (one.in === "path") === (pathName !== undefined)
  );
  const place = pathName !== undefined
    ? "path"
    : bodyName !== undefined
    ? "body"
    : parameter?.in === "header"
    ? "header"
    : "query";
  const media = preferredMedia(operation.body?.content ?? []);
  const property = name === "" ? media?.schema : acceptedBy(operation).properties.get(name);
  const declared = place === "body" ? property : parameter?.schema ?? property;
  const schema = declared?.exists ? declared : operation.node.holding({});
  return {
    input: input.name,
    keys: [],
    in: place,
    name,
    schema,
    required: !input.optional,
    description: (place === "body" ? undefined : parameter?.description) ?? factsOf(schema).description ?? "",
    example: name === "" ? media?.example : place === "body" ? undefined : parameter?.example,
  };
}

/** A property or an item of a field's value. The description need not declare it. */
export function partOf(field: Field, key: string | number): Field {
  const facts = factsOf(field.schema);
  const shapes = [facts, ...facts.variants.map((variant) => factsOf(variant))];
  const declared = shapes.map(({ items, properties }) => typeof key === "number" ? items : properties.get(key));
  const schema = declared.find(Boolean) ?? field.schema.holding({});
  const keys = [...field.keys, key];
  if (typeof key === "number") return { ...field, keys, schema, example: undefined };
  const description = factsOf(schema).description ?? "";
  return { ...field, keys, name: key, schema, required: facts.required.has(key), description, example: undefined };
}

export class Endpoint {
  readonly fields: Field[];
  /** The body properties that the server has asked for, and the description lacks. */
  readonly undeclared: Field[] = [];

  constructor(public node: BoundNode, readonly operation: Operation) {
    this.fields = node.inputs.map((input) => fieldFor(input, node, operation));
  }

  get name(): string {
    return this.node.name;
  }

  get method(): string {
    return this.operation.method;
  }

  get path(): string {
    return this.operation.path;
  }

  /** In the order of the path. */
  get pathFields(): Field[] {
    return pathNames(this.path).flatMap((name) =>
      this.fields.find((one) => one.in === "path" && one.name === name) ?? []
    );
  }

  /** The start of the path, up to one of its parameters: `/pets/` for the `{id}` of `/pets/{id}/toys`. */
  pathBefore({ name }: Field): string {
    return this.path.slice(0, this.path.indexOf(`{${name}}`));
  }

  /** It changes nothing. */
  get onlyAsks(): boolean {
    return isReading(this.operation) || isQuery(this.operation);
  }

  /** Adds a property to the JSON body, for now only in memory. Gives nothing if the request has another kind of body. */
  declare(name: string): Field | undefined {
    const { template, inputs } = this.node;
    const { json = {}, body, form, multipart, file, graphql } = template.request;
    if (!isObject(json) || (body ?? form ?? multipart ?? file ?? graphql) || isReading(this.operation)) {
      return undefined;
    }
    const input = freeName(inputs, name, "field");
    this.node = {
      ...this.node,
      inputs: [...inputs, { name: input, type: "any", optional: true }],
      template: { ...template, request: { ...template.request, json: { ...json, [name]: `{{${input}}}` } } },
    };
    const schema = this.operation.node.holding({});
    const field: Field = { input, keys: [], in: "body", name, schema, required: false, description: "" };
    this.fields.push(field);
    this.undeclared.push(field);
    return field;
  }
}
