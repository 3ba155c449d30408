/** Reading a file that holds one block, and the blocks inside a block. */
import type { Diagnostic, Source } from "../../../core/diagnostic.ts";
import { suggestion } from "../../../core/suggest.ts";
import { Attributes, type Family, specProblem } from "./attributes.ts";
import { type Block, parseAcl } from "./parse.ts";

/** What follows a block's name: nothing, any text, or an id. */
export type Label = "none" | "name" | "id";

/** A reader for a block, once its label is known to be of the right kind. */
export function readerOf(block: Block, parentPath: string, label: Label, family: Family = "spec"): Attributes {
  const { name, labels } = block;
  const from = new Attributes(block, [parentPath, name, labels[0]].filter(Boolean).join("."), family);
  if (label === "none" && labels.length > 0) from.refuse("label_unexpected", undefined, `${name} takes no label`);
  if (label !== "none" && (labels.length !== 1 || !labels[0].trim())) {
    from.refuse("label_required", undefined, `${name} needs one label: ${name} "name" { … }`);
  }
  if (label === "id" && !isId(labels[0])) {
    from.refuse("identifier_invalid", undefined, "an id is 1 to 64 ASCII letters, digits, _ or -");
  }
  return from;
}

export function isId(text: string): boolean {
  return /^[\w-]{1,64}$/.test(text);
}

/** The one block of a file, which must be called `name`. */
export function onlyBlock(
  source: Source,
  name: string,
  { label, warnings, family = "spec" }: { label: Label; warnings?: Diagnostic[]; family?: Family },
): Attributes {
  const file = parseAcl(source, warnings);
  const stray = file.blocks.find((block, at) => at > 0 || block.name !== name) ?? [...file.attributes.values()][0]?.key;
  if (stray || file.blocks.length === 0) {
    const message = `this file must hold one ${name} ${label === "none" ? "" : '"name" '}{ … } and nothing else`;
    throw specProblem(`${name}_required`, name, message, stray ?? file, undefined, family);
  }
  return readerOf(file.blocks[0], "", label, family);
}

/** Refuses any block inside `parent` that has none of these names. */
export function allowBlocks(parent: Attributes, ...names: string[]): void {
  const other = parent.block.blocks.find(({ name }) => !names.includes(name));
  if (!other) return;
  const message = `unknown block "${other.name}" in ${parent.block.name}${suggestion(other.name, names, "valid")}`;
  new Attributes(other, `${parent.path}.${other.name}`, parent.family).refuse("block_unknown", undefined, message);
}

/** The blocks of one name inside `parent`. No two may have the same label. */
export function blocksOf(parent: Attributes, name: string, label: Label, least: 0 | 1): Attributes[] {
  const found = parent.block.blocks.filter((block) => block.name === name)
    .map((block) => readerOf(block, parent.path, label, parent.family));
  if (found.length < least) parent.refuse(`${name}_required`, undefined, `${parent.block.name} needs a ${name} block`);
  const seen = new Set<string | undefined>();
  for (const from of found) {
    const id = from.block.labels.at(0);
    if (seen.has(id)) from.refuse(`${name}_duplicate`, undefined, `there is already a ${name}${id ? ` "${id}"` : ""}`);
    seen.add(id);
  }
  return found;
}

/** Reads a block that holds only attributes, and refuses those that `read` did not ask for. */
export function readLeaf<T>(from: Attributes, read: (from: Attributes) => T): T {
  allowBlocks(from);
  const value = read(from);
  from.finish();
  return value;
}

/** Reads the one block of this name, which has no label and holds only attributes. */
export function readSection<T>(parent: Attributes, name: string, read: (from: Attributes) => T): T {
  return readLeaf(blocksOf(parent, name, "none", 1)[0], read);
}
