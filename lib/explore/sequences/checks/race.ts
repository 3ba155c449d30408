/** A create that makes one item when it is sent twice in turn makes only one when it is sent several times at once. */
import { accessor } from "../../../author/draft/model.ts";
import { isAccepted, isRefused, type Move, type Played } from "../model/move.ts";
import { keysOf, type World } from "../model/world.ts";
import { ANY_BUT_5XX, type Check, type Expectation } from "./violation.ts";

/** The earlier move that repeated a create in turn, and made nothing new by it. */
function proofOfUniqueness(world: World, { endpoint }: Move): Played | undefined {
  return world.played.find(({ move, reply }) => {
    const sources = Object.values(move.values);
    const isRepeat = move.endpoint === endpoint && !move.odd && !move.as && sources.every(({ fromInput }) => fromInput);
    const hasOriginal = world.played.some((one) => one.move.endpoint === endpoint && world.things.has(one.move.id));
    const isTurnedDown = isRefused(reply) && ![401, 404].includes(reply.status ?? 0);
    return isRepeat && hasOriginal && (isTurnedDown || (isAccepted(reply) && !world.things.has(move.id)));
  });
}

export const checkRace: Check = (world, move, reply) => {
  const { endpoint: target, endpoint: { subject } } = move;
  const proof = move.copies ? proofOfUniqueness(world, move) : undefined;
  if (!subject || !proof) return [];
  const accepted = [reply, ...reply.others ?? []].filter(isAccepted);
  const wasRefused = isRefused(proof.reply);
  const made = wasRefused ? accepted.length : new Set(accepted.map((one) => keysOf(subject, one).join())).size;
  if (made < 2) return [];
  const original = world.things.values().find(({ resource }) => resource === subject);
  const key = accessor("outputs", [original?.keyOutput ?? ""]);
  const afterwards: Expectation["afterwards"] = wasRefused
    ? { save: { isMade: "status < 300" }, check: (id) => `size(${id}.isMade.filter(isMade, isMade)) == 1` }
    : {
      save: { key: `status < 300 ? ${key} : null` },
      check: (id) => `size(unique(${id}.key.filter(key, key != null))) == 1`,
    };
  const inTurn = wasRefused ? "is refused" : "gives the same item";
  return [{
    check: "duplicate-race",
    target,
    sentence:
      `${target.name} ${inTurn} when repeated in turn, but makes several items when sent several times at once.`,
    got: `${made} of ${move.copies} made`,
    causes: [original?.madeBy, proof.move, original?.deletedBy],
    expect: () => ({ statuses: ANY_BUT_5XX, afterwards }),
  }];
};
