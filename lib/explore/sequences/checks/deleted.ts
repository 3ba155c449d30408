/** What was deleted is gone, and so is what lay beneath it. A soft delete, which leaves a mark, is allowed. */
import { jsonEquals } from "../../../core/decimal.ts";
import { isObject, type Json } from "../../../core/json.ts";
import { pathResources } from "../map/endpoint.ts";
import { entityOf, isBlank, isBookkeeping, type Leaf, leavesOf, valueAt } from "../model/fields.ts";
import { isAccepted } from "../model/move.ts";
import { hasKeyOf, markIn, type Thing } from "../model/thing.ts";
import { type Check, NOT_THERE, type Violation } from "./violation.ts";

const DELETION = /delet|remov|archiv|trash|cancel|destroy|terminat|revok|discard|tombstone|disabled|inactive|void/i;

/** The fields by which an item says that it is deleted, or differs in any way that counts from what it was before. */
export function signsOfDeletion({ entity, lastRead }: Thing, item: Json): Leaf[] {
  const before = (lastRead?.entity ?? entity)?.value;
  return leavesOf(item).filter((leaf) => {
    const { keys, value } = leaf;
    const old = valueAt(before, keys);
    if (old !== undefined && jsonEquals(old, value) && !DELETION.test(String(value))) return false;
    if (DELETION.test(keys.join())) return !isBlank(value) && value !== false && value !== 0;
    if (typeof value === "string" && DELETION.test(value)) return true;
    const isState = typeof value === "boolean" || /status|state|phase/i.test(keys.join());
    return old !== undefined && isState && !isBookkeeping(leaf);
  });
}

export const checkDeleted: Check = (world, move, reply) => {
  const { endpoint } = move;
  const thing = world.subjectOf(move);
  if (!thing || !isAccepted(reply) || move.as !== undefined || world.misplacedIn(move)) return [];
  const item = endpoint.role === "read" ? entityOf(reply.body, thing.resource)?.value : undefined;
  const isStillThere = isObject(item) && (markIn(thing, item) !== undefined || hasKeyOf(thing, item) === true) &&
    signsOfDeletion(thing, item).length === 0;
  const common = { check: "not-deleted", got: String(reply.status), mayBeLag: true } as const;
  if (thing.state === "deleted" && thing.deletedBy && isStillThere) {
    const { endpoint: target } = thing.deletedBy;
    const sentence = `${target.name} succeeded, but ${endpoint.name} still gives the item, with no sign of deletion.`;
    return [{ ...common, target, sentence, causes: [thing.deletedBy], expect: () => ({ statuses: [404, 410] }) }];
  }
  const inPath = pathResources(endpoint);
  const parent = world.thingsOf(move).find(({ state, missedBy, resource }) =>
    state === "deleted" && missedBy && inPath.includes(resource) && resource !== endpoint.subject
  );
  if (!parent?.deletedBy || !(isStillThere || endpoint.role === "create")) return [];
  const what = isStillThere ? "still gives an item beneath it" : "still creates items beneath it";
  const violation: Violation = {
    ...common,
    target: endpoint,
    about: "parent",
    sentence: `${parent.deletedBy.endpoint.name} removed the parent, but ${endpoint.name} ${what}.`,
    causes: [parent.deletedBy, parent.missedBy],
    expect: () => ({ statuses: [...NOT_THERE, 409, 422] }),
  };
  return [violation];
};
