/** Bodies in the charset that their `Content-Type` declares. Without one, text is UTF-8. */
import { collecting } from "../core/diagnostic.ts";
import { toByteString } from "../core/text.ts";
import { Body } from "./body.ts";
import { transportProblem } from "./failure.ts";
import { headerValue, type Request, type Response } from "./message.ts";

/** Some servers add a charset to every type, but it means nothing for an image or a PDF. */
const TEXT_TYPE = /^\s*(?:text\/|[^;]*(?:json|xml|yaml|javascript|graphql|x-www-form-urlencoded)\s*(?:;|$))/i;

/** The standard name of a charset. Nothing for UTF-8, and for a label that names no charset. */
function otherThanUtf8(label: string | undefined): string | undefined {
  try {
    const { encoding } = new TextDecoder(label);
    return encoding === "utf-8" ? undefined : encoding;
  } catch {
    return undefined;
  }
}

function labelIn(contentType: string): string | undefined {
  return TEXT_TYPE.test(contentType) ? /;\s*charset="?([^\s";]+)/i.exec(contentType)?.[1] : undefined;
}

/** The charset of a response's body, unless it is UTF-8. XML may declare its own, which the header overrules. */
export function declaredCharset(contentType: string = "", bytes: Uint8Array): string | undefined {
  const prolog = /xml/i.test(contentType) ? toByteString(bytes.subarray(0, 100)) : "";
  const label = labelIn(contentType) ?? /^<\?xml[^>]*encoding=["'](?!utf-?16)([\w-]+)/i.exec(prolog)?.[1];
  if (label === undefined) return undefined;
  // The label `utf-16` leaves the order of the bytes to a mark.
  return /^utf-?16$/i.test(label) && bytes[0] === 0xfe ? "utf-16be" : otherThanUtf8(label);
}

/** The platform encodes only UTF-8, so a charset of single bytes is encoded by the reverse of its decoder. */
function encoded(text: string, charset: string): Uint8Array<ArrayBuffer> {
  const decoder = new TextDecoder(charset);
  const byteOf = new Map(Array.from({ length: 256 }, (_, byte) => [decoder.decode(Uint8Array.of(byte)), byte]));
  byteOf.delete("\ufffd");
  return Uint8Array.from(text, (character) => {
    const byte = byteOf.get(character);
    if (byte !== undefined) return byte;
    const message =
      `the body holds "${character}", which aat cannot send in the charset that its Content-Type declares`;
    throw transportProblem("unsendable", `${message}; declare utf-8`);
  });
}

/** A request's body as it goes out, or nothing if it is empty. Text is encoded as its type says, and bytes stay bytes. */
export function bytesToSend({ headers, body }: Request): Uint8Array<ArrayBuffer> | undefined {
  if (!body?.size) return undefined;
  const label = body.isMadeOfText ? labelIn(headerValue(headers, "Content-Type") ?? "") : undefined;
  const charset = label && otherThanUtf8(label);
  return charset ? encoded(body.text, charset) : body.bytes;
}

/** The body of a request or a response, with the bytes that it had on the wire. */
export function wireBody(message: Request | Response): Body | undefined {
  const { body } = message;
  if (!body?.isMadeOfText || !("url" in message)) return body;
  const charset = declaredCharset(headerValue(message.headers, "Content-Type"), new Uint8Array());
  // Text that its charset cannot carry was never sent.
  const bytes = charset && collecting([], () => bytesToSend(message));
  return bytes ? new Body(bytes, bytes.length, charset) : body;
}
