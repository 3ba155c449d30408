/** What a read of a list covers, and how one thing is found in it. */
import { accessor } from "../../../author/draft/model.ts";
import { factsOf } from "../../../contract/openapi/mod.ts";
import { isObject, type Json } from "../../../core/json.ts";
import type { Endpoint } from "../map/endpoint.ts";
import { pagingOf } from "../map/paging.ts";
import { isCollection } from "../map/resources.ts";
import type { Move, Reply } from "../model/move.ts";
import { hasKeyOf, markIn, type Thing } from "../model/thing.ts";
import type { World } from "../model/world.ts";
import type { Recall } from "./violation.ts";

/** Whether the move leaves the list as it is by default, apart from its paging and its order. */
export function isUnfiltered({ endpoint, values, odd }: Move): boolean {
  const paging = pagingOf(endpoint);
  const filters = Object.keys(values).filter((name) =>
    !values[name].inherited && name !== paging?.size?.name && !/sort|order|direction/i.test(name)
  );
  return !odd && filters.length === 0;
}

/** Whether a list leaves some items out unless it is asked for them, or takes a search term. */
function filtersByDefault({ inputs }: Endpoint): boolean {
  return inputs.some(({ place, optional, field, schema, default: usual, name }) => {
    const hasDefault = usual !== undefined || (schema && factsOf(schema).default !== undefined);
    const isChoice = (field?.kind === "enum" || field?.kind === "boolean") && !/sort|order|direction/i.test(name);
    return place === "query" && ((isChoice && hasDefault) || !optional);
  });
}

export function isInScope({ endpoint, cast }: Move, thing: Thing): boolean {
  return endpoint.needs.every((parent) => thing.madeBy.cast.get(parent) === cast.get(parent));
}

export function itemOf(thing: Thing, { pages }: Pick<Reply, "pages">): Json | undefined {
  return pages.flatMap(({ items }) => items).find((item) => hasKeyOf(thing, item) ?? markIn(thing, item));
}

/** The things that a list has to show. */
export function expectedIn(world: World, move: Move): Thing[] {
  const { endpoint, endpoint: { subject } } = move;
  if (endpoint.role !== "list" || !subject || move.as !== undefined || !isUnfiltered(move)) return [];
  const mayHideAll = filtersByDefault(endpoint) && !world.lessons.of(endpoint).hasListed;
  if (!isCollection(endpoint, subject) || mayHideAll || world.deletedInPath(move)) return [];
  return [...world.things.values()].filter((thing) =>
    thing.resource === subject && thing.state === "live" && thing.isPlain && isInScope(move, thing) &&
    !thing.madeBy.copies &&
    !thing.happenings.some(({ kind }) => kind === "intrusion")
  );
}

/** The things that a list might show, rightly or not. */
export function thingsInScope(world: World, move: Move): Thing[] {
  return [...world.things.values()].filter((thing) =>
    thing.resource === move.endpoint.subject && thing.state !== "replaced" && isInScope(move, thing)
  );
}

/** An expression for the key of `item`, as text. */
export function keyExpression({ keyField }: Thing, reply: Reply): string | undefined {
  const [item] = reply.pages.flatMap(({ items }) => items);
  if (item !== undefined && !isObject(item)) return "string(item)";
  return keyField && `string(${accessor("item", [keyField])})`;
}

export function recallKey(recall: Recall, { madeBy, keyOutput = "" }: Thing): string {
  return `string(${recall({ move: madeBy.id, name: keyOutput, expression: accessor("outputs", [keyOutput]) })})`;
}
