/**
 * A departure is a way in which a server is known to differ from its description. It names a violation closely enough
 * that another one does not pass for it, and loosely enough that it still fits when ids and list lengths change.
 */
import { isObject, type Json, typeOf } from "../../core/json.ts";
import { formatPointer, pointerKeys, valueAt } from "../../query/pointer.ts";
import type { Payload } from "./content.ts";
import type { MessageVerdict } from "./exchange.ts";
import { essence } from "./media.ts";
import { NOT_CHECKED, type Violation } from "./violation.ts";

export interface Departure {
  in: "request" | "response";
  /** A JSON Pointer, in which `*` stands for any one key or index. Absent for the message as a whole. */
  at?: string;
  rule: string;
  /** What was there: the status, the media type, the value's type, or the property that is missing or extra. */
  found?: string;
}

/** A request or a response, as it was checked. */
export interface Checked {
  side: Departure["in"];
  payload: Payload;
  status?: number;
}

/** An index, a number or an id, which the next run will not repeat. */
const VARYING_KEY = /^\d+$|^[\da-f-]{20,}$|aat[\da-z]{4,}/i;

function foundBy({ path, rule, property }: Violation, { payload, status }: Checked): string | undefined {
  if (property !== undefined) return property;
  if (rule === "status") return String(status);
  if (rule === "content") return essence(payload.contentType ?? "") || undefined;
  const body: Json | undefined = payload.json;
  const value = body === undefined || path === "/" ? body : valueAt(body, pointerKeys(path));
  if (value === undefined) return undefined;
  if (rule === "type") return typeOf(value);
  const isMember = (rule === "enum" || rule === "const") && !isObject(value) && !Array.isArray(value);
  return isMember && !VARYING_KEY.test(JSON.stringify(value)) ? JSON.stringify(value) : undefined;
}

export function departureOf(violation: Violation, checked: Checked): Departure {
  const { path, rule } = violation;
  const keys = path === "/" ? [] : pointerKeys(path);
  const at = formatPointer(keys.map((key) => VARYING_KEY.test(key) ? "*" : key));
  return { in: checked.side, at: at || undefined, rule, found: foundBy(violation, checked) };
}

/** Whether `pinned`, which a person may have widened with a `*` or by leaving out `found`, takes in `seen`. */
export function covers(pinned: Departure, seen: Departure): boolean {
  const wanted = (pinned.at ?? "").split("/");
  const actual = (seen.at ?? "").split("/");
  return pinned.in === seen.in && pinned.rule === seen.rule && (pinned.found ?? seen.found) === seen.found &&
    wanted.length === actual.length && wanted.every((key, index) => key === "*" || key === actual[index]);
}

export interface PinnedVerdict extends MessageVerdict {
  /** The violations that the project has pinned. They do not count against `valid`. */
  pinned?: Violation[];
}

/** Moves the violations that are pinned out of a verdict's errors. */
export function withPins(verdict: MessageVerdict, pins: readonly Departure[], checked: Checked): PinnedVerdict {
  const isPinned = (violation: Violation) => pins.some((pin) => covers(pin, departureOf(violation, checked)));
  const { errors: all, compilationWarnings: reasons = [] } = verdict;
  const notApplied = reasons.map((message) => ({ path: "/", rule: NOT_CHECKED, message }));
  const pinned = [...all, ...notApplied].filter(isPinned);
  if (pinned.length === 0) return verdict;
  const errors = all.filter((violation) => !pinned.includes(violation));
  const [unapplied] = notApplied.filter((violation) => !pinned.includes(violation));
  if (errors.length > 0 || !unapplied) return { valid: errors.length === 0, errors, pinned };
  return { valid: false, errors, pinned, compilationWarnings: reasons, skipped: true, skipReason: unapplied.message };
}
