/** Builds a `multipart/form-data` body. */
import { utf8 } from "../core/text.ts";
import { Body } from "./body.ts";
import { checkHeaders } from "./sendable.ts";

export interface Part {
  name: string;
  content: string | Uint8Array;
  filename?: string;
  contentType?: string;
}

/** As browsers do: a quote or line break in a name would otherwise end its header. */
function quoted(name: string): string {
  return `"${name.replace(/["\r\n]/g, encodeURIComponent)}"`;
}

/** The same parts give the same bytes, so that a replay can compare requests. */
export function multipartBody(parts: readonly Part[]): { body: Body; contentType: string } {
  const encoded = parts.map(({ name, content, filename, contentType }) => {
    if (contentType) checkHeaders({ "Content-Type": contentType });
    const file = filename === undefined ? "" : `; filename=${quoted(filename)}`;
    const type = contentType ? `Content-Type: ${contentType}\r\n` : "";
    const head = `Content-Disposition: form-data; name=${quoted(name)}${file}\r\n${type}\r\n`;
    return [utf8(head), typeof content === "string" ? utf8(content) : content];
  });
  const texts = encoded.flat().map((bytes) => new TextDecoder("latin1").decode(bytes));
  let boundary = "aat-boundary-0";
  for (let n = 1; texts.some((text) => text.includes(boundary)); n++) boundary = `aat-boundary-${n}`;
  const chunks = encoded.flatMap((part) => [utf8(`--${boundary}\r\n`), ...part, utf8("\r\n")]);
  chunks.push(utf8(`--${boundary}--\r\n`));
  let size = chunks.reduce((sum, chunk) => sum + chunk.length, 0);
  const bytes = new Uint8Array(size);
  for (const chunk of chunks.reverse()) bytes.set(chunk, size -= chunk.length);
  return { body: new Body(bytes), contentType: `multipart/form-data; boundary=${boundary}` };
}
