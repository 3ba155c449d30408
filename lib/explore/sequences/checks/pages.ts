/** Paging through a list yields each item once. */
import { isObject, type Json, own, sortedJson } from "../../../core/json.ts";
import { counted } from "../../../core/text.ts";
import { isAccepted } from "../model/move.ts";
import { itemOf, keyExpression, recallKey } from "./listing.ts";
import type { Check, Violation } from "./violation.ts";

export const checkPages: Check = (world, move, reply) => {
  const { endpoint } = move;
  if (!move.readsAllPages || !isAccepted(reply)) return [];
  const things = [...world.things.values()].filter(({ resource, listedIn, madeBy }) =>
    resource === endpoint.subject && !madeBy.copies && listedIn.has(endpoint)
  );
  const items = reply.pages.flatMap((page) => page.items);
  const keyField = things.at(0)?.keyField ?? "";
  // A key may repeat under different parents, so the id counts too.
  const identityOf = (item: Json): string =>
    sortedJson(isObject(item) && keyField in item ? [item[keyField], own(item, "id") ?? null] : item);
  const repeats = items.length - new Set(items.map(identityOf)).size;
  const skipped = reply.isWhole ? things.filter((thing) => itemOf(thing, reply) === undefined) : [];
  const gathers = things.length > 0 ? keyExpression(things[0], reply) : undefined;
  if (!gathers || (repeats === 0 && skipped.length === 0)) return [];
  const what = repeats > 0 ? "yields an item more than once" : "skips an item that the list has";
  const violation: Violation = {
    check: "paging",
    target: endpoint,
    sentence: `Paging through ${endpoint.name} ${what}.`,
    got: `${repeats} repeated and ${skipped.length} skipped in ${counted(reply.pages.length, "page")}`,
    causes: things.flatMap(({ madeBy, listedIn }) => [madeBy, listedIn.get(endpoint)]),
    mayBeLag: true,
    expect: (recall) => ({
      gathers,
      check: [
        "unique(outputs.keys) == outputs.keys",
        ...things.map((thing) => `outputs.keys.exists(key, key == ${recallKey(recall, thing)})`),
      ],
    }),
  };
  return [violation];
};
