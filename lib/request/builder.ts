/** Collects the parts of a request, and assembles them. Every language builds its requests here. */
import { bareObject, type Json } from "../core/json.ts";
import { percentEncode } from "../core/text.ts";
import { checkHeader } from "./headers.ts";
import { multipartBody, type Part } from "./multipart.ts";
import { cookieEncode, EXPLODED_FORM, keepReserved, pairsOf, type Style } from "./styles.ts";
import { joinUrl, withQuery } from "./url.ts";

export const FORM_TYPE = "application/x-www-form-urlencoded";

type Content = string | Uint8Array<ArrayBuffer>;

export type Payload =
  /** A value to send as JSON. A Content-Type that is already set is kept. */
  | { kind: "json"; value: Json }
  /** Encoded pairs. A Content-Type of another kind is replaced. */
  | { kind: "form"; text: string }
  /** A Content-Type of another kind is replaced. */
  | { kind: "multipart"; parts: readonly Part[] }
  /** Finished text or bytes. `defaultType` applies if no Content-Type is set. */
  | { kind: "content"; content: Content; defaultType?: string };

export interface BuiltRequest {
  method: string;
  url: string;
  headers: Record<string, string>;
  content?: Content;
}

export class RequestBuilder {
  /** By lower-case name. */
  #headers = new Map<string, { name: string; value: string }>();
  #queryPairs: string[] = [];
  #content?: Content;

  constructor(readonly method: string) {}

  headerValue(name: string): string | undefined {
    return this.#headers.get(name.toLowerCase())?.value;
  }

  /** Replaces the header in whatever case it was set. Throws if a header cannot carry the value. */
  setHeader(name: string, value: string): void {
    checkHeader(name, value);
    this.#headers.delete(name.toLowerCase());
    this.#headers.set(name.toLowerCase(), { name, value });
  }

  setHeaders(headers: Readonly<Record<string, string>> | undefined): void {
    for (const name in headers) this.setHeader(name, headers[name]);
  }

  /** By default a list repeats its name. */
  addQuery(name: string, value: Json, style: Style = EXPLODED_FORM): void {
    this.addEncodedQuery(pairsOf(name, value, style, style.allowReserved ? keepReserved : percentEncode).join("&"));
  }

  addEncodedQuery(pairs: string): void {
    if (pairs !== "") this.#queryPairs.push(pairs);
  }

  /** Adds to the Cookie header, so set that first if there is one. */
  addCookie(name: string, value: Json, style: Style = EXPLODED_FORM): void {
    const pairs = pairsOf(name, value, style, cookieEncode);
    const earlier = this.headerValue("Cookie");
    if (pairs.length > 0) this.setHeader("Cookie", (earlier ? [earlier, ...pairs] : pairs).join("; "));
  }

  /** Sets the Content-Type to suit, so set the headers first. */
  setBody(payload: Payload): void {
    const { content, contentType } = encode(payload, this.headerValue("Content-Type"));
    this.#content = content;
    if (contentType !== undefined) this.setHeader("Content-Type", contentType);
  }

  /** `path` is already escaped, and may have a query. With no `baseUrl` it is the whole URL. */
  finish(baseUrl: string, path: string): BuiltRequest {
    const headers = bareObject<string>();
    for (const { name, value } of this.#headers.values()) headers[name] = value;
    const url = joinUrl(baseUrl, withQuery(path, this.#queryPairs.join("&")));
    return { method: this.method, url, headers, content: this.#content };
  }
}

function encode(payload: Payload, givenType: string | undefined): { content: Content; contentType?: string } {
  switch (payload.kind) {
    case "json":
      return { content: JSON.stringify(payload.value), contentType: givenType ?? "application/json" };
    case "form":
      return {
        content: payload.text,
        contentType: givenType?.toLowerCase().includes(FORM_TYPE) ? givenType : FORM_TYPE,
      };
    case "multipart":
      return multipartBody(payload.parts, givenType);
    case "content":
      return { content: payload.content, contentType: givenType ?? payload.defaultType };
  }
}
