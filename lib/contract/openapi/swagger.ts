/** Says in OpenAPI 3's terms what Swagger 2.0 says with body and form parameters, `consumes` and `produces`. */
import { bodyKind } from "./media.ts";
import type { SpecNode } from "./node.ts";
import { type Encoding, type Media, type RequestBody, swaggerStyleAt } from "./parts.ts";

const NO_ENCODING: ReadonlyMap<string, Encoding> = new Map();

function formBody(fields: readonly SpecNode[], consumes: readonly string[]): RequestBody {
  const nameOf = (field: SpecNode) => field.text("name") ?? "";
  const required = fields.filter((field) => field.flag("required")).map(nameOf);
  const properties = Object.fromEntries(fields.map((field) => [nameOf(field), field.value ?? {}]));
  const schema = fields[0].holding({ type: "object", properties, required });
  const isFile = (field: SpecNode) => field.text("type") === "file" || field.get("items").text("type") === "file";
  const lists = fields.filter((field) => field.text("type") === "array" && !isFile(field));
  const encoding = new Map(lists.map((field) => [nameOf(field), { styled: swaggerStyleAt(field, "form") }]));
  const declared = consumes.filter((type) => bodyKind(type) === "form" || bodyKind(type) === "multipart");
  const usual = fields.some(isFile) ? "multipart/form-data" : "application/x-www-form-urlencoded";
  const types = declared.length > 0 ? declared : [usual];
  return { required: required.length > 0, content: types.map((type) => ({ type, schema, encoding })) };
}

export function swaggerBody(parameters: readonly SpecNode[], consumes: readonly string[]): RequestBody | undefined {
  const body = parameters.find((parameter) => parameter.text("in") === "body");
  if (body) {
    const types = consumes.length > 0 ? consumes : ["application/json"];
    const content = types.map((type) => ({ type, schema: body.get("schema"), encoding: NO_ENCODING }));
    return { required: body.flag("required"), content };
  }
  const fields = parameters.filter((parameter) => parameter.text("in") === "formData");
  return fields.length > 0 ? formBody(fields, consumes) : undefined;
}

export function swaggerContent(response: SpecNode, produces: readonly string[]): Media[] {
  const schema = response.get("schema");
  if (!schema.exists) return [];
  const types = produces.length > 0 ? produces : ["*/*"];
  return types.map((type) => ({ type, schema, encoding: NO_ENCODING, example: response.get("examples").raw(type) }));
}
