/** A body as a page shows it, and what its file is called when it is downloaded. */
import { Body } from "../../../transport/body.ts";
import { wireBody } from "../../../transport/charset.ts";
import { headerValue, type Request, type Response } from "../../../transport/message.ts";
import { gjsonRaw } from "../../../query/gjson/mod.ts";

export interface BodyView {
  size: number;
  kind: "json" | "text" | "image" | "binary";
  text: string;
  cut?: boolean;
  /** For an image, or for a body whose text is not its bytes: the bytes as a `data:` address, if they are few enough. */
  data?: string;
  /** What the text was read as, if not UTF-8. */
  charset?: string;
  extension: string;
}

export const BODY_CHARACTERS = 131_072;
/** An image may have this many bytes for each character that a text may have. */
const IMAGE_ALLOWANCE = 16;

/** The images that are drawn. SVG is not among them: it is shown as the text that it is. */
const IMAGE_TYPE = /^image\/(?:png|jpeg|webp|gif|avif|bmp)$/;
const EXTENSIONS: Record<string, string | undefined> = {
  jpeg: "jpg",
  plain: "txt",
  javascript: "js",
  markdown: "md",
  gzip: "gz",
  "svg+xml": "svg",
  "x-ndjson": "ndjson",
};
const OWN_EXTENSION = /(?:^|\+)(png|webp|gif|avif|bmp|pdf|zip|csv|html|xml|css|yaml|mp4|wav)$/;

function mediaTypeOf({ headers }: Request | Response): string {
  return (headerValue(headers, "Content-Type") ?? "").split(";")[0].trim().toLowerCase();
}

function extensionOf(body: Body, mediaType: string): string {
  const subtype = mediaType.slice(mediaType.indexOf("/") + 1);
  const named = Object.hasOwn(EXTENSIONS, subtype) ? EXTENSIONS[subtype] : OWN_EXTENSION.exec(subtype)?.[1];
  if (body.isText && body.isJson) return "json";
  return named ?? (body.isText ? "txt" : "bin");
}

function textView(body: Body, most: number, extension: string): BodyView {
  const { size, text, charset } = body;
  const cut = text.length > most || undefined;
  return { size, kind: body.isJson ? "json" : "text", text: text.slice(0, most), cut, charset, extension };
}

export function bodyView(message: Request | Response, most: number = BODY_CHARACTERS): BodyView | undefined {
  const body = wireBody(message);
  if (!body) return undefined;
  const mediaType = mediaTypeOf(message);
  const extension = extensionOf(body, mediaType);
  const { size } = body;
  const dataIfUnder = (bytes: number, type: string): string | undefined =>
    size <= bytes ? `data:${type};base64,${body.bytes.toBase64()}` : undefined;
  if (IMAGE_TYPE.test(mediaType) && !body.isText) {
    return { size, kind: "image", text: "", data: dataIfUnder(most * IMAGE_ALLOWANCE, mediaType), extension };
  }
  const data = body.isPlainUtf8 ? undefined : dataIfUnder(most, "application/octet-stream");
  if (body.isText) return { ...textView(body, most, extension), data };
  // Text that names no charset and is not UTF-8 is shown as browsers show it.
  const isText = /^text\/|json$|xml$/.test(mediaType) && !body.bytes.includes(0);
  if (isText) return { ...textView(new Body(body.bytes, size, "windows-1252"), most, extension), data };
  return { size, kind: "binary", text: "", data, extension };
}

/** What a GJSON path selects in a body. */
export function selectedView(body: Body, path: string): BodyView {
  return textView(new Body(gjsonRaw(body.text, path) ?? ""), BODY_CHARACTERS, "json");
}

/** The very bytes of a body, and the ending of its file's name. */
export function bodyFile(
  message: Request | Response,
): { bytes: Uint8Array<ArrayBuffer>; extension: string } | undefined {
  const body = wireBody(message);
  return body && { bytes: body.bytes, extension: extensionOf(body, mediaTypeOf(message)) };
}
