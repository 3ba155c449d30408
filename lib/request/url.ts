/** Puts values into a URL, and joins its parts. */
import { type Problem, problem } from "../core/diagnostic.ts";
import type { Json } from "../core/json.ts";
import { percentEncode } from "../core/text.ts";
import { FormWriter } from "./form.ts";

const UNFINISHED_HOST = /^(?:http|ws)s?:\/\/[^/?#]*$/i;

function unsendable(message: string): Problem {
  return problem("unsendable", message);
}

/** A segment of the path that has a value in it. */
interface FilledSegment {
  start: number;
  startsWithEmptyValue: boolean;
}

/** A path with its query. A value stays inside one segment or one parameter. */
export class UrlWriter extends FormWriter {
  /** Some value in the path is empty, even if only as a part of its segment or by `rawValue`. */
  hasEmptyValue = false;
  #inQuery = false;
  #segmentStart = 0;
  #filledSegments: FilledSegment[] = [];

  override literal(text: string): void {
    if (!this.#inQuery && text.includes("/")) this.#segmentStart = this.text.length + text.lastIndexOf("/") + 1;
    this.#inQuery ||= text.includes("?");
    super.literal(text);
  }

  override value(value: Json): void {
    if (this.#inQuery) super.value(value);
    else this.encodedSegment(this.#segmentText(value));
  }

  override rawValue(value: Json): void {
    if (this.#inQuery || this.#segmentText(value) !== "") this.value(value);
    else this.hasEmptyValue = true;
  }

  /** Adds to the path a value that is already percent-encoded, as an OpenAPI style writes it. */
  encodedSegment(text: string): void {
    const start = this.#segmentStart;
    if (this.#filledSegments.at(-1)?.start !== start) {
      this.#filledSegments.push({ start, startsWithEmptyValue: text === "" && start === this.text.length });
    }
    this.hasEmptyValue ||= text === "";
    this.append(text);
  }

  override separator(piece: string): string {
    return this.#inQuery ? super.separator(piece) : ",";
  }

  /** `DELETE /pets/` and `DELETE /pets/.json` call the collection, and `/pets/..` its parent. */
  override finish(): string {
    const segmentPattern = /[^/?#\s]*/y;
    for (const { start, startsWithEmptyValue } of this.#filledSegments) {
      segmentPattern.lastIndex = start;
      const segment = segmentPattern.exec(this.text)?.[0];
      if (segment === "." || segment === "..") {
        throw unsendable(`the path segment "${segment}" cannot be sent: it would call a different path`);
      }
      if (startsWithEmptyValue && !(segment && /^[^.:;]/.test(segment))) {
        throw unsendable(`an empty value in the path ${this.text.split("?")[0].trim()} would call a different path`);
      }
    }
    return this.text;
  }

  protected override escape(value: Json): string {
    return this.pairValue(value, this.conventions.encodeQuery);
  }

  #segmentText(value: Json): string {
    return this.textsOf(value).map(percentEncode).join(",");
  }
}

/**
 * A URL that may be whole. A value may be its start, such as a saved `Location`, or lie in its host or in the
 * `user:password@` before that.
 */
export class AddressWriter extends UrlWriter {
  /** A value cannot be part of a host, so an `@` must follow it. */
  #needsAtSign = false;

  override literal(text: string): void {
    if (/^[^/?#]*@/.test(text)) this.#needsAtSign = false;
    if (/[/?#]/.test(text)) this.#checkHost();
    super.literal(text);
  }

  override value(value: Json): void {
    const text = this.conventions.textOf(value);
    if (this.text === "") {
      if (text === "") throw unsendable("an empty value at the start of a URL would call a different address");
      this.literal(text);
    } else if (UNFINISHED_HOST.test(this.text)) {
      const fitsHost = /^[\w.:[\]-]+$/.test(text);
      this.#needsAtSign ||= !fitsHost;
      this.literal(fitsHost ? text : percentEncode(text));
    } else super.value(value);
  }

  override finish(): string {
    this.#checkHost();
    return super.finish();
  }

  #checkHost(): void {
    if (this.#needsAtSign) throw unsendable("a value in the host may hold only a name and a port");
  }
}

export function isWebSocketUrl(url: string): boolean {
  return /^\s*wss?:\/\//i.test(url);
}

/** A WebSocket's URL as that of its handshake, with which it shares an origin. Any other URL stays as it is. */
export function asHttpUrl(url: string): string {
  return url.replace(/^ws(?=s?:\/\/)/i, "http");
}

/** Appends a path and query to a base URL, byte for byte. A query of the base URL's own is kept, and comes last. */
export function joinUrl(baseUrl: string, path: string): string {
  const queryStart = baseUrl.indexOf("?");
  const base = (queryStart < 0 ? baseUrl : baseUrl.slice(0, queryStart)).replace(/\/+$/, "");
  const slash = baseUrl === "" || path === "" || /^[/?]/.test(path) ? "" : "/";
  return withQuery(base + slash + path, queryStart < 0 ? "" : baseUrl.slice(queryStart + 1));
}

/** Adds encoded pairs to whatever query the URL has. */
export function withQuery(url: string, query: string): string {
  if (query === "") return url;
  return url + (url.includes("?") ? "&" : "?") + query;
}
