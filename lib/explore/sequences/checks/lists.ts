/** What must hold of a list: it has what was made, as it now is, and neither what was deleted nor another parent's. */
import { accessor } from "../../../author/draft/model.ts";
import { jsonEquals } from "../../../core/decimal.ts";
import type { Json } from "../../../core/json.ts";
import { showValue } from "../../../core/text.ts";
import { isMadeUp, isTidied, placeIn, sentLeaves, surePlaceIn, valueAt } from "../model/fields.ts";
import { isAccepted, isRefused, type Move, type Played, type Reply } from "../model/move.ts";
import { hasKeyOf, markIn, type Thing, type Written } from "../model/thing.ts";
import type { World } from "../model/world.ts";
import { expectedIn, isInScope, keyExpression, recallKey } from "./listing.ts";
import { inherited, unwanted } from "./unwanted.ts";
import { type Check, hidesMark, sentValue, type Violation } from "./violation.ts";

/** Lists that are meant to hold what is past. */
const OF_THE_PAST = /trash|deleted|archiv|histor|revision|version|audit|event|log|activit|timeline/i;

function missing(thing: Thing, { endpoint }: Move, reply: Reply): Violation[] {
  const items = reply.pages.flatMap((page) => page.items);
  const gathers = keyExpression(thing, reply);
  if (!reply.isWhole || !gathers || items.some((item) => hasKeyOf(thing, item) === undefined)) return [];
  if (items.some((item) => hasKeyOf(thing, item) || markIn(thing, item))) return [];
  const writer = thing.history.at(-1)?.endpoint ?? thing.resource.create;
  return [{
    check: "not-listed",
    target: endpoint,
    sentence: `${writer.name} succeeded, but ${endpoint.name} does not list the item.`,
    got: `${items.length} other items`,
    causes: [thing.madeBy, thing.history.at(-1)],
    mayBeLag: true,
    expect: (recall) => ({ gathers, check: [`outputs.keys.exists(key, key == ${recallKey(recall, thing)})`] }),
  }];
}

/** The item has an earlier value in a field that a read of the thing itself has the new value in. */
function stale(thing: Thing, item: Json, { endpoint }: Move, reply: Reply): Violation[] {
  // An update of another item may have changed this one since it was read, and then the list is right.
  if (thing.resource.read && thing.happenings.some(({ kind, sent }) => kind === "elsewhere" && sent)) return [];
  const isStale = ({ keys, value, old, isRead }: Written): boolean => {
    const found = valueAt(item, placeIn(item, keys));
    const isTrusted = isRead || (!thing.resource.read && isMadeUp(value));
    return Boolean(isTrusted) && found !== undefined && old !== undefined && jsonEquals(found, old) &&
      !isTidied(value, found);
  };
  return [...thing.written.values()].filter(isStale).slice(0, 1).map((written): Violation => {
    const keys = surePlaceIn(item, written.keys, written.move.endpoint);
    const items = accessor("body", reply.pages[0].keys);
    const field = accessor("item", keys);
    return {
      check: "stale-list",
      target: endpoint,
      sentence: `After ${written.move.endpoint.name}, ${endpoint.name} still shows the old ${keys.join(".")}.`,
      got: `${showValue(written.old)}, not ${showValue(written.value)}`,
      causes: [written.move, thing.lastRead?.move],
      mayBeLag: true,
      expect: (recall) => {
        const isOther = `${keyExpression(thing, reply)} != ${recallKey(recall, thing)}`;
        const isFresh = isMadeUp(written.value) && !written.move.odd ? `${field}.lowerAscii()` : field;
        return { check: [`${items}.all(item, ${isOther} || ${isFresh} == ${sentValue(recall, written)})`] };
      },
    };
  });
}

/** An item that no thing accounts for, and that has a text which only a refused create sent. */
export interface Stray extends Played {
  item: Json;
  mark: Written;
}

export function straysIn(world: World, { endpoint }: Move, { pages }: Reply): Stray[] {
  const things = [...world.things.values()].filter(({ resource }) => resource === endpoint.subject);
  const unknown = pages.flatMap(({ items }) => items).filter((item) =>
    !things.some((thing) => hasKeyOf(thing, item) ?? markIn(thing, item))
  );
  const failed = world.played.filter(({ move, reply }) =>
    move.endpoint === endpoint.subject?.create && !isAccepted(reply) && !move.copies
  );
  return failed.flatMap(({ move, reply }) => {
    const texts = sentLeaves(move.endpoint, reply.inputs).filter(({ value, inputKeys }) =>
      isMadeUp(value) && !move.values[inputKeys[0]]?.fromInput
    );
    const found = unknown.flatMap((item) => {
      const leaf = texts.find(({ keys, value }) => valueAt(item, placeIn(item, keys)) === value);
      return leaf ? { move, reply, item, mark: { ...leaf, move, isEchoed: false } } : [];
    });
    return found.slice(0, 1);
  });
}

export const checkList: Check = (world, move, reply) => {
  const { endpoint } = move;
  if (endpoint.role !== "list" || !isAccepted(reply) || move.as !== undefined || reply.pages.length === 0) return [];
  if (world.misplacedIn(move) || (OF_THE_PAST.test(endpoint.path) && endpoint.path !== endpoint.subject?.create.path)) {
    return [];
  }
  const violations = move.readsAllPages ? [] : expectedIn(world, move).flatMap((thing) => missing(thing, move, reply));
  for (const thing of world.things.values()) {
    // A saved plan could not say which of several items that were made at once it means.
    if (thing.resource !== endpoint.subject || thing.madeBy.copies) continue;
    if (thing.state === "replaced") {
      violations.push(...inherited(world, thing, move, reply));
      continue;
    }
    const items = reply.pages.flatMap((page) => page.items).filter((item) => hasKeyOf(thing, item) !== false);
    const item = items.find((one) => markIn(thing, one)) ?? items.find((one) => hasKeyOf(thing, one));
    if (item === undefined) continue;
    violations.push(...unwanted(world, thing, item, move, reply));
    if (thing.state === "live" && isInScope(move, thing)) violations.push(...stale(thing, item, move, reply));
  }
  for (const { move: create, mark } of straysIn(world, move, reply).filter((stray) => isRefused(stray.reply))) {
    violations.push({
      check: "refusal-changed",
      target: create.endpoint,
      about: "created",
      sentence: `${create.endpoint.name} was refused, yet ${endpoint.name} lists what it sent.`,
      got: "the item",
      causes: [create],
      expect: (recall) => hidesMark(recall, mark, []),
    });
  }
  return violations;
};
