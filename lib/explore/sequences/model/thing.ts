/** One resource that a sequence has made, and what it should hold. */
import { wordsOf } from "../../../contract/resources/mod.ts";
import { isObject, type Json, own } from "../../../core/json.ts";
import { valueText } from "../../../expr/values.ts";
import type { Endpoint, Resource } from "../map/endpoint.ts";
import { type Entity, isMadeUp, lastKey, placeIn, type SentLeaf, valueAt } from "./fields.ts";
import type { Cast, Move, Recalled } from "./move.ts";

/** A value that an accepted write sent. */
export interface Written extends SentLeaf {
  move: Move;
  /** The write's own response gave it back. */
  isEchoed: boolean;
  /** What the field held before. */
  old?: Json;
  /** A read of the item has been compared with it. */
  isRead?: boolean;
}

/**
 * A write since the thing was last read. `refused`: the server said no. `intrusion`: it said yes to a stranger, or
 * through the wrong parent. `update`: the thing's own. `elsewhere`: an accepted write on something else.
 */
export interface Happening {
  kind: "refused" | "intrusion" | "update" | "elsewhere";
  move: Move;
  /** For an update, of this thing or another: what it sent. */
  sent?: SentLeaf[];
}

export interface Thing {
  /** That of the step that made it. */
  id: string;
  /** The id of that step in the archive. */
  stepId: string;
  resource: Resource;
  madeBy: Move;
  /** The texts by which requests name it. The last is its own key. */
  keys: string[];
  /** The output of its create that has its own key. */
  keyOutput?: string;
  /** The field of an item that holds its own key. */
  keyField?: string;
  /** `unsure`: something was done that may have removed or hidden it. `replaced`: a newer thing has its key. */
  state: "live" | "unsure" | "deleted" | "replaced";
  deletedBy?: Move;
  /** The read that found it gone. */
  missedBy?: Move;
  /** A read after its delete that still gave it, as one may after a soft delete. */
  remains?: { move: Move; entity: Entity };
  /** A PUT by a stranger, or through another parent, may have made a second item there with its name and values. */
  mayHaveCopy?: boolean;
  /** Nothing was done to it that could rightly keep it out of a list. */
  isPlain: boolean;
  /** By the keys of the field, joined. */
  written: Map<string, Written>;
  /** Every text that was made up for it, the replaced ones too. */
  marks: Written[];
  /** The latest that any response said of it. */
  entity?: Entity;
  /** Its last read, while that can still be compared with the next. */
  lastRead?: { move: Move; entity: Entity };
  happenings: Happening[];
  /** The lists that showed it since the last accepted write, each with the move that read it. */
  listedIn: Map<Endpoint, Move>;
  /** The accepted writes on it since it was made. */
  history: Move[];
}

/** The thing and its parents. */
export function castOf(thing: Thing): Cast {
  return new Map([...thing.madeBy.cast, [thing.resource, thing.id]]);
}

export function isBeneath(thing: Thing, other: Thing): boolean {
  return thing.madeBy.cast.get(other.resource) === other.id;
}

export function recallSent({ move, inputKeys }: Written, expression: string): Recalled {
  return { move: move.id, name: `sent ${lastKey({ keys: inputKeys })}`, expression };
}

/** Whether a value may be part of how the thing is addressed, so that changing it could move it from under its cleanup. */
export function isPartOfKey({ keys }: Pick<Thing, "keys">, value: Json | undefined): boolean {
  const text = typeof value === "string" ? /aat[0-9a-z]{4,}/i.exec(value)?.[0].toLowerCase() : undefined;
  const isIn = (key: string): boolean => (text ? key.toLowerCase().includes(text) : key === valueText(value ?? null));
  return value !== undefined && keys.some(isIn);
}

/** A made-up text of the thing that an item has in the very field that it was sent in. */
export function markIn({ marks }: Thing, item: Json): Written | undefined {
  return marks.findLast(({ keys, value }) => {
    const found = valueAt(item, placeIn(item, keys));
    return isMadeUp(value) && typeof found === "string" && found.toLowerCase() === value.toLowerCase();
  });
}

/** Whether an item of a list has the thing's key. Nothing if that cannot be told. */
export function hasKeyOf({ keys, keyField }: Thing, item: Json): boolean | undefined {
  const found = isObject(item) ? keyField && own(item, keyField) : item;
  const key = keys.at(-1);
  if (found === undefined || key === undefined) return undefined;
  return valueText(found).toLowerCase() === key.toLowerCase();
}

/** What an entity says of who may see it: true for anyone, false for its owner. */
export function declaredPublic(entity: Entity | undefined): boolean | undefined {
  for (const [key, value] of Object.entries(entity?.value ?? {})) {
    const name = wordsOf(key).filter((word) => word !== "is").join("");
    if (name === "private" && typeof value === "boolean") return !value;
    if (/^(?:public|published|shared)$/.test(name) && typeof value === "boolean") return value;
    if (/^(?:visibility|access|privacy|audience)$/.test(name) && typeof value === "string") {
      return !/private|secret|owner/i.test(value);
    }
  }
  return undefined;
}
