/** Who may reach what: nobody without a credential, no stranger, and nobody through the wrong parent. */
import { pathShape } from "../../../contract/resources/mod.ts";
import { jsonEquals } from "../../../core/decimal.ts";
import { isRead } from "../../../suites/graph/project/mod.ts";
import type { Endpoint } from "../map/endpoint.ts";
import { entityOf, isMadeUp } from "../model/fields.ts";
import { ANONYMOUS, isAccepted, type Move, type Reply } from "../model/move.ts";
import { isBeneath, type Thing, type Written } from "../model/thing.ts";
import type { World } from "../model/world.ts";
import { type Check, DENIED, hidesMark, NOT_THERE, type Violation } from "./violation.ts";

/** With no description, or one that names no scheme, a credential is taken to be needed. */
export function isProtected({ operation }: Endpoint): boolean {
  return !operation?.isPublic && !operation?.securityRequirements.some(({ size }) => size === 0);
}

/** The operation itself asks for a credential, and does not merely inherit that from the whole description. */
function isExpresslyProtected({ operation }: Endpoint): boolean {
  return operation !== undefined && operation.written.field("security").exists;
}

/** A made-up text of the thing that the response holds, and that the request did not. */
function shownMark({ marks, mayHaveCopy }: Thing, { text, inputs }: Reply): Written | undefined {
  if (mayHaveCopy) return undefined;
  const lowered = text.toLowerCase();
  const asked = JSON.stringify(inputs).toLowerCase();
  return marks.findLast(({ value }) =>
    isMadeUp(value) && lowered.includes(value.toLowerCase()) && !asked.includes(value.toLowerCase())
  );
}

/** Whether a read of one item gave the very thing that its owner last saw. */
function showsThing(thing: Thing, { endpoint }: Move, reply: Reply): boolean {
  const seen = thing.lastRead?.entity.value;
  const entity = endpoint.role === "read" ? entityOf(reply.body, thing.resource) : undefined;
  return !thing.mayHaveCopy && seen !== undefined && entity !== undefined && jsonEquals(seen, entity.value);
}

function anonymousAccess(world: World, move: Move, reply: Reply): Violation[] {
  const { endpoint: target } = move;
  const subject = world.subjectOf(move);
  const isPublic = subject && world.isPublic(subject);
  const isReading = isRead(target.method);
  const shown = [...world.things.values()].filter((thing) => shownMark(thing, reply));
  const showsOnlyPublic = shown.length > 0 && shown.every((thing) => world.isPublic(thing));
  if (!isProtected(target) || (isReading && (isPublic || showsOnlyPublic))) return [];
  const isPlain = isExpresslyProtected(target) || shown.some((thing) => world.isPublic(thing) === false);
  const isSaid = target.operation !== undefined && target.operation.securityRequirements.length > 0;
  return [{
    check: "anonymous-access",
    target,
    sentence: `${target.name} ${isReading ? "answers" : "accepts"} a call with no credential.`,
    got: String(reply.status),
    causes: [],
    mayBePublic: isReading ? !isPlain : !isSaid && !subject,
    expect: () => ({ statuses: DENIED }),
  }];
}

/** A write whose effect no read can show is judged by its status. The others are judged when the thing is next read. */
function isJudgedByStatus({ endpoint }: Move, { resource }: Thing): boolean {
  if (endpoint.role === "update") return !resource.read && endpoint.method === "PATCH";
  // `PUT /user/starred/{repo}` changes the caller's own data, and a DELETE may have had nothing to remove.
  const isUnderItem = ["/", ":"].some((separator) =>
    pathShape(endpoint.path).startsWith(resource.itemShape + separator)
  );
  return endpoint.method !== "DELETE" && isUnderItem;
}

function strangerAccess(world: World, move: Move, reply: Reply): Violation[] {
  const { endpoint: target, as } = move;
  const subject = world.subjectOf(move);
  const common = { check: "stranger-access", target, got: String(reply.status) } as const;
  if (!isProtected(target)) return [];
  if (!isRead(target.method)) {
    const isOpenToAll = subject && target.role !== "update" && world.isPublic(subject);
    if (!subject || subject.resource.isFound || isOpenToAll || !isJudgedByStatus(move, subject)) return [];
    const sentence = `${target.name} accepts a call from ${as} on an item that is not theirs.`;
    const mayBePublic = target.role !== "update";
    return [{ ...common, sentence, causes: [], mayBePublic, expect: () => ({ statuses: [400, ...DENIED, 422] }) }];
  }
  const sentence = `${target.name} shows ${as} an item that is not theirs.`;
  for (const thing of world.things.values()) {
    const mark = shownMark(thing, reply);
    if (world.isPublic(thing) || thing.madeBy.as !== undefined) continue;
    const about = { ...common, sentence, mayBePublic: world.isPublic(thing) !== false };
    if (mark) {
      return [{
        ...about,
        causes: [thing.madeBy, mark.move],
        expect: (recall) => hidesMark(recall, mark, DENIED),
      }];
    }
    if (thing === subject && showsThing(thing, move, reply)) {
      return [{ ...about, causes: [thing.lastRead?.move], expect: () => ({ statuses: DENIED }) }];
    }
  }
  return [];
}

function wrongParent(world: World, move: Move, reply: Reply, thing: Thing): Violation[] {
  const { endpoint: target } = move;
  const common = { check: "wrong-parent", target, got: String(reply.status) } as const;
  const sentence = `${target.name} reaches an item through a parent that it does not belong to.`;
  const refused = () => ({ statuses: [...NOT_THERE, 409, 422] });
  if (!isRead(target.method)) {
    // Where each parent numbers its own children, the other one may have a child with this key.
    const mayBeNamesake = /^\d$/.test(thing.keys.at(-1) ?? "") && !thing.resource.read;
    const isShown = shownMark(thing, reply) !== undefined;
    const isTaken = target.role === "create" && !mayBeNamesake && isJudgedByStatus(move, thing);
    return (isShown && target.role === "action") || isTaken
      ? [{ ...common, sentence, causes: [], expect: refused }]
      : [];
  }
  const shown = [thing, ...world.things.values().filter((other) => isBeneath(other, thing))];
  const mark = shown.map((one) => shownMark(one, reply)).find((one) => one !== undefined);
  if (mark) {
    return [{
      ...common,
      sentence,
      causes: [mark.move],
      expect: (recall) => hidesMark(recall, mark, NOT_THERE),
    }];
  }
  const isSame = thing.marks.length === 0 && thing === world.subjectOf(move) && showsThing(thing, move, reply);
  return isSame ? [{ ...common, sentence, causes: [thing.lastRead?.move], expect: refused }] : [];
}

export const checkAccess: Check = (world, move, reply) => {
  if (!isAccepted(reply)) return [];
  if (move.as === ANONYMOUS) return anonymousAccess(world, move, reply);
  if (move.as !== undefined) return strangerAccess(world, move, reply);
  const misplaced = world.misplacedIn(move);
  return misplaced ? wrongParent(world, move, reply, misplaced) : [];
};
