/** Says in OpenAPI 3's terms what Swagger 2.0 says with body parameters, `collectionFormat` and `produces`. */
import { bodyKind } from "./media.ts";
import type { SpecNode } from "./node.ts";
import type { Media, RequestBody } from "./operation.ts";

const STYLES = new Map([["ssv", "spaceDelimited"], ["pipes", "pipeDelimited"], ["tsv", "tabDelimited"]]);

export function swaggerStyle(parameter: SpecNode, usual: string): { style: string; explode: boolean } {
  const format = parameter.text("collectionFormat") ?? "csv";
  const isList = parameter.text("type") === "array";
  return { style: STYLES.get(format) ?? usual, explode: isList ? format === "multi" : usual === "form" };
}

export function swaggerBody(parameters: readonly SpecNode[], consumes: readonly string[]): RequestBody | undefined {
  const body = parameters.find((parameter) => parameter.text("in") === "body");
  if (body) {
    const types = consumes.length > 0 ? consumes : ["application/json"];
    return { required: body.flag("required"), content: types.map((type) => ({ type, schema: body.get("schema") })) };
  }
  const fields = parameters.filter((parameter) => parameter.text("in") === "formData");
  if (fields.length === 0) return undefined;
  const name = (field: SpecNode) => field.text("name") ?? "";
  const required = fields.filter((field) => field.flag("required")).map(name);
  const properties = Object.fromEntries(fields.map((field) => [name(field), field.value ?? {}]));
  const schema = fields[0].holding({ type: "object", properties, required });
  const declared = consumes.filter((type) => bodyKind(type) === "form" || bodyKind(type) === "multipart");
  const hasFile = fields.some((field) => field.text("type") === "file");
  const usual = hasFile ? "multipart/form-data" : "application/x-www-form-urlencoded";
  const types = declared.length > 0 ? declared : [usual];
  return { required: required.length > 0, content: types.map((type) => ({ type, schema })) };
}

export function swaggerContent(response: SpecNode, produces: readonly string[]): Media[] {
  const schema = response.get("schema");
  if (!schema.exists) return [];
  const types = produces.length > 0 ? produces : ["*/*"];
  return types.map((type) => ({ type, schema, example: response.get("examples").raw(type) }));
}
