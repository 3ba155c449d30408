/** Fills in a template's `body`, `message`, `form` or `multipart`. */
import { problem } from "../../../core/diagnostic.ts";
import { readBytes } from "../../../core/files.ts";
import { isObject, type Json } from "../../../core/json.ts";
import { basename, dirname, isInside, resolve } from "../../../core/path.ts";
import { spanOf } from "../../../core/shape/mod.ts";
import {
  bodyPosition,
  bracketedForm,
  mediaTypeOfFile,
  type Part,
  type Payload,
  writerAt,
} from "../../../request/mod.ts";
import type { Fillable, MultipartPart } from "../format/form.ts";
import type { Template } from "../format/template.ts";
import { usesIn } from "../language/pattern.ts";
import { type Renderer, TEMPLATE_CONVENTIONS } from "../language/render.ts";
import { valueText } from "../language/values.ts";

function readPartFile(part: MultipartPart, name: string, projectFolder: string): { path: string; bytes: Uint8Array } {
  const span = spanOf(part, "file");
  const path = resolve(span ? dirname(span.source.path) : projectFolder, name);
  // An input may come from a response, and an API must not be able to ask for any file on this machine.
  if (part.file && usesIn(part.file.pattern).length > 0 && !isInside(projectFolder, path)) {
    const message = `the file "${name}" is named by an input, so it must be inside the project`;
    throw problem("outside-project", message, { span });
  }
  return { path, bytes: readBytes(path, span) };
}

/** A list gives a part for each item, and an input with no value gives none. */
function partsOf(name: string, part: MultipartPart, renderer: Renderer, projectFolder: string): Part[] {
  const valueOf = (field: Fillable | undefined): Json | undefined => field && renderer.field(field.pattern);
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
    const { path, bytes } = readPartFile(part, valueText(item), projectFolder);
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
    const message = renderer.render(request.message?.pattern ?? [], writerAt("json", TEMPLATE_CONVENTIONS));
    return { kind: "content", content: message.trim() || "{}" };
  }
  if (request.form) {
    const fields = request.form.map(({ key, pattern }) => ({ key, value: renderer.field(pattern) }));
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
  const text = renderer.render(request.body.pattern, writerAt(position, TEMPLATE_CONVENTIONS));
  if (text.trim() === "") return undefined;
  return { kind: "content", content: position === "form" ? text.trim() : text };
}
