/** What must hold when one item is read: it is as it was written, and nothing else has changed it. */
import { accessor } from "../../../author/draft/model.ts";
import { factsOf } from "../../../contract/openapi/mod.ts";
import { jsonEquals } from "../../../core/decimal.ts";
import type { Json } from "../../../core/json.ts";
import { showValue } from "../../../core/text.ts";
import { valueText } from "../../../expr/values.ts";
import { bodyInputs, type Endpoint, isMergePatch, responseSchema } from "../map/endpoint.ts";
import { type Entity, entityOf, isBlank, isBookkeeping, isMadeUp, isTidied } from "../model/fields.ts";
import { lastKey, type Leaf, leavesOf, surePlaceIn, valueAt } from "../model/fields.ts";
import { isAbsent, isAccepted, type Move } from "../model/move.ts";
import { type Happening, isBeneath, type Thing, type Written } from "../model/thing.ts";
import type { World } from "../model/world.ts";
import { type Check, sentValue, type Violation } from "./violation.ts";

/** Text that fits its declared length and came back cut, or that came back in the wrong encoding. */
function isDamaged({ value, move }: Written, found: Json | undefined): boolean {
  if (typeof value !== "string" || typeof found !== "string") return false;
  if (move.odd?.strategy === "unicode") return /[\uFFFD?Ã]/.test(found) && /[^ -~]/.test(value);
  const isCut = found !== "" && found.length < value.length && value.startsWith(found);
  return move.odd?.strategy === "at-max-length" && isCut;
}

/** Whether a field that does not read back was lost, rather than tidied, computed or never meant to be shown. */
function isLost(world: World, thing: Thing, written: Written, found: Json | undefined, isShown: boolean): boolean {
  const { value, old, move, keys, inputKeys, isEchoed } = written;
  if (isDamaged(written, found)) return true;
  if (isTidied(value, found) || (found === undefined && !isShown)) return false;
  const isOdd = move.odd?.input === inputKeys[0];
  const isUnchanged = old !== undefined && jsonEquals(found ?? null, old);
  if (value === null && isMergePatch(move.endpoint)) return isUnchanged && isMadeUp(old);
  // A server may take a strange value and keep something else, or take a null or an empty one to mean "no change".
  if (isOdd || isBlank(value)) return isEchoed && isUnchanged && !isBlank(value);
  if (isEchoed) return true;
  const { stored, rewritten } = world.lessons.ofResource(thing.resource);
  if (isMadeUp(value) && isBlank(found) && rewritten.has(keys.join("."))) return false;
  if (isMadeUp(value)) return isBlank(found) || (isUnchanged && isMadeUp(old) && !isDerived(thing, written));
  const isWritable = stored.get(keys.join("."))?.size === 2;
  const isNothing = isBlank(found) || found === 0 || found === false;
  return isWritable && (move.endpoint.role === "create" ? isNothing : isUnchanged);
}

/** Whether what a field held was made from another field, as a slug is from a title. */
function isDerived({ marks }: Thing, { keys, old }: Written): boolean {
  return marks.some((mark) => mark.keys.join() !== keys.join() && isTidied(mark.value, old));
}

function lostWrites(world: World, thing: Thing, read: Endpoint, entity: Entity): Violation[] {
  return [...thing.written.values()].filter(({ isRead }) => !isRead).flatMap((written): Violation | [] => {
    const keys = surePlaceIn(entity.value, written.keys, written.move.endpoint);
    const found = valueAt(entity.value, keys);
    const schema = responseSchema(read, [...entity.keys, ...keys]);
    const wasRead = valueAt(thing.lastRead?.entity.value, keys) !== undefined;
    const isShown = schema
      ? !factsOf(schema).writeOnly
      : wasRead || (written.old !== undefined && !responseSchema(read));
    if (!isLost(world, thing, written, found, isShown)) return [];
    const { endpoint: target } = written.move;
    const field = accessor("body", [...entity.keys, ...keys]);
    const mayBeRecased = isMadeUp(written.value) && !written.isEchoed && !written.move.odd;
    return {
      check: "lost-write",
      target,
      about: keys.join("."),
      sentence: `${target.name} accepted a value for ${keys.join(".")}, but ${read.name} does not give it back.`,
      got: `${showValue(found)}, not ${showValue(written.value)}`,
      causes: [written.move, thing.lastRead?.move],
      mayBeLag: true,
      expect: (recall) => {
        if (written.value === null) return { check: [`!has(${field}) || ${field} in [null, ""]`] };
        return { check: [`${field}${mayBeRecased ? ".lowerAscii()" : ""} == ${sentValue(recall, written)}`] };
      },
    };
  });
}

function takes(endpoint: Endpoint, { keys }: Leaf): boolean {
  return bodyInputs(endpoint).some((input) => input.keys.every((key, index) => key === keys[index]));
}

/** Whether an update could rightly have changed a field that it did not send. */
function explains({ move: { endpoint }, sent = [] }: Happening, before: Leaf, now: Json | undefined): boolean {
  if (endpoint.method === "PUT" && takes(endpoint, before)) return true;
  const isSent = sent.some(({ keys }) => lastKey({ keys }) === lastKey(before) || keys[0] === before.keys[0]);
  if (isSent || sent.some(({ value }) => isMadeUp(value) && isTidied(value, now))) return true;
  if (endpoint.method === "POST" && takes(endpoint, before)) return true;
  // One flag or state may follow from another, but not from free text. Made-up text follows from nothing.
  return !isMadeUp(before.value) && !sent.every(({ value }) => isMadeUp(value));
}

