/** Writes a suite, and later edits it line by line, so that what a user wrote in it stays as it is. */
import { collecting, positionOf, problem, type Source } from "../../core/diagnostic.ts";
import { shortDigest } from "../../core/digest.ts";
import type { Json } from "../../core/json.ts";
import { displayPath } from "../../core/path.ts";
import { entryOf, toJson, type YamlNode } from "../../core/yaml/node.ts";
import { parseYaml } from "../../core/yaml/parse.ts";
import { toYaml } from "../../core/yaml/write.ts";
import { suiteHash } from "../../suites/spectest/hash.ts";
import { readSuite, type Scenario, type Suite } from "../../suites/spectest/format.ts";

/** It stands above each generated scenario, with a hash of the scenario's text. */
const MARK = /^ *# generated ([\da-f]{12})\s*$/;

function digestOf(lines: readonly string[]): string {
  return shortDigest(lines.join(" ").replace(/\s+/g, " ").trim());
}

function indented(value: unknown, indent: number): string[] {
  return toYaml(value).trimEnd().split("\n").map((line) => (line === "" ? line : " ".repeat(indent) + line));
}

function markedLines(scenario: Scenario, indent: number): string[] {
  const lines = indented([scenario], indent);
  return [`${" ".repeat(indent)}# generated ${digestOf(lines)}`, ...lines];
}

export function suiteText({ scenarios, version, ...rest }: Suite): string {
  const head = [
    "# An update rewrites only the scenarios that are still as they were generated. What you edit or add stays.",
    toYaml({ version: Number(version), ...rest }).trimEnd(),
  ];
  return [...head, "scenarios:", ...scenarios.flatMap((scenario) => markedLines(scenario, 2)), ""].join("\n");
}

/** From the first line up to, and not including, the last. */
interface Lines {
  from: number;
  to: number;
}

export class SuiteEditor {
  #lines: string[];
  #lineStarts: number[] = [0];
  #root: YamlNode;
  #byId = new Map<Json, YamlNode>();
  #edits: (Lines & { lines: string[] })[] = [];

  constructor(readonly source: Source) {
    this.#lines = source.text.split(/\r?\n/);
    for (const { index } of source.text.matchAll(/\n/g)) this.#lineStarts.push(index + 1);
    this.#root = parseYaml(source);
    for (const item of this.#items()) this.#byId.set(toJson(entryOf(item, "id")?.value ?? item), item);
  }

  /** Whether a scenario is still as it was generated. */
  isUntouched(id: string): boolean {
    const { from, to } = this.#scenario(id);
    return MARK.exec(this.#lines[from - 1] ?? "")?.[1] === digestOf(this.#lines.slice(from, to));
  }

  replaceScenario(scenario: Scenario): void {
    const { from, to, indent } = this.#scenario(scenario.id);
    this.#edits.push({ from: from - 1, to, lines: markedLines(scenario, indent) });
  }

  /** Sets or removes the `skip` of a scenario that the user has edited, and leaves its other lines alone. */
  setSkip(id: string, skip: string | undefined): void {
    const { node, to } = this.#scenario(id);
    const old = entryOf(node, "skip");
    const keyColumn = node.start - this.#lineStarts[this.#lineOf(node.start)];
    const lines = skip === undefined ? [] : indented({ skip }, keyColumn);
    this.#edits.push({ ...old ? this.#linesOf(old.key, old.value) : { from: to, to }, lines });
  }

  addScenarios(scenarios: readonly Scenario[]): void {
    const last = this.#items().at(-1);
    if (!last) return;
    const { to, indent } = this.#place(last);
    this.#edits.push({ from: to, to, lines: scenarios.flatMap((scenario) => markedLines(scenario, indent)) });
  }

  /** Adds entries to a mapping at the top, such as `setup`. */
  addEntries(key: string, entries: object): void {
    const old = entryOf(this.#root, key);
    if (old?.value.kind !== "map" || old.value.entries.length === 0) return this.set(key, entries);
    const line = this.#lineOf(old.key.start) + 1;
    const [first] = old.value.entries;
    this.#edits.push({
      from: line,
      to: line,
      lines: indented(entries, first.key.start - this.#lineStarts[this.#lineOf(first.key.start)]),
    });
  }

  /** Replaces a key at the top. The comments that stood on lines of their own within it are kept. */
  set(key: string, value: unknown): void {
    const old = entryOf(this.#root, key);
    const before = this.#lineOf(entryOf(this.#root, "scenarios")?.key.start ?? 0);
    const { from, to } = old ? this.#linesOf(old.key, old.value) : { from: before, to: before };
    const comments = this.#lines.slice(from, to).flatMap((line) => /(?<=^|\s)#.*/.exec(line) ?? []);
    this.#edits.push({ from, to, lines: [...comments, ...indented({ [key]: value }, 0)] });
  }

  /** Throws unless the edited text says exactly what `expected` does. */
  text(expected: Suite): string {
    const lines = [...this.#lines];
    const lastFirst = this.#edits.toReversed().sort((a, b) => b.from - a.from || b.to - a.to);
    for (const edit of lastFirst) lines.splice(edit.from, edit.to - edit.from, ...edit.lines);
    const text = lines.join(this.source.text.includes("\r\n") ? "\r\n" : "\n");
    const written = collecting([], () => readSuite({ path: this.source.path, text }));
    if (written && suiteHash(written) === suiteHash(expected)) return text;
    throw problem("uneditable", `${displayPath(this.source.path)} is laid out in a way that cannot be edited safely`, {
      advice: "write seed, setup and each scenario on lines of their own, without { } or anchors",
    });
  }

  #items(): readonly YamlNode[] {
    const list = entryOf(this.#root, "scenarios")?.value;
    return list?.kind === "list" ? list.items : [];
  }

  #scenario(id: string): Lines & { node: YamlNode; indent: number } {
    const node = this.#byId.get(id) ?? this.#root;
    return { node, ...this.#place(node) };
  }

  #place(node: YamlNode): Lines & { indent: number } {
    const lines = this.#linesOf(node, node);
    return { ...lines, indent: Math.max(0, this.#lines[lines.from].search(/\S/)) };
  }

  #linesOf(first: YamlNode, last: YamlNode): Lines {
    const end = this.source.text.slice(0, Math.max(last.end, first.end)).trimEnd().length;
    return { from: this.#lineOf(first.start), to: this.#lineOf(end - 1) + 1 };
  }

  #lineOf(offset: number): number {
    return positionOf({ source: this.source, start: offset, end: offset }).line - 1;
  }
}
