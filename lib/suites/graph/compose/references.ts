/** The places where a step reads another: finding them, and pointing them elsewhere. */
import type { Span } from "../../../core/diagnostic.ts";
import { type Dictionary, mapValues, spanOf } from "../../../core/shape/mod.ts";
import { spanWithin } from "../../../expr/mistake.ts";
import { readsOf } from "../../../expr/reads.ts";
import type { StepFile } from "../format/step.ts";
import { splitReference, type ValueSource } from "../format/value.ts";
import type { BoundNode } from "../project/bound.ts";
import { namesOf } from "../project/graph.ts";
import { edited, mapExpressions, type Reading, type Site, sitesOf, treeOf } from "./expressions.ts";
import { type Naming, stepReadBy } from "./names.ts";

export interface Reference {
  step: string;
  /** Absent when an expression reads the step as a whole. */
  name?: string;
  /** `list` is an output to select from, and `expression` one that an expression reads. */
  kind: "output" | "list" | "input" | "expression";
  /** The input of the reading step that takes it whole. */
  into?: string;
  span(): Span | undefined;
}

/** With no plan at hand, only `{{step.output}}` and `steps.name` are known to name steps. */
const NO_STEPS: Naming = { hasStep: () => false, declares: () => false };

/** The cleanup that a step writes is part of it, wherever composing has put it. */
export function readingOf(step: Reading & { node?: string | BoundNode }): Reading {
  return typeof step.node === "object" ? { ...step, cleanup: step.node.pairing?.written } : step;
}

function ownNames({ values = {}, save = {}, node }: Reading & { node?: string | BoundNode }): OwnNames {
  if (typeof node === "object") return { inputs: namesOf(node.inputs), outputs: namesOf(node.outputs) };
  return { inputs: Object.keys(values), outputs: Object.keys(save) };
}

type OwnNames = Parameters<typeof stepReadBy>[3];

export function referencesOf(step: Reading & { node?: string | BoundNode }, naming: Naming = NO_STEPS): Reference[] {
  const found: Reference[] = [];
  const add = (kind: Reference["kind"], text: string | undefined, span: Reference["span"], into?: string): void => {
    if (text === undefined) return;
    const [id, name] = splitReference(text);
    found.push({ step: id, name, kind, into, span });
  };
  for (const selection of Object.values(step.selections ?? {})) {
    add("list", selection.from, () => spanOf(selection, "from"));
  }
  for (const [input, source] of Object.entries(step.values ?? {})) {
    add(source.select ? "list" : "output", source.from, () => spanOf(source, "from"), input);
    add("input", source.fromInput, () => spanOf(source, "fromInput"), input);
  }
  // A mutation's values belong to the step that is made for it.
  for (const site of sitesOf({ ...readingOf(step), mutations: undefined })) {
    for (const read of readsOf(treeOf(site))) {
      const named = stepReadBy(read, site, naming, ownNames(step));
      const span = (): Span | undefined => spanWithin(site.span(), site.text, read);
      if (named) found.push({ step: named.step, name: named.output, kind: "expression", span });
    }
  }
  return found;
}

/** A site's text with the steps that it reads renamed. */
function renameIn(site: Site, own: OwnNames, rename: (id: string) => string): string {
  const naming = { hasStep: (id: string) => rename(id) !== id, declares: () => false };
  let { text } = site;
  for (const read of readsOf(treeOf(site)).toSorted((a, b) => b.start - a.start)) {
    const id = stepReadBy(read, site, naming, own)?.step;
    if (id === undefined || rename(id) === id) continue;
    const renamedId = rename(id);
    const written = text.slice(read.start, read.end);
    const old = read.name === "steps" ? /^steps\s*(?:\.\s*\w+|\[.*?\])/s.exec(written)?.[0] ?? written : id;
    const isPlain = read.form === "output" || /^[A-Za-z_]\w*$/.test(renamedId);
    const replacement = isPlain ? renamedId : `steps['${renamedId}']`;
    text = text.slice(0, read.start) + replacement + text.slice(read.start + old.length);
  }
  return text;
}

/** A copy of a step in which its own id and every step that it names have been through `rename`. */
export function renamed<T extends Reading & { node?: string | BoundNode }>(step: T, rename: (id: string) => string): T {
  const own = ownNames(step);
  const reference = (text: string): string => text.replace(/^[^.]*/, rename);
  const sources = (values: Dictionary<ValueSource>): Dictionary<ValueSource> =>
    mapValues(values, (source) => edited(source, { from: reference, fromInput: reference }));
  const copy = edited(mapExpressions(readingOf(step), (site) => renameIn(site, own, rename)), {
    id: rename,
    via: rename,
    dependsOn: (ids) => ids.map(rename),
    values: sources,
    selections: (all) => mapValues(all, (selection) => edited(selection, { from: reference })),
  });
  const { node } = step;
  if (typeof node !== "object") return copy as T;
  const { cleanup: written, ...rest } = copy;
  const reads = (step as { reads?: string[] }).reads?.map(rename);
  const pairing = node.pairing?.written ? { ...node.pairing, written } : node.pairing;
  const bound: Reading & { reads?: string[]; node: BoundNode } = {
    ...rest,
    reads,
    node: pairing === node.pairing ? node : { ...node, pairing },
  };
  return bound as unknown as T;
}

/**
 * A step whose checks and cleanup read its own outputs as `outputs.id` rather than by its id. Then each copy of the
 * step, such as a mutation or a fuzz case, reads what it got itself.
 */
export function readingOwnOutputs(step: StepFile, id: string): StepFile {
  const { check, cleanup, receive } = step;
  if (!check && !cleanup) return step;
  const own = ownNames(step);
  const rename = (other: string): string => (other === id ? "outputs" : other);
  return { ...step, ...mapExpressions({ check, cleanup, receive }, (site) => renameIn(site, own, rename)) };
}
