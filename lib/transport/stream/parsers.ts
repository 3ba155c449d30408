/** The two kinds of stream that are the body of an HTTP response. */
import { utf8 } from "../../core/text.ts";
import { LineReader } from "./lines.ts";
import { checkMessageSize } from "./pieces.ts";
import type { StreamMessage } from "./stream.ts";

export interface Parser {
  /** The messages that this chunk completes. */
  read(chunk: Uint8Array): Iterable<StreamMessage>;
  /** The messages that the end of the body completes. */
  finish(): Iterable<StreamMessage>;
}

/** Server-sent events, by "Interpreting an event stream" in the HTML standard. `retry` is passed over. */
export class EventParser implements Parser {
  #lines = new LineReader(true);
  #type = "";
  #data: string[] = [];
  #dataBytes = 0;
  #lastId = "";

  *read(chunk: Uint8Array): Generator<StreamMessage> {
    for (const line of this.#lines.read(chunk)) {
      if (line === "") yield* this.#dispatch();
      else this.#readField(line);
    }
  }

  /** An event that no empty line has ended is dropped. */
  finish(): StreamMessage[] {
    return [];
  }

  /** A comment is a field with no name. */
  #readField(line: string): void {
    const colon = line.indexOf(":");
    const name = colon < 0 ? line : line.slice(0, colon);
    const value = colon < 0 ? "" : line.slice(colon + 1).replace(/^ /, "");
    if (name === "event") this.#type = value;
    if (name === "id" && !value.includes("\0")) this.#lastId = value;
    if (name === "data") {
      this.#dataBytes += utf8(value).length + 1;
      checkMessageSize(this.#dataBytes);
      this.#data.push(value);
    }
  }

  *#dispatch(): Generator<StreamMessage> {
    const type = this.#type || "message";
    const data = this.#data.splice(0);
    this.#type = "";
    this.#dataBytes = 0;
    if (data.length > 0) yield { type, id: this.#lastId || undefined, text: data.join("\n") };
  }
}

/** NDJSON: a message on each line. Blank lines, which servers send to keep a connection alive, are passed over. */
export class NdjsonParser implements Parser {
  #lines = new LineReader(false);

  *read(chunk: Uint8Array): Generator<StreamMessage> {
    for (const line of this.#lines.read(chunk)) yield* messageOn(line);
  }

  finish(): StreamMessage[] {
    return messageOn(this.#lines.takeRest());
  }
}

function messageOn(line: string): StreamMessage[] {
  return line.trim() === "" ? [] : [{ type: "message", text: line }];
}
