/** What a list must not show: what was deleted, and what belongs to another parent. */
import { accessor } from "../../../author/draft/model.ts";
import type { Json } from "../../../core/json.ts";
import { showValue } from "../../../core/text.ts";
import { pathResources } from "../map/endpoint.ts";
import { isCollection } from "../map/resources.ts";
import { isTidied, valueAt } from "../model/fields.ts";
import type { Move, Reply } from "../model/move.ts";
import { markIn, type Thing } from "../model/thing.ts";
import type { World } from "../model/world.ts";
import { signsOfDeletion } from "./deleted.ts";
import { isInScope, isUnfiltered, keyExpression, recallKey } from "./listing.ts";
import { hidesMark, NOT_THERE, type Recall, type Violation } from "./violation.ts";

/** The item's own read has the mark of a soft delete, and the list has that field without the mark. */
function unmarked(thing: Thing, item: Json, { endpoint }: Move, reply: Reply): Violation[] {
  const { remains, deletedBy, lastRead } = thing;
  if (!remains || !deletedBy) return [];
  const sign = signsOfDeletion(thing, remains.entity.value).find(({ keys, value }) =>
    valueAt(item, keys) !== undefined && !isTidied(value, valueAt(item, keys))
  );
  if (!sign) return [];
  return [{
    check: "not-deleted",
    target: endpoint,
    sentence: `${deletedBy.endpoint.name} marked the item as deleted, but ${endpoint.name} lists it with no such mark.`,
    got: `${sign.keys.join(".")} ${showValue(valueAt(item, sign.keys))}, not ${showValue(sign.value)}`,
    causes: [lastRead?.move, deletedBy, remains.move],
    mayBeLag: true,
    expect: (recall) => {
      const expression = accessor("body", [...remains.entity.keys, ...sign.keys]);
      const mark = recall({ move: remains.move.id, name: "mark", expression });
      const isOther = `${keyExpression(thing, reply)} != ${recallKey(recall, thing)}`;
      const items = accessor("body", reply.pages[0].keys);
      return { check: [`${items}.all(item, ${isOther} || ${accessor("item", sign.keys)} == ${mark})`] };
    },
  }];
}

/** What lay beneath a parent that was deleted shows beneath a new parent of the same name. */
export function inherited(world: World, thing: Thing, move: Move, reply: Reply): Violation[] {
  const { endpoint: target } = move;
  const parent = world.thingsOf(thing.madeBy).find(({ state, missedBy }) => state === "replaced" && missedBy);
  const items = reply.pages.flatMap((page) => page.items);
  // A text that a later create copied tells nothing.
  const sources = world.played.flatMap((one) => Object.values(one.move.values));
  const isCopied = sources.some(({ fromInput }) => fromInput?.startsWith(`${thing.id}.`));
  const mark = items.map((item) => markIn(thing, item)).find((one) => one !== undefined);
  if (!parent?.deletedBy || !mark || isCopied || thing.mayHaveCopy || !isCollection(target, thing.resource)) return [];
  return [{
    check: "not-deleted",
    target,
    about: "remade",
    sentence:
      `${parent.deletedBy.endpoint.name} removed the parent, but ${target.name} lists its items beneath a new one of the same name.`,
    got: "the item",
    causes: [mark.move, parent.deletedBy, parent.missedBy],
    mayBeLag: true,
    expect: (recall) => hidesMark(recall, mark, []),
  }];
}

export function unwanted(world: World, thing: Thing, item: Json, move: Move, reply: Reply): Violation[] {
  const { endpoint, endpoint: { name } } = move;
  const mark = markIn(thing, item);
  const common = { target: endpoint, got: "the item" };
  const isElsewhere = pathResources(endpoint).some((parent) => thing.madeBy.cast.get(parent) !== move.cast.get(parent));
  if (isElsewhere && mark && !thing.mayHaveCopy && isCollection(endpoint, thing.resource)) {
    const sentence = `${name} lists an item that belongs to another parent.`;
    const expect = (recall: Recall) => hidesMark(recall, mark, NOT_THERE);
    return [{ ...common, check: "wrong-parent", sentence, causes: [thing.madeBy, mark.move], expect }];
  }
  const isSame = mark !== undefined || (thing.marks.length === 0 && isInScope(move, thing));
  if (thing.state !== "deleted" || !thing.deletedBy || !isSame || signsOfDeletion(thing, item).length > 0) return [];
  if (!isUnfiltered(move) || world.deletedInPath(move)) return [];
  // If the item's own read still finds it, that is the fault, or a soft delete.
  if (thing.resource.read && !thing.missedBy) return unmarked(thing, item, move, reply);
  const items = accessor("body", reply.pages[0].keys);
  return [{
    ...common,
    check: "not-deleted",
    sentence: `${thing.deletedBy.endpoint.name} succeeded, but ${name} still lists the item.`,
    causes: [thing.deletedBy, thing.missedBy, mark?.move],
    mayBeLag: true,
    expect: (recall) =>
      mark
        ? hidesMark(recall, mark, [])
        : { check: [`${items}.all(item, ${keyExpression(thing, reply)} != ${recallKey(recall, thing)})`] },
  }];
}
