/** A message's bytes to JSON, with zero values present so that plans can extract and assert them. */
import type { Json, JsonObject } from "../../core/json.ts";
import { type Field, protobuf, protojson, type Root, type Type } from "./library.ts";
import { is64Bit, jsonName, mayBeAbsent, messageSlot, typeAt } from "./slot.ts";

type Decoded = Record<string, unknown>;

function base64(bytes: unknown): string {
  return Uint8Array.from(bytes as Uint8Array ?? []).toBase64();
}

/** The shortest decimal that is the same 32-bit float: 0.1, not 0.10000000149011612. */
function shortestFloat(value: number): number {
  for (let digits = 1; digits < 9; digits++) {
    const rounded = Number(value.toPrecision(digits));
    if (Math.fround(rounded) === value) return rounded;
  }
  return Number(value.toPrecision(9));
}

function single(field: Field, value: unknown): Json {
  const target = field.resolvedType;
  if (target instanceof protobuf.Type) return messageJson(target, value as Decoded ?? target.create());
  if (target) {
    return target.fullName === ".google.protobuf.NullValue" ? null : target.valuesById[value as number] ?? value;
  }
  if (field.type === "bytes") return base64(value);
  if (is64Bit(field.type) || (typeof value === "number" && !Number.isFinite(value))) return String(value);
  return field.type === "float" ? shortestFloat(value as number) : value as Json;
}

function fieldJson(field: Field, value: unknown): Json {
  if (field.repeated) return (value as unknown[]).map((item) => single(field, item));
  if (!(field instanceof protobuf.MapField)) return single(field, value);
  const keyText = (key: string) =>
    is64Bit(field.keyType) ? String(protobuf.util.longFromKey(key, /^[uf]/.test(field.keyType))) : key;
  return Object.fromEntries(
    Object.entries(value as Decoded).map(([key, item]) => [keyText(key), single(field as Field, item)]),
  );
}

/** An `Any` as JSON. One whose type is unknown, or whose bytes do not fit it, keeps those bytes as `value`. */
export function anyJson(url: string, bytes: Uint8Array, ...roots: Root[]): JsonObject {
  const type = typeAt(url, ...roots);
  try {
    if (type) {
      const inner = decodeMessage(type, bytes);
      return messageSlot(type).kind === "message"
        ? { "@type": url, ...inner as JsonObject }
        : { "@type": url, value: inner };
    }
  } catch { /* shown as bytes below */ }
  return { "@type": url, value: base64(bytes) };
}

function messageJson(type: Type, message: Decoded): Json {
  if (type.fullName === ".google.protobuf.Any") {
    const url = message[type.fieldsById[1].name];
    const bytes = message[type.fieldsById[2].name];
    return url ? anyJson(url as string, Uint8Array.from(bytes as Uint8Array), type.root) : {};
  }
  if (type.fullName === ".google.protobuf.FloatValue") return single(type.fields.value, message.value);
  if (messageSlot(type).kind !== "message") return protojson.toJson(type, message) as Json;
  const present = type.fieldsArray.filter((field) => !mayBeAbsent(field) || Object.hasOwn(message, field.name));
  return Object.fromEntries(present.map((field) => [jsonName(field), fieldJson(field, message[field.name])]));
}

export function decodeMessage(type: Type, bytes: Uint8Array): Json {
  return messageJson(type, type.decode(bytes) as unknown as Decoded);
}
