/** Converts between our places in files and the client's, which may count from 0 and name files by URI. */
import { positionOf, type Span } from "../../core/diagnostic.ts";
import type { JsonObject } from "../../core/json.ts";
import { basename } from "../../core/path.ts";
import { percentDecode } from "../../core/text.ts";

export class Places {
  readonly #lineOffset: number;
  readonly #columnOffset: number;
  readonly #usesUris: boolean;

  /** From the arguments of `initialize`. */
  constructor({ linesStartAt1, columnsStartAt1, pathFormat }: JsonObject = {}) {
    this.#lineOffset = linesStartAt1 === false ? 1 : 0;
    this.#columnOffset = columnsStartAt1 === false ? 1 : 0;
    this.#usesUris = pathFormat === "uri";
  }

  ourLine(line: number): number {
    return line + this.#lineOffset;
  }

  clientLine(line: number): number {
    return line - this.#lineOffset;
  }

  ourPath(path: string): string {
    const url = this.#usesUris ? URL.parse(path) : null;
    // A Windows path has its drive after the first slash.
    return url?.protocol === "file:" ? percentDecode(url.pathname).replace(/^\/(?=\w:)/, "") : path;
  }

  /** A stack frame's place. The protocol has line and column 0 for a frame with no source. */
  of(span: Span | undefined): { source?: { name: string; path: string }; line: number; column: number } {
    if (!span) return { line: 0, column: 0 };
    const { file, line, column } = positionOf(span);
    const source = { name: basename(file), path: this.#clientPath(file) };
    return { source, line: this.clientLine(line), column: column - this.#columnOffset };
  }

  #clientPath(path: string): string {
    if (this.#usesUris) return `file://${encodeURI(path.replace(/^\/?/, "/")).replace(/[?#]/g, encodeURIComponent)}`;
    return Deno.build.os === "windows" ? path.replaceAll("/", "\\") : path;
  }
}
