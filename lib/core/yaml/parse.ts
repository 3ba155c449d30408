/** Builds the tree from js-yaml's events: anchors, `<<` merges, duplicate keys and the limits. */
import {
  type Event,
  EVENT_ALIAS,
  EVENT_MAPPING,
  EVENT_POP,
  EVENT_SCALAR,
  EVENT_SEQUENCE,
  getScalarValue,
  parseEvents,
  SCALAR_STYLE_DOUBLE_QUOTED,
  SCALAR_STYLE_PLAIN,
  SCALAR_STYLE_SINGLE_QUOTED,
  YAMLException,
} from "js-yaml";
import {
  type Diagnostic,
  error,
  lineSpan,
  positionOf,
  Problem,
  problem,
  type Source,
  type Span,
} from "../diagnostic.ts";
import { limit, overLimit } from "../limits.ts";
import { isNull, type YamlEntry, type YamlMap, type YamlNode } from "./node.ts";

const QUOTE_BRACES = 'put quotes around a value that starts with "{{"';

/** What a line that does not parse most often has wrong with it. */
const COMMON_MISTAKES: [RegExp, string][] = [
  [/^ *\t/, "indent with spaces: YAML does not allow tabs there"],
  [/\t/, "the line holds a tab, which is taken for indentation in or before [ ] and { }; type a space"],
  [/\0/, "the file looks like UTF-16; save it as UTF-8"],
  [/\u00a0/, "the line holds a no-break space, as text copied from a web page can; type a plain space"],
  [/^```/, "remove the Markdown fence around the file's content"],
  [/: +\{\{/, QUOTE_BRACES],
  [
    / (?:[=!<>]=|[<>?]|&&|\|\||in) /,
    "YAML misreads this expression for want of quotes; put single quotes around all of it",
  ],
];

function syntaxProblem(source: Source, thrown: YAMLException): Problem {
  const start = Math.min(thrown.mark?.position ?? 0, source.text.length);
  const span = { source, start, end: start + 1 };
  if (/nesting|depth/i.test(thrown.reason)) return overLimit("NESTING", "this file", span);
  const lineRange = lineSpan(source, positionOf(span).line);
  const line = source.text.slice(lineRange.start, lineRange.end);
  // Without its space, `key: value` is one text, and the parser stumbles only on the line after it.
  const joined = /^[ -]*[\w.-]+:\u00a0/m.exec(source.text.slice(0, start));
  const advice = COMMON_MISTAKES.find(([pattern]) => pattern.test(line))?.[1] ??
    (joined
      ? `line ${positionOf({ ...span, start: joined.index }).line} has a no-break space after its key`
      : undefined);
  return problem("yaml-syntax", `invalid YAML: ${thrown.reason}`, { span, advice, cause: thrown });
}

class Builder {
  readonly problems: Diagnostic[] = [];
  #anchors = new Map<string, { node: YamlNode; size: number; height: number }>();
  /** The index of the next event. */
  #next = 0;
  /** Where the last node ended, which is where an empty value is placed. */
  #offset = 0;
  /** Nodes so far, counting what aliases stand for; `#added` is the aliases' share. */
  #size = 0;
  #added = 0;
  #deepest = 0;

  constructor(readonly source: Source, readonly events: readonly Event[]) {}

  documents(): YamlNode[] {
    const found: YamlNode[] = [];
    while (this.#next++ < this.events.length) found.push(...this.#children(0));
    return found;
  }

  #children(depth: number): YamlNode[] {
    const nodes: YamlNode[] = [];
    while (this.events[this.#next].type !== EVENT_POP) nodes.push(this.#node(depth + 1));
    this.#next++;
    return nodes;
  }

  #node(depth: number): YamlNode {
    const event = this.events[this.#next++];
    const source = this.source;
    const before = this.#size++;
    const deepest = this.#deepest;
    if (event.type === EVENT_ALIAS) return this.#alias(event.anchorStart, event.anchorEnd, depth);
    this.#deepest = depth;
    let node: YamlNode;
    if (event.type === EVENT_SCALAR) {
      const quote = event.style === SCALAR_STYLE_SINGLE_QUOTED || event.style === SCALAR_STYLE_DOUBLE_QUOTED ? 1 : 0;
      const start = event.valueStart < 0 ? this.#offset : event.valueStart - quote;
      const end = event.valueStart < 0 ? start : event.valueEnd + quote;
      this.#offset = end;
      const tag = event.tagStart < 0 ? "" : source.text.slice(event.tagStart, event.tagEnd);
      const plain = tag ? /^!!(?:int|float|bool|null)$/.test(tag) : event.style === SCALAR_STYLE_PLAIN;
      if (tag && !tag.startsWith("!!")) {
        const span = { source, start: event.tagStart, end: event.tagEnd };
        this.problems.push(error("yaml-tag", `unknown YAML tag ${tag}`, span, 'quote a value that starts with "!"'));
      }
      node = { kind: "scalar", source, start, end, text: getScalarValue(source.text, event), plain };
    } else if (event.type === EVENT_SEQUENCE || event.type === EVENT_MAPPING) {
      const { start } = event;
      this.#offset = start;
      const items = this.#children(depth);
      const end = Math.max(this.#offset, start + 1);
      node = event.type === EVENT_SEQUENCE ? { kind: "list", source, start, end, items } : this.#map(items, start, end);
    } else throw new Error(`unexpected YAML event ${event.type}`);
    if (event.anchorStart >= 0) {
      const anchor = { node, size: this.#size - before, height: this.#deepest - depth };
      this.#anchors.set(source.text.slice(event.anchorStart, event.anchorEnd), anchor);
    }
    this.#deepest = Math.max(this.#deepest, deepest);
    return node;
  }

  #alias(start: number, end: number, depth: number): YamlNode {
    const name = this.source.text.slice(start, end);
    const span = { source: this.source, start: start - 1, end };
    const anchor = this.#anchors.get(name);
    if (!anchor) throw problem("yaml-alias", `the alias *${name} has no finished anchor before it`, { span });
    this.#offset = end;
    this.#size += anchor.size;
    this.#added += anchor.size;
    this.#deepest = Math.max(this.#deepest, depth + anchor.height);
    if (this.#added > limit("YAML_ALIAS_NODES")) throw overLimit("YAML_ALIAS_NODES", "this file", span);
    if (this.#deepest > limit("NESTING")) throw overLimit("NESTING", "this file", span);
    return { ...anchor.node, aliased: true };
  }

  #map(children: YamlNode[], start: number, end: number): YamlMap {
    const entries: YamlEntry[] = [];
    const merged: YamlNode[] = [];
    const seen = new Map<string, Span>();
    for (let i = 0; i < children.length; i += 2) {
      const key = children[i];
      const value = children[i + 1];
      if (key.kind !== "scalar") {
        this.problems.push(error("yaml-key", "a key must be text, not a list or mapping", key, QUOTE_BRACES));
      } else if (key.plain && key.text === "<<") merged.push(...(value.kind === "list" ? value.items : [value]));
      else {
        const first = seen.get(key.text);
        if (first) {
          const message = `duplicate key "${key.text}", first set on line ${positionOf(first).line}`;
          this.problems.push(error("duplicate-key", message, key));
        } else {
          seen.set(key.text, key);
          entries.push({ key, value });
        }
      }
    }
    for (const other of merged) {
      if (other.kind !== "map") this.problems.push(error("yaml-merge", "<< takes a mapping or a list of them", other));
      for (const entry of other.kind === "map" ? other.entries : []) {
        if (!seen.has(entry.key.text)) entries.push(entry);
        seen.set(entry.key.text, entry.key);
      }
    }
    return { kind: "map", source: this.source, start, end, entries, aliased: merged.length > 0 };
  }
}

function eventsOf(source: Source): Event[] {
  try {
    return parseEvents(source.text, { maxDepth: limit("NESTING") });
  } catch (thrown) {
    throw thrown instanceof YAMLException ? syntaxProblem(source, thrown) : thrown;
  }
}

/** Parses a file that holds one document. An empty file is an empty mapping. */
export function parseYaml(source: Source): YamlNode {
  const builder = new Builder(source, eventsOf(source));
  const [first, second] = builder.documents().filter((document) => !isNull(document));
  if (second) {
    const start = Math.max(0, source.text.lastIndexOf("\n---", second.start) + 1);
    const span = { source, start, end: start + 3 };
    const message = "a second YAML document starts here; a project file holds exactly one";
    builder.problems.push(error("second-document", `line ${positionOf(span).line}: ${message}`, span));
  }
  if (builder.problems.length > 0) throw new Problem(builder.problems);
  return first ?? { kind: "map", source, start: 0, end: 0, entries: [] };
}
