/** Changes a YAML file's value, and leaves the text of all that stays the same as it is, comments included. */
import { jsonEquals } from "../decimal.ts";
import { collecting, type Source } from "../diagnostic.ts";
import { isObject, type Json, type JsonObject, own } from "../json.ts";
import { toJson, type YamlEntry, type YamlList, type YamlMap, type YamlNode } from "./node.ts";
import { parseYaml } from "./parse.ts";
import { toYaml } from "./write.ts";

interface Edit {
  start: number;
  end: number;
  text: string;
}

/** The text of one `key: value`, from its key to the end of its last line. */
interface Extent {
  start: number;
  end: number;
  column: number;
}

/** Nothing if the entry does not begin its line, as in a `{…}`. */
function extentOf({ key }: YamlEntry): Extent | undefined {
  const { text } = key.source;
  const lineStart = text.lastIndexOf("\n", key.start) + 1;
  const lead = /^( *(?:- +)*)["']?$/.exec(text.slice(lineStart, key.start))?.[1];
  if (lead === undefined || key.aliased) return undefined;
  const column = lead.length;
  const nextLine = new RegExp(`(?:\\r?\\n *(?:#.*)?)*\\r?\\n(?: {${column + 1},}\\S| {${column}}-(?= )).*`, "y");
  const restOfLine = /.*/y;
  restOfLine.lastIndex = key.start;
  restOfLine.test(text);
  let end = restOfLine.lastIndex;
  for (nextLine.lastIndex = end; nextLine.test(text);) end = nextLine.lastIndex;
  return { start: lineStart + column, end, column };
}

/** A value's lines, all but the first of them indented. */
function indented(value: Json, column: number): string {
  return toYaml(value).trimEnd().replace(/\n(?=.)/g, `\n${" ".repeat(column)}`);
}

function addition(value: Json, { end, column }: Pick<Extent, "end" | "column">): Edit {
  return { start: end, end, text: `\n${" ".repeat(column)}${indented(value, column)}` };
}

/** Nothing if the list has to be written anew. `end` is that of the entry that holds it. */
function listEdits(list: YamlList, wanted: Json[], end: number): Edit[] | undefined {
  const [first] = list.items;
  if (first?.kind !== "map" || first.entries.length === 0 || wanted.length < list.items.length) return undefined;
  const { source: { text }, start } = first.entries[0].key;
  const column = /^( *)- /.exec(text.slice(text.lastIndexOf("\n", start) + 1, start))?.[1].length;
  const changes = list.items.map((item, index) => editsWithin(item, wanted[index], end));
  if (column === undefined || changes.includes(undefined)) return undefined;
  const added = wanted.slice(list.items.length);
  return [...changes.flatMap((edits) => edits ?? []), ...added.length > 0 ? [addition(added, { end, column })] : []];
}

/** Nothing if the mapping has to be written anew. */
function mapEdits(map: YamlMap, wanted: JsonObject): Edit[] | undefined {
  const edits: Edit[] = [];
  let last: Extent | undefined;
  for (const entry of map.entries) {
    const value = own(wanted, entry.key.text);
    const extent = extentOf(entry);
    if (value === undefined || !extent) return undefined;
    const whole = () => [{ ...extent, text: indented({ [entry.key.text]: value }, extent.column) }];
    edits.push(...editsWithin(entry.value, value, extent.end) ?? whole());
    last = extent;
  }
  const added = Object.entries(wanted).filter(([key]) => !map.entries.some((entry) => entry.key.text === key));
  return last && (added.length > 0 ? [...edits, addition(Object.fromEntries(added), last)] : edits);
}

function editsWithin(node: YamlNode, wanted: Json, end: number): Edit[] | undefined {
  if (jsonEquals(toJson(node), wanted)) return [];
  if (node.aliased) return undefined;
  if (node.kind === "map" && isObject(wanted)) return mapEdits(node, wanted);
  return node.kind === "list" && Array.isArray(wanted) ? listEdits(node, wanted, end) : undefined;
}

/**
 * The file's text once `change` has been applied to its value. Nothing if that cannot be done without writing the whole
 * file anew, or would change more than was asked, as editing what an anchor names would.
 */
export function updatedYaml(source: Source, change: (value: JsonObject) => void): string | undefined {
  const root = parseYaml(source);
  const wanted = toJson(root);
  if (!isObject(wanted)) return undefined;
  change(wanted);
  const edits = editsWithin(root, wanted, source.text.length);
  if (!edits) return undefined;
  let text = "";
  let read = 0;
  for (const edit of edits) {
    text += source.text.slice(read, edit.start) + edit.text;
    read = edit.end;
  }
  text += source.text.slice(read);
  const result = collecting([], () => toJson(parseYaml({ path: source.path, text })));
  return result !== undefined && jsonEquals(result, wanted) ? text : undefined;
}
