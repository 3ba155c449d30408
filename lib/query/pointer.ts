/** JSON Pointer (RFC 6901). */
import { problem } from "../core/diagnostic.ts";
import { isObject, type Json, own } from "../core/json.ts";

/** The keys that a pointer names, from the root down. */
export function parsePointer(pointer: string): string[] {
  if (pointer === "") return [];
  if (pointer[0] !== "/" || /~(?![01])/.test(pointer)) {
    const reason = pointer[0] === "/" ? 'write "~" as "~0"' : 'it must start with "/"';
    throw problem("bad-pointer", `invalid JSON Pointer ${JSON.stringify(pointer)}: ${reason}`);
  }
  return pointerKeys(pointer);
}

/** Like {@link parsePointer}, but it refuses nothing: real API descriptions hold pointers with a bare `~`. */
export function pointerKeys(pointer: string): string[] {
  return pointer.split("/").slice(1).map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
}

export function formatPointer(keys: readonly (string | number)[]): string {
  return keys.map((key) => `/${String(key).replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
}

const INDEX = /^(?:0|[1-9]\d*)$/;

/** The value at the end of `keys`, or `undefined` if there is none. */
export function valueAt(root: Json | undefined, keys: readonly string[]): Json | undefined {
  let value = root;
  for (const key of keys) {
    if (Array.isArray(value)) value = INDEX.test(key) ? value[Number(key)] : undefined;
    else value = isObject(value) ? own(value, key) : undefined;
  }
  return value;
}

/**
 * A copy of `root` with `value` at `keys`. Missing objects on the way are made, and `-` or the length appends to an
 * array. Gives `undefined` when a scalar or the end of an array is in the way.
 */
export function withValueAt(root: Json, keys: readonly string[], value: Json): Json | undefined {
  const containers: Json[] = [];
  for (let here: Json | undefined = root; containers.length < keys.length;) {
    containers.push(here ?? {});
    here = valueAt(here, [keys[containers.length - 1]]);
  }
  for (let depth = keys.length - 1; depth >= 0; depth--) {
    const container = containers[depth];
    const key = keys[depth];
    if (isObject(container)) value = { ...container, [key]: value };
    else if (Array.isArray(container) && (key === "-" || (INDEX.test(key) && Number(key) <= container.length))) {
      value = container.toSpliced(key === "-" ? container.length : Number(key), 1, value);
    } else return undefined;
  }
  return value;
}
