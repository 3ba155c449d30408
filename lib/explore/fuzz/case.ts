/** A fuzz case, and the description of a field that cases are made from. */
import type { Json, JsonNumber } from "../../core/json.ts";
import { shorten, showValue } from "../../core/text.ts";
import type { FuzzMode, Patch, PinnedCase } from "../../suites/graph/project/mod.ts";

/** A place in a built request. A body path has dots between its keys. */
export type Spot = Pick<Patch, "where" | "path">;

/** With no `value`, the input or the field is left out. */
export type Change = ({ input: string } | Spot) & { value?: Json };

export interface FuzzCase {
  /** Stable, such as `quantity.above-max`. */
  id: string;
  mode: FuzzMode;
  /** The kind of case, such as `above-max`. */
  strategy: string;
  changes: Change[];
}

export type FieldKind = "integer" | "decimal" | "string" | "enum" | "boolean" | "date" | "datetime" | "list" | "object";

/** An input, or a property of the OpenAPI operation that the template never sends. */
export interface Field {
  /** The start of its cases' ids. */
  name: string;
  at: { input: string } | Spot;
  kind: FieldKind;
  min?: JsonNumber;
  max?: JsonNumber;
  minLength?: number;
  maxLength?: number;
  matches?(text: string): boolean;
  /** An OpenAPI string format, such as `email`. */
  format?: string;
  members?: Json[];
  /** Known good values. */
  pool?: Json[];
  /** What leaving it out is, where that can be tried. */
  missing?: FuzzMode;
  /** What null is, where that can be sent. */
  nulled?: FuzzMode;
  /** The template leaves it out when it is empty, so an empty value cannot be sent. */
  dropsEmpty?: boolean;
  inHeader?: boolean;
}

export function changeName(change: Change): string {
  return "input" in change ? change.input : `${change.where}.${change.path}`;
}

/** `quantity=-1`, or `note=(256 characters)` for a long text. */
export function describeChanges(changes: readonly Change[]): string {
  return changes.map(({ value, ...at }) => {
    const length = typeof value === "string" ? [...value].length : 0;
    const shown = length > 40 ? `${shorten(showValue(value), 12)}" (${length} characters)` : showValue(value);
    return value === undefined ? `${changeName(at)} left out` : `${changeName(at)}=${shown}`;
  }).join(", ");
}

export function fromPinned({ id, mode, input, value, values = {}, patch = [] }: PinnedCase): FuzzCase {
  const changes: Change[] = [
    ...input ? [{ input, value }] : [],
    ...Object.entries(values).map(([name, one]) => ({ input: name, value: one })),
    ...patch.map(({ where, path, op, value }) => ({ where, path, value: op === "set" ? value ?? null : undefined })),
  ];
  return { id, mode, strategy: "pinned", changes };
}

export function toPinned({ id, mode, changes }: FuzzCase): PinnedCase {
  const inputs = changes.filter((change) => "input" in change);
  const patch = changes.filter((change) => "where" in change)
    .map(({ where, path, value }): Patch => ({ where, path, op: value === undefined ? "remove" : "set", value }));
  const varied = inputs.length > 1
    ? { values: Object.fromEntries(inputs.map(({ input, value }) => [input, value ?? null])) }
    : inputs[0];
  return { id, mode, ...varied, patch: patch.length > 0 ? patch : undefined };
}
