/** Builds a multipart body. */
import { problem } from "../core/diagnostic.ts";
import { extname } from "../core/path.ts";
import { toByteString, utf8 } from "../core/text.ts";
import { checkHeader } from "./headers.ts";

export interface Part {
  name: string;
  content: string | Uint8Array;
  filename?: string;
  contentType?: string;
}

const FILE_TYPES = new Map([
  [".csv", "text/csv"],
  [".gif", "image/gif"],
  [".html", "text/html"],
  [".jpeg", "image/jpeg"],
  [".jpg", "image/jpeg"],
  [".json", "application/json"],
  [".md", "text/markdown"],
  [".pdf", "application/pdf"],
  [".png", "image/png"],
  [".svg", "image/svg+xml"],
  [".txt", "text/plain"],
  [".webp", "image/webp"],
  [".xml", "application/xml"],
  [".zip", "application/zip"],
]);

/** Guessed from the file's extension. */
export function mediaTypeOfFile(path: string): string {
  return FILE_TYPES.get(extname(path).toLowerCase()) ?? "application/octet-stream";
}

export function isMultipartType(contentType: string): boolean {
  return /^\s*multipart\//i.test(contentType);
}

/** As browsers do: a quote or line break in a name would otherwise end its header. */
function quoted(name: string): string {
  return `"${name.replace(/["\r\n]/g, encodeURIComponent)}"`;
}

function headOf({ name, filename, contentType }: Part): string {
  if (contentType) checkHeader("Content-Type", contentType);
  const file = filename === undefined ? "" : `; filename=${quoted(filename)}`;
  const type = contentType ? `Content-Type: ${contentType}\r\n` : "";
  return `Content-Disposition: form-data; name=${quoted(name)}${file}\r\n${type}\r\n`;
}

/** The first of a fixed series that no part holds, so that the same parts give the same bytes for a replay. */
function freeBoundary(texts: readonly string[]): string {
  const taken = new Set<string>();
  for (const text of texts) {
    for (const [, digits] of text.matchAll(/aat-boundary-(\d{1,15})/g)) {
      for (let length = 1; length <= digits.length; length++) taken.add(digits.slice(0, length));
    }
  }
  let number = 0;
  while (taken.has(String(number))) number++;
  return `aat-boundary-${number}`;
}

function concatenated(chunks: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(chunks.reduce((size, chunk) => size + chunk.length, 0));
  let offset = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, offset);
    offset += chunk.length;
  }
  return bytes;
}

/** A multipart `givenType` keeps its subtype and parameters, and its boundary if it names one. Any other is replaced. */
export function multipartBody(
  parts: readonly Part[],
  givenType: string = "",
): { content: Uint8Array<ArrayBuffer>; contentType: string } {
  const type = isMultipartType(givenType) ? givenType.trim().replace(/;$/, "") : "multipart/form-data";
  const encoded = parts.map((part) => {
    return [utf8(headOf(part)), typeof part.content === "string" ? utf8(part.content) : part.content];
  });
  const texts = encoded.flat().map(toByteString);
  const givenBoundary = /;\s*boundary=(?:"([^"]+)"|([^\s";]+))/i.exec(type)?.slice(1).join("");
  if (givenBoundary && texts.some((text) => text.includes(`--${givenBoundary}`))) {
    throw problem("unsendable", `a part holds the boundary "${givenBoundary}"; leave it out of the Content-Type`);
  }
  const boundary = givenBoundary ?? freeBoundary(texts);
  const chunks = encoded.flatMap((part) => [utf8(`--${boundary}\r\n`), ...part, utf8("\r\n")]);
  return {
    content: concatenated([...chunks, utf8(`--${boundary}--\r\n`)]),
    contentType: givenBoundary ? type : `${type}; boundary=${boundary}`,
  };
}
