/** Builds a request's body from a template's `body`, `message`, `form` or `multipart`. */
import { problem } from "../../../core/diagnostic.ts";
import { readBytes } from "../../../core/files.ts";
import { isObject, type Json } from "../../../core/json.ts";
import { basename, dirname, extname, isInside, resolve } from "../../../core/path.ts";
import { spanOf } from "../../../core/shape/mod.ts";
import { formEncode } from "../../../core/text.ts";
import { Body } from "../../../transport/body.ts";
import { multipartBody, type Part } from "../../../transport/multipart.ts";
import type { FormField, MultipartPart } from "../format/form.ts";
import type { Template } from "../format/template.ts";
import { usesIn } from "../language/pattern.ts";
import type { Renderer } from "../language/render.ts";
import { valueText } from "../language/values.ts";
import { bodyWriter, JsonWriter, UrlWriter } from "../language/writers.ts";

const FILE_TYPES: Record<string, string | undefined> = {
  ".csv": "text/csv",
  ".gif": "image/gif",
  ".html": "text/html",
  ".jpeg": "image/jpeg",
  ".jpg": "image/jpeg",
  ".json": "application/json",
  ".md": "text/markdown",
  ".pdf": "application/pdf",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".txt": "text/plain",
  ".webp": "image/webp",
  ".xml": "application/xml",
  ".zip": "application/zip",
};

/** A list repeats its key, a map adds bracketed keys, and a map in a list adds its position too. */
function formPairs(key: string, value: Json | undefined): string[] {
  if (value === undefined || value === null) return [];
  const stem = key.replace(/\[\]$/, "");
  if (Array.isArray(value)) {
    return value.flatMap((item, index) => formPairs(isObject(item) ? `${stem}[${index}]` : key, item));
  }
  if (isObject(value)) return Object.keys(value).sort().flatMap((name) => formPairs(`${stem}[${name}]`, value[name]));
  return [`${formEncode(key).replace(/%5[BD]/g, decodeURIComponent)}=${formEncode(valueText(value))}`];
}

function formText(fields: readonly FormField[], renderer: Renderer): string {
  return fields.flatMap(({ key, pattern }) => formPairs(key, renderer.field(pattern))).join("&");
}

function partsOf(name: string, part: MultipartPart, renderer: Renderer, projectFolder: string): Part[] {
  const given = renderer.field((part.value ?? part.file)!.pattern);
  const [filename, contentType] = [part.filename, part.contentType].map((one) =>
    valueText((one && renderer.field(one.pattern)) ?? "") || undefined
  );
  return (given === undefined ? [] : Array.isArray(given) ? given : [given]).map((item) => {
    if (!part.file) {
      return {
        name,
        content: valueText(item),
        filename,
        contentType: contentType ?? (isObject(item) ? "application/json" : undefined),
      };
    }
    const span = spanOf(part, "file")!;
    const path = resolve(dirname(span.source.path), valueText(item));
    // An input may come from a response, and an API must not be able to ask for any file on this machine.
    if (usesIn(part.file.pattern).length > 0 && !isInside(projectFolder, path)) {
      throw problem(
        "outside-project",
        `the file "${valueText(item)}" is named by an input, so it must be inside the project`,
        { span },
      );
    }
    const type = contentType ?? FILE_TYPES[extname(path)] ?? "application/octet-stream";
    return { name, content: readBytes(path, span), filename: filename ?? basename(path), contentType: type };
  });
}

/** The body, and the Content-Type that must go with it if the kind of body decides that. */
export function buildBody(
  { protocol, request }: Template,
  renderer: Renderer,
  contentType: string | undefined,
  projectFolder: string,
): { body?: Body; contentType?: string } {
  if (protocol === "grpc") {
    return { body: new Body(renderer.render(request.message?.pattern ?? [], new JsonWriter()).trim() || "{}") };
  }
  if (request.form) {
    const isForm = /x-www-form-urlencoded/i.test(contentType ?? "");
    return {
      body: new Body(formText(request.form, renderer)),
      contentType: isForm ? contentType : "application/x-www-form-urlencoded",
    };
  }
  if (request.multipart) {
    const parts = Object.entries(request.multipart).flatMap(([name, all]) =>
      all.flatMap((part) => partsOf(name, part, renderer, projectFolder))
    );
    return multipartBody(parts);
  }
  if (!request.body) return {};
  const writer = bodyWriter(contentType, request.body.text);
  const text = renderer.render(request.body.pattern, writer);
  return { body: text.trim() === "" ? undefined : new Body(writer instanceof UrlWriter ? text.trim() : text) };
}
