/** Reads a form or a multipart body as the value that its schema describes, by the media type's `encoding`. */
import { type Json, tryParseJson } from "../../core/json.ts";
import { typedBy } from "./form.ts";
import { bodyKind } from "./media.ts";
import type { Media } from "./parts.ts";
import { factsOf, propertyIn, propertyNames } from "./schema.ts";
import { isSpread, Pairs, spreadNames, valueAmong } from "./styles.ts";

/** `jsonFields` are those that came labelled as JSON. */
export function formValue(pairs: Pairs, media: Media, jsonFields: ReadonlySet<string> = new Set()): Json {
  const texts = new Map(Object.entries(pairs.nested));
  const declared = new Set(propertyNames(media.schema));
  const parsed = new Map<string, Json>();
  for (const name of declared) {
    const [schema] = propertyIn(media.schema, name);
    const { styled, contentType = "" } = media.encoding.get(name) ?? {};
    const sent = pairs.encoded(name).map(pairs.decode);
    if (styled) {
      const field = { name, schema, ...styled };
      const spread = isSpread(field) ? spreadNames(schema, pairs, declared) : [];
      for (const key of spread) if (!declared.has(key)) texts.delete(key);
      const value = valueAmong(field, pairs, declared);
      if (value !== undefined) texts.set(name, value);
    } else if (sent.length > 0 && (jsonFields.has(name) || bodyKind(contentType) === "json")) {
      const values = sent.map((text) => tryParseJson(text) ?? text);
      const isOneItem = factsOf(schema).type === "array" && !Array.isArray(values[0]);
      parsed.set(name, values.length > 1 || isOneItem ? values : values[0]);
    }
    if (sent.length > 0 && name.includes("[")) {
      // The schema spells out the brackets, so they are part of the name and do not nest.
      const stem = name.slice(0, name.indexOf("["));
      if (!declared.has(stem)) texts.delete(stem);
      if (!styled) texts.set(name, sent.length > 1 ? sent : sent[0]);
    }
  }
  const typed = [...texts].map(([name, value]) => {
    const schema = propertyIn(media.schema, name).at(0) ?? factsOf(media.schema).additional;
    return [name, typedBy(schema, value)];
  });
  return Object.fromEntries([...typed, ...parsed]);
}

interface Part {
  name: string;
  isJson: boolean;
  text: string;
}

function partsIn(contentType: string, text: string): Part[] | undefined {
  const boundary = /;\s*boundary=(?:"([^"]+)"|([^;\s]+))/i.exec(contentType)?.slice(1).find(Boolean);
  if (!boundary) return undefined;
  const sections = `\r\n${text}`.split(`\r\n--${boundary}`);
  const end = sections.findIndex((section, index) => index > 0 && section.startsWith("--"));
  if (end < 0) return undefined;
  return sections.slice(1, end).map((section) => {
    const [head, content = ""] = section.split(/\r\n\r\n(.*)/s);
    const name = /^content-disposition:.*?\bname=(?:"([^"]*)"|([^;\s]+))/im.exec(head)?.slice(1).find(Boolean) ?? "";
    const isFile = /^content-disposition:.*\bfilename\*?=/im.test(head);
    const type = /^content-type:(.*)/im.exec(head)?.[1] ?? "";
    return { name, isJson: bodyKind(type) === "json" && !isFile, text: content };
  });
}

/** An object by the parts' names, or a list if the schema describes one. `undefined` if the text is not multipart. */
export function multipartValue(contentType: string, text: string, media: Media): Json | undefined {
  const parts = partsIn(contentType, text);
  if (!parts) return undefined;
  if (media.itemSchema || factsOf(media.schema).type === "array") {
    const itemSchema = media.itemSchema ?? factsOf(media.schema).items;
    const prefix = media.schema.follow().get("prefixItems").items();
    return parts.map((part, index) =>
      part.isJson ? tryParseJson(part.text) ?? part.text : typedBy(prefix.at(index) ?? itemSchema, part.text)
    );
  }
  const pairs = new Pairs(parts.map((part) => [part.name, part.text]), (value) => value);
  return formValue(pairs, media, new Set(parts.filter(({ isJson }) => isJson).map(({ name }) => name)));
}
