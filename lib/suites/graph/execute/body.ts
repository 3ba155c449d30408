/** Fills in the body of a template, in whichever way it is written. */
import { readBytes } from "../../../core/files.ts";
import { isObject, type Json, type JsonObject } from "../../../core/json.ts";
import { basename } from "../../../core/path.ts";
import { spanOf } from "../../../core/shape/mod.ts";
import { valueText } from "../../../expr/values.ts";
import { bodyPosition, bracketedForm, mediaTypeOfFile, type Part, type Payload } from "../../../request/mod.ts";
import { writerAt } from "../../../request/mod.ts";
import type { Fillable, MultipartPart } from "../format/form.ts";
import type { Template } from "../format/template.ts";
import { confineToProject, pathFrom } from "../project/files.ts";
import { type Renderer, TEMPLATE_CONVENTIONS } from "./render.ts";

/** `holder` is the request or the part whose `file` names it. */
function readNamedFile(
  holder: { file?: Fillable },
  name: string,
  projectFolder: string,
): { path: string; bytes: Uint8Array<ArrayBuffer> } {
  const span = spanOf(holder, "file");
  const path = pathFrom(span, name);
  const isWrittenOut = holder.file?.parts.every((part) => typeof part === "string");
  if (!isWrittenOut) confineToProject(path, name, projectFolder, span);
  return { path, bytes: readBytes(path, span) };
}

/** A list gives a part for each item, and an input with no value gives none. */
function partsOf(name: string, part: MultipartPart, renderer: Renderer, projectFolder: string): Part[] {
  const valueOf = (field: Fillable | undefined): Json | undefined => field && renderer.field(field.parts);
  const textOf = (field: Fillable | undefined): string | undefined => valueText(valueOf(field) ?? null) || undefined;
  const given = valueOf(part.value ?? part.file);
  const filename = textOf(part.filename);
  const contentType = textOf(part.contentType);
  if (given === undefined) return [];
  return (Array.isArray(given) ? given : [given]).map((item) => {
    if (!part.file) {
      const usualType = isObject(item) ? "application/json" : undefined;
      return { name, content: valueText(item), filename, contentType: contentType ?? usualType };
    }
    const { path, bytes } = readNamedFile(part, valueText(item), projectFolder);
    return {
      name,
      content: bytes,
      filename: filename ?? basename(path),
      contentType: contentType ?? mediaTypeOfFile(path),
    };
  });
}

/** `contentType` is the header's value, which decides how values are escaped in a `body`. */
export function templatePayload(
  { protocol, request }: Template,
  renderer: Renderer,
  contentType: string | undefined,
  projectFolder: string,
): Payload | undefined {
  if (protocol === "grpc") {
    const message = renderer.render(request.message?.parts ?? [], writerAt("json", TEMPLATE_CONVENTIONS));
    return { kind: "content", content: message.trim() || "{}" };
  }
  if (request.json !== undefined) {
    const value = renderer.json(request.json);
    return value === undefined ? undefined : { kind: "json", value };
  }
  if (request.graphql) {
    const { query, variables, operationName } = request.graphql;
    const value: JsonObject = { query };
    const filled = variables === undefined ? undefined : renderer.json(variables);
    if (filled !== undefined) value.variables = filled;
    if (operationName !== undefined) value.operationName = operationName;
    return { kind: "json", value };
  }
  if (request.file) {
    const name = renderer.render(request.file.parts);
    renderer.finish(spanOf(request, "file"));
    const { path, bytes } = readNamedFile(request, name, projectFolder);
    return { kind: "content", content: bytes, defaultType: mediaTypeOfFile(path) };
  }
  if (request.form) {
    const fields = request.form.map(({ key, parts }) => ({ key, value: renderer.field(parts) }));
    return { kind: "form", text: bracketedForm(fields, TEMPLATE_CONVENTIONS) };
  }
  if (request.multipart) {
    const parts = Object.entries(request.multipart).flatMap(([name, written]) => {
      return written.flatMap((part) => partsOf(name, part, renderer, projectFolder));
    });
    return { kind: "multipart", parts };
  }
  if (!request.body) return undefined;
  const position = bodyPosition(contentType, request.body.text);
  const text = renderer.render(request.body.parts, writerAt(position, TEMPLATE_CONVENTIONS));
  if (text.trim() === "") return undefined;
  return { kind: "content", content: position === "form" ? text.trim() : text };
}
