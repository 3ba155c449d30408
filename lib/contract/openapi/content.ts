/** Reads a body of any media type as the JSON value that its schema describes. */
import { Problem } from "../../core/diagnostic.ts";
import { type Json, tryParseJson } from "../../core/json.ts";
import { parseYaml, toJson } from "../../core/yaml/mod.ts";
import { formValue, multipartValue } from "./fields.ts";
import { essence } from "./media.ts";
import type { Media } from "./parts.ts";
import { alternativesOf, factsOf, propertyIn } from "./schema.ts";
import { Pairs } from "./styles.ts";
import { xmlValue } from "./xml.ts";

export interface Payload {
  contentType?: string;
  /** Empty when there is no body. */
  text: string;
  /** The parsed body, from a caller that has parsed it already. */
  json?: Json;
}

/** `malformed`: the body is not of the type that it claims. `unreadable`: we cannot tell. Each holds the reason. */
export type Reading = { value: Json } | { malformed: string } | { unreadable: string };

type Reader = (body: Payload, media: Media) => Reading;

const readJson: Reader = (body) => {
  const value = body.json ?? tryParseJson(body.text);
  return value === undefined ? { malformed: "the body is not valid JSON" } : { value };
};

const readMultipart: Reader = ({ contentType = "", text }, media) => {
  const value = multipartValue(contentType, text, media);
  return value === undefined ? { malformed: "the body is not valid multipart" } : { value };
};

/** JSON Lines, and JSON text sequences, where a record separator starts each value. */
const readJsonSequence: Reader = ({ text }) => {
  const records = text.split(text.startsWith("\x1e") ? "\x1e" : "\n").filter((record) => record.trim() !== "");
  const values: Json[] = [];
  for (const record of records) {
    const value = tryParseJson(record);
    if (value === undefined) return { malformed: `item ${values.length} of the body is not valid JSON` };
    values.push(value);
  }
  return { value: values };
};

/** Server-sent events, as the HTML standard reads them: an event ends at a blank line, and counts only with data. */
const readEvents: Reader = ({ text }, { schema, itemSchema }) => {
  const blocks = text.replace(/\r\n?/g, "\n").split("\n\n").slice(0, -1);
  const events = blocks.map((block) => {
    const event: Record<string, string | number> = {};
    for (const line of block.split("\n")) {
      const [field, value = ""] = line.split(/: ?(.*)/s);
      if (field === "data") event.data = event.data === undefined ? value : `${event.data}\n${value}`;
      else if (field === "event" || field === "id") event[field] = value;
      else if (field === "retry" && /^\d+$/.test(value)) event.retry = Number(value);
    }
    return event;
  }).filter((event) => event.data !== undefined);
  if (itemSchema || factsOf(schema).type === "array" || propertyIn(schema, "data").length > 0) return { value: events };
  // Before 3.2, a description can only give the schema of what each event carries.
  return { value: events.map(({ data }) => tryParseJson(String(data)) ?? data) };
};

function parsedAs(format: string, parse: (text: string, media: Media) => Json): Reader {
  return ({ text }, media) => {
    try {
      return { value: parse(text, media) };
    } catch (thrown) {
      if (!(thrown instanceof Problem) || !SYNTAX_CODES.includes(thrown.code)) throw thrown;
      return { malformed: `the body is not valid ${format}: ${thrown.message}` };
    }
  };
}

const SYNTAX_CODES = ["bad-xml", "yaml-syntax"];

/** Any other type can be judged when it is JSON under another name, or when its schema describes a plain value. */
const readOther: Reader = (body, { schema }) => {
  const types = alternativesOf(schema).flatMap((facts) => facts.types);
  const value = body.json ?? tryParseJson(body.text);
  if (value !== undefined && !types.includes("string")) return { value };
  if (types.includes("string") || !types.some((type) => type === "object" || type === "array")) {
    return { value: body.text };
  }
  return { unreadable: `a body of type ${essence(body.contentType ?? "")} cannot be compared with a schema` };
};

const JSON_TYPE = /[/+]json$/;
const EVENT_STREAM = /^text\/event-stream$/;
const JSON_SEQUENCE = /^application\/(jsonl|(x-)?(ndjson|jsonlines)|(.*\+)?json-seq)$/;

/** By the essence of a media type. The first that matches applies. */
const READERS: [RegExp, Reader][] = [
  [JSON_TYPE, readJson],
  [EVENT_STREAM, readEvents],
  [JSON_SEQUENCE, readJsonSequence],
  [/^application\/x-www-form-urlencoded$/, ({ text }, media) => ({ value: formValue(Pairs.ofForm(text), media) })],
  [/^multipart\//, readMultipart],
  [/[/+]xml$/, parsedAs("XML", (text, { schema }) => xmlValue(text, schema))],
  [/[/+](x-)?yaml$/, parsedAs("YAML", (text) => toJson(parseYaml({ path: "<body>", text })))],
];

export function isSequence(mediaType: string): boolean {
  return EVENT_STREAM.test(essence(mediaType)) || JSON_SEQUENCE.test(essence(mediaType));
}

export function readContent(body: Payload, media: Media): Reading {
  const type = essence(body.contentType ?? "");
  // Outside JSON, a schema of type string describes the text of the body itself.
  const isText = factsOf(media.schema).type === "string" && !media.itemSchema && !JSON_TYPE.test(type);
  if (isText) return { value: body.text };
  const [, read = readOther] = READERS.find(([pattern]) => pattern.test(type)) ?? [];
  return read(body, media);
}
