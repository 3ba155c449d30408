/** Targets, such as `role("button", "Save")`: reading and writing them. */
import { own } from "../../../core/json.ts";
import { suggestion } from "../../../core/suggest.ts";
import type { Attributes } from "../syntax/attributes.ts";
import { valueText, type Written, type WrittenCall } from "../syntax/write.ts";
import type { Target } from "./action.ts";

/** Each call with its JSON type and the keys of its arguments. */
const CALLS: Record<string, [type: Target["type"], ...keys: string[]]> = {
  css: ["css", "selector"],
  ref: ["ref", "value"],
  role: ["role", "role", "name"],
  text: ["text", "value", "exact"],
  testid: ["test_id", "value"],
  label: ["label", "value"],
  placeholder: ["placeholder", "value"],
  automation_id: ["automation_id", "value"],
  visual_point: ["visual_point", "snapshot", "x", "y"],
};
const KINDS: Record<string, string> = { exact: "boolean", x: "number", y: "number" };

function hasKind(value: unknown, kind: string): boolean {
  const actual: string = typeof value;
  return actual === kind;
}

export function readTarget(from: Attributes, key: string): Target {
  const call = from.value(key);
  if (call.kind !== "call") return from.refuse("type", key, `${key} must be a target, such as css("#save")`);
  const [type, ...keys] = own(CALLS, call.name) ??
    from.refuse(
      "target_invalid",
      key,
      `unknown target ${call.name}()${suggestion(call.name, Object.keys(CALLS), "valid")}`,
    );
  const values = call.items.map((item) => item.kind === "scalar" ? item.value : undefined);
  if (type === "text" && values.length === 1) values.push(false);
  const fits = (name: string, at: number): boolean => hasKind(values[at], KINDS[name] ?? "string");
  if (values.length !== keys.length || !keys.every(fits)) {
    const form = keys.map((name) => name === "exact" ? "true" : KINDS[name] ? name : `"${name}"`).join(", ");
    from.refuse("target_invalid", key, `write this target as ${call.name}(${form})`);
  }
  const target = { type, ...Object.fromEntries(keys.map((name, at) => [name, values[at]])) } as Target;
  if (target.type === "ref" && /^@u\d+$/.test(target.value)) {
    from.refuse("target_observation_only", key, `${target.value} is evidence, and cannot be acted on`);
  }
  return target;
}

/** A target that can be found again and again. `noun` names the error: `<noun>_target_unstable`. */
export function readStableTarget(from: Attributes, key: string, noun: string): Target {
  const target = readTarget(from, key);
  if (target.type !== "ref" && target.type !== "visual_point") return target;
  const message = `${target.type}() belongs to one observation; use role, text, testid, label, placeholder or css`;
  return from.refuse(`${noun}_target_unstable`, key, message);
}

export function targetCall(target: Target): WrittenCall {
  const fields: Record<string, Written> = target;
  const call = target.type === "test_id" ? "testid" : target.type;
  const [, ...keys] = CALLS[call];
  return { call, items: keys.map((key) => fields[key]).filter((item) => item !== false) };
}

/** As a suite writes it. */
export function targetText(target: Target): string {
  return valueText(targetCall(target));
}
