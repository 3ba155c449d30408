/** What sits at each position in the JSON form of a message. */
import { type Field, protobuf, type Type } from "./library.ts";

export type Slot =
  | { kind: "message"; type: Type }
  | { kind: "list" | "map"; element: Slot }
  /** `type` is a protobuf scalar, `enum`, or `Timestamp`, `Duration` or `FieldMask`. */
  | { kind: "scalar"; type: string; members?: string[] }
  /** Any JSON at all: `Struct`, `Value`, `ListValue`, and `Any`, whose type only a value reveals. */
  | { kind: "open"; type: Type };

const WRAPPER = /^(Double|Float|U?Int(32|64)|Bool|String|Bytes)Value$/;

export function messageSlot(type: Type): Slot {
  if (type.parent?.fullName !== ".google.protobuf") return { kind: "message", type };
  if (WRAPPER.test(type.name) && type.fields.value) return { kind: "scalar", type: type.fields.value.type };
  if (["Timestamp", "Duration", "FieldMask"].includes(type.name)) return { kind: "scalar", type: type.name };
  return { kind: ["Struct", "Value", "ListValue", "Any"].includes(type.name) ? "open" : "message", type };
}

export function fieldSlot(field: Field): Slot {
  const target = field.resolvedType;
  const element: Slot = target instanceof protobuf.Type
    ? messageSlot(target)
    : target
    ? { kind: "scalar", type: "enum", members: Object.keys(target.values) }
    : { kind: "scalar", type: field.type };
  return field.map ? { kind: "map", element } : field.repeated ? { kind: "list", element } : element;
}

/** A field's key in JSON. An extension's is its full name in brackets. */
export function jsonName(field: Field): string {
  const extension = field.declaringField;
  if (!extension) return field.jsonName ?? field.name;
  const scope = extension.fullName.slice(1, -extension.name.length);
  return `[${scope}${extension.protoName}]`;
}

/** The field that a request's key names, in either spelling. */
export function fieldNamed(type: Type, key: string): Field | undefined {
  return type.fieldsArray.find((field) => jsonName(field) === key || field.protoName === key);
}

/** Whether a reply may lack the field. Others are always there, at their zero value if need be. */
export function mayBeAbsent(field: Field): boolean {
  return !field.repeated && !field.map && (Boolean(field.hasPresence) || field.resolvedType instanceof protobuf.Type);
}

export function is64Bit(scalar: string): boolean {
  return scalar.endsWith("64");
}

/** The type that an `Any`'s URL names, looked for in each of `roots`. */
export function typeAt(url: string, ...roots: Type["root"][]): Type | undefined {
  const name = `.${url.slice(url.lastIndexOf("/") + 1)}`;
  return roots.map((root) => root.lookup(name, [protobuf.Type]) as Type | null).find(Boolean) ?? undefined;
}
