/** JSON text to a message's bytes. */
import { plainDigits } from "../../core/decimal.ts";
import { messageOf, problem } from "../../core/diagnostic.ts";
import { ExactNumber, isObject, type Json, parseJson, withDoubles } from "../../core/json.ts";
import { suggestion } from "../../core/suggest.ts";
import { protojson, type Type } from "./library.ts";
import { fieldNamed, fieldSlot, is64Bit, jsonName, messageSlot, type Slot, typeAt } from "./slot.ts";

/** Hands a 64-bit number over as text, which keeps its digits, and finds unknown fields while their path is known. */
function prepare(slot: Slot, value: Json, path: string): unknown {
  if (slot.kind === "scalar" && is64Bit(slot.type) && value instanceof ExactNumber) {
    return plainDigits(value).replace(/\.0+$/, "");
  }
  if (slot.kind === "scalar" && slot.type === "bytes" && typeof value === "string" && !/^[\w+/-]*={0,2}$/.test(value)) {
    throw new Error(`${path.slice(1)} is bytes, so its value must be base64`);
  }
  if (slot.kind === "list" && Array.isArray(value)) {
    return value.map((item, i) => prepare(slot.element, item, `${path}.${i}`));
  }
  if (!isObject(value) || slot.kind === "scalar" || slot.kind === "list") return withDoubles(value);
  const packed = slot.kind === "open" && slot.type.name === "Any"
    ? typeAt(String(value["@type"]), slot.type.root)
    : undefined;
  const inner = packed ? messageSlot(packed) : slot;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => {
      if (inner.kind === "map") return [key, prepare(inner.element, item, `${path}.${key}`)];
      if (inner.kind !== "message") return [key, packed ? prepare(inner, item, path) : withDoubles(item)];
      const field = fieldNamed(inner.type, key);
      if (field || (packed && key === "@type")) {
        return [key, field ? prepare(fieldSlot(field), item, `${path}.${key}`) : item];
      }
      const hint = suggestion(key, inner.type.fieldsArray.map(jsonName), "fields");
      throw new Error(`unknown field "${`${path}.${key}`.slice(1)}"${hint}`);
    }),
  );
}

/** Throws a `Problem` when the text is not JSON or does not fit the type. Empty text is the empty message. */
export function encodeMessage(type: Type, text: string): Uint8Array {
  try {
    const json = prepare(messageSlot(type), parseJson(text.trim() || "{}"), "");
    return type.encode(protojson.fromJson(type, json)).finish();
  } catch (cause) {
    const reason = cause instanceof SyntaxError ? "it is not valid JSON" : messageOf(cause).replace(/^\./, "");
    throw problem("bad-message", `the message is not a ${type.fullName.slice(1)}: ${reason}`, { cause });
  }
}