/** Whether an update of another item of its kind sent the very value that a field now has. */
function spillsOver({ move, sent = [] }: Happening, thing: Thing, before: Leaf, now: Json | undefined): boolean {
  const isSame = (leaf: Leaf): boolean => lastKey(leaf) === lastKey(before) && jsonEquals(leaf.value, now ?? null);
  return move.endpoint.subject === thing.resource && !isBlank(now) && sent.some(isSame);
}

/** The write to blame for a field that has changed since the last read, if it should not have. */
function blameFor(thing: Thing, before: Leaf, now: Json | undefined): Happening | undefined {
  const { happenings, resource, marks, written } = thing;
  const { update: updates = [], elsewhere = [], intrusion = [], refused = [] } = Object.groupBy(
    happenings,
    ({ kind }) => kind,
  );
  if (updates.length + elsewhere.length === 0) return intrusion.at(-1) ?? refused.at(-1);
  if (updates.some((update) => explains(update, before, now))) return undefined;
  const spill = elsewhere.length === 1 && spillsOver(elsewhere[0], thing, before, now) ? elsewhere[0] : undefined;
  if (spill && updates.length + intrusion.length === 0) return spill;
  const listsOfText = [...written.values()].filter(({ value }) => Array.isArray(value) && value.some(isMadeUp));
  const isOwnText = [...marks, ...listsOfText].some(({ keys, value }) =>
    lastKey({ keys }) === lastKey(before) && isTidied(value, before.value)
  );
  const isWritable = [resource.create, ...resource.updates].some((endpoint) => takes(endpoint, before));
  const isPlainValue = isWritable && !isMadeUp(valueText(before.value).toLowerCase());
  if (!isOwnText && (elsewhere.length > 0 || !isPlainValue)) return undefined;
  return intrusion.at(-1) ?? updates.at(-1) ?? elsewhere.at(-1);
}

/** `what` completes "it changed …", such as `the title that getPet gives`. */
function blamed({ kind, move }: Happening, what: string): Pick<Violation, "check" | "target" | "sentence"> {
  const { endpoint: target, as } = move;
  const { name } = target;
  if (kind === "refused") return { check: "refusal-changed", target, sentence: `${name} was refused, yet it ${what}.` };
  if (kind === "update") {
    return { check: "side-effect", target, sentence: `${name} ${what}, which it was not asked to change.` };
  }
  if (kind === "elsewhere") {
    return { check: "side-effect", target, sentence: `${name}, called for one item, ${what} for another.` };
  }
  return as === undefined
    ? { check: "wrong-parent", target, sentence: `${name}, called through another parent, ${what}.` }
    : {
      check: "stranger-access",
      target,
      sentence: `${name}, called as ${as} on an item that is not theirs, ${what}.`,
    };
}

function changedFields(world: World, thing: Thing, read: Endpoint, entity: Entity): Violation[] {
  const { lastRead } = thing;
  if (!lastRead) return [];
  const { volatile } = world.lessons.ofResource(thing.resource);
  const changes = leavesOf(lastRead.entity.value).flatMap((before): Violation | [] => {
    const name = before.keys.join(".");
    const now = valueAt(entity.value, before.keys);
    const isSame = jsonEquals(before.value, now ?? null) || (isBlank(before.value) && isBlank(now));
    if (isSame || volatile.has(name) || isBookkeeping(before)) return [];
    const happening = blameFor(thing, before, now);
    if (!happening) return [];
    const field = accessor("body", [...entity.keys, ...before.keys]);
    const seen = { move: lastRead.move.id, name: `first ${lastKey(before)}`, expression: field };
    return {
      ...blamed(happening, `changed the ${name} that ${read.name} gives`),
      got: `${showValue(now)}, not ${showValue(before.value)}`,
      causes: [lastRead.move, happening.move],
      mayBeLag: true,
      expect: (recall) => ({ check: [`${field} == ${recall(seen)}`] }),
    };
  });
  return changes.slice(0, 1);
}

/** A thing that nothing should have removed is not there. */
function vanished(world: World, thing: Thing, read: Move, status: number | undefined): Violation[] {
  const { happenings, resource, lastRead } = thing;
  const mayRemove = ({ kind, move, sent = [] }: Happening): boolean => {
    const other = world.subjectOf(move);
    if (kind === "update") return !sent.every(({ value }) => isMadeUp(value));
    // A new item may take the place of an old one, and a parent may go with its last child.
    return kind === "elsewhere" &&
      (move.endpoint.role !== "delete" || (other !== undefined && isBeneath(other, thing)));
  };
  if (happenings.some(mayRemove) || !world.lessons.ofResource(resource).isReadable) return [];
  const { name } = read.endpoint;
  const happening = happenings.find(({ kind }) => kind === "intrusion") ?? (lastRead && happenings.at(-1));
  const common = { about: "gone", got: String(status), mayBeLag: true, expect: () => ({}) };
  if (happening) {
    return [{
      ...common,
      ...blamed(happening, `removed what ${name} gives`),
      causes: [lastRead?.move, happening.move],
    }];
  }
  const sentence = `${resource.create.name} succeeded, but ${name} does not find what it made.`;
  return [{ ...common, check: "lost-write", target: resource.create, sentence, causes: [] }];
}

export const checkItem: Check = (world, move, reply) => {
  const { endpoint } = move;
  const thing = endpoint.role === "read" ? world.subjectOf(move) : undefined;
  if (thing?.state !== "live" || move.as !== undefined || move.odd || world.misplacedIn(move)) return [];
  if (isAbsent(reply)) return vanished(world, thing, move, reply.status);
  const entity = isAccepted(reply) ? entityOf(reply.body, thing.resource) : undefined;
  if (!entity) return [];
  const changed = changedFields(world, thing, endpoint, entity);
  return changed.length > 0 ? changed : lostWrites(world, thing, endpoint, entity);
};
