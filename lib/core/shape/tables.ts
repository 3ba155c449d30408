/** The key tables of a file format, for docs, from its shape. */
import type { RecordShape } from "./record.ts";
import type { Shape } from "./shape.ts";

export interface KeyTable {
  name: string;
  keys: { key: string; takes: string; required: boolean; doc: string }[];
}

/** A table for each mapping in the shape, outermost first. `seen` leaves out those of an earlier call. */
export function keyTables(shape: Shape<unknown>, seen: Set<object> = new Set()): KeyTable[] {
  const { name, fields } = shape as Partial<RecordShape<unknown>>;
  if (seen.has(fields ?? shape)) return [];
  seen.add(fields ?? shape);
  const inner = (shape.parts ?? []).flatMap((part) => keyTables(part, seen));
  if (!name || !fields) return inner;
  const keys = Object.entries(fields).map(([key, { shape, required, doc }]) => ({
    key,
    takes: shape.label,
    required,
    doc,
  }));
  return [{ name, keys }, ...inner];
}
