/** The model of one sequence: what exists, and what it should hold after each reply. It judges nothing. */
import { folded } from "../../../contract/resources/mod.ts";
import { jsonEquals } from "../../../core/decimal.ts";
import { type JsonObject, own } from "../../../core/json.ts";
import { valueText } from "../../../expr/values.ts";
import { isRead, outputOf } from "../../../suites/graph/project/mod.ts";
import { pathInputs, pathResources, type Resource } from "../map/endpoint.ts";
import { type Entity, entityOf, isMadeUp, isTidied, lastKey, leavesOf, placeIn, sentLeaves } from "./fields.ts";
import { isAmount, isBlank, type SentLeaf, valueAt } from "./fields.ts";
import type { Lessons } from "./lessons.ts";
import { ANONYMOUS, isAbsent, isAccepted, isRefused, type Move, type Played, type Reply } from "./move.ts";
import { declaredPublic, type Happening, hasKeyOf, isBeneath, isPartOfKey, markIn, type Thing } from "./thing.ts";

/** The outputs of a create that its item's path takes. */
function keyOutputsOf(resource: Resource): string[] {
  const item = resource.remove ?? resource.read ?? resource.updates.at(0);
  const inputs = item ? [...item.inputs.filter(({ place }) => place !== "path"), ...pathInputs(item)] : [];
  return inputs.flatMap(({ link }) => (link?.resource === resource ? link.output : []));
}

/** The texts by which requests name what a create made. */
export function keysOf(resource: Resource, { outputs }: Reply): string[] {
  return keyOutputsOf(resource).map((name) => valueText(own(outputs, name) ?? null));
}

function keyFieldOf(
  { create: { node } }: Resource,
  output: string,
  key: string,
  entity: JsonObject,
): string | undefined {
  const extracted = node.template.response?.extract?.[output]?.path?.split(".").at(-1);
  const namesake = Object.keys(entity).find((name) => folded(name) === folded(output));
  const named = [extracted, outputOf(node, output)?.fromInput, "id", namesake].filter((name) => name !== undefined);
  const holdsKey = (name: string): boolean => valueText(own(entity, name) ?? null).toLowerCase() === key.toLowerCase();
  return [...named, ...Object.keys(entity)].find(holdsKey) ?? extracted;
}

export class World {
  /** By id, oldest first. */
  readonly things = new Map<string, Thing>();
  readonly played: Played[] = [];

  constructor(readonly lessons: Lessons) {}

  /** The things that a move names, parents first. */
  thingsOf({ cast }: Pick<Move, "cast">): Thing[] {
    return [...cast.values()].flatMap((id) => this.things.get(id) ?? []);
  }

  /** The thing that a move acts on. For a create or a list, that is the parent. */
  subjectOf(move: Move): Thing | undefined {
    const { subject } = move.endpoint;
    return this.things.get((subject && move.cast.get(subject)) ?? "") ?? this.thingsOf(move).at(-1);
  }

  /** The thing that a move names beneath a parent that is not its own. */
  misplacedIn(move: Move): Thing | undefined {
    return this.thingsOf(move).find((thing) => [...thing.madeBy.cast].some(([kind, id]) => move.cast.get(kind) !== id));
  }

  /** A thing in the move's path that has been deleted. */
  deletedInPath(move: Move): Thing | undefined {
    const inPath = pathResources(move.endpoint);
    return this.thingsOf(move).find(({ resource, state }) => state === "deleted" && inPath.includes(resource));
  }

  /** What the thing, or else its nearest parent, says of who may see it. */
  isPublic(thing: Thing): boolean | undefined {
    const lineage = [thing, ...this.thingsOf(thing.madeBy).reverse()];
    return lineage.map(({ entity }) => declaredPublic(entity)).find((said) => said !== undefined);
  }

  /** The thing of this resource, under the same parents, that has these keys. */
  withKeys(move: Move, keys: readonly string[]): Thing | undefined {
    const { subject } = move.endpoint;
    const inPath = subject?.remove ? pathResources(subject.remove) : move.endpoint.needs;
    return this.things.values().find((thing) =>
      thing.resource === subject && thing.state !== "replaced" && jsonEquals(thing.keys, [...keys]) &&
      (keys.length > 0 || subject.remove !== undefined) &&
      inPath.every((parent) => thing.madeBy.cast.get(parent) === move.cast.get(parent))
    );
  }

  apply(move: Move, reply: Reply): void {
    this.played.push({ move, reply });
    this.#count(move, reply);
    if (reply.isUnsent) return;
    if (isRead(move.endpoint.method)) return this.#applyRead(move, reply);
    for (const [index, one] of [reply, ...reply.others ?? []].entries()) this.#applyWrite(move, one, index);
  }

  #count(move: Move, reply: Reply): void {
    const { endpoint, as } = move;
    const lessons = this.lessons.of(endpoint);
    if (as === undefined) {
      lessons.calls++;
      lessons.accepted += Number(isAccepted(reply));
      lessons.lastStatus = reply.status;
    } else if (as !== ANONYMOUS) {
      this.lessons.stranger.calls++;
      this.lessons.stranger.unauthorized += Number(reply.status === 401);
    } else if (isAccepted(reply) || isRefused(reply)) {
      lessons.isOpen ||= isAccepted(reply);
    }
    if (isRefused(reply) && reply.breaches.some(({ isStatus }) => isStatus)) {
      this.lessons.unlistedRefusals.add(`${endpoint.name} ${reply.status}`);
    }
  }

  #applyRead(move: Move, reply: Reply): void {
    const { endpoint } = move;
    if (move.as !== undefined || this.misplacedIn(move)) return;
    if (endpoint.finds && isAccepted(reply)) this.add(move, reply, endpoint.finds);
    const items = reply.pages.flatMap((page) => page.items);
    for (const thing of this.things.values()) {
      const isListed = thing.resource === endpoint.subject &&
        items.some((item) => hasKeyOf(thing, item) !== false && (markIn(thing, item) || hasKeyOf(thing, item)));
      if (isListed && !move.readsAllPages) thing.listedIn.set(endpoint, move);
      if (isListed) this.lessons.of(endpoint).hasListed = true;
    }
    const thing = endpoint.role === "read" ? this.subjectOf(move) : undefined;
    if (!thing) return;
    const entity = isAccepted(reply) && !move.odd ? entityOf(reply.body, thing.resource) : undefined;
    if (isAbsent(reply) && thing.state === "deleted") thing.missedBy = move;
    else if (isAbsent(reply) && !move.odd) this.#forget(thing);
    else if (entity && thing.state === "deleted") thing.remains = { move, entity };
    else if (entity) this.#noteEntity(thing, move, entity);
  }

  #noteEntity(thing: Thing, move: Move, entity: Entity): void {
    const lessons = this.lessons.ofResource(thing.resource);
    const { stored, volatile, rewritten } = lessons;
    lessons.isReadable = true;
    for (const [name, written] of thing.written) {
      const found = valueAt(entity.value, placeIn(entity.value, written.keys));
      const isStored = isTidied(written.value, found);
      const isNew = !isBlank(found) && !jsonEquals(found ?? null, written.old ?? null);
      if (isMadeUp(written.value) && !written.move.odd && isNew && !isStored) rewritten.add(name);
      const values = stored.get(name) ?? new Set();
      if (isStored && values.size < 2) stored.set(name, values.add(valueText(written.value)));
      if (isStored && isNew && written.old !== undefined && values.size < 2) values.add(valueText(written.old));
      if (isStored) written.isRead = true;
      else thing.written.delete(name);
    }
    const isUntouched = thing.happenings.length === 0;
    for (const { keys, value } of isUntouched && thing.lastRead ? leavesOf(thing.lastRead.entity.value) : []) {
      if (!jsonEquals(value, valueAt(entity.value, keys) ?? null)) volatile.add(keys.join("."));
    }
    if (thing.keyOutput) {
      thing.keyField = keyFieldOf(thing.resource, thing.keyOutput, lastKey(thing), entity.value) ?? thing.keyField;
    }
    lessons.keyField = thing.keyField;
    if (!this.thingsOf(thing.madeBy).some(({ state }) => state === "deleted")) thing.state = "live";
    thing.entity = entity;
    thing.lastRead = { move, entity };
    thing.happenings = [];
  }

  /** Something happened to a thing whose effect cannot be known. */
  #forget(thing: Thing): void {
    if (thing.state === "live") thing.state = "unsure";
    thing.isPlain = false;
    thing.lastRead = undefined;
    thing.happenings = [];
    thing.written.clear();
  }

  #tellOthers(happening: Happening, except?: Thing): void {
    for (const thing of this.things.values()) {
      if (thing !== except) thing.happenings.push(happening);
      if (happening.kind !== "refused") thing.listedIn.clear();
    }
  }

  #intrude(thing: Thing, move: Move): void {
    thing.happenings.push({ kind: "intrusion", move });
    thing.isPlain = false;
    thing.mayHaveCopy ||= move.endpoint.role === "update" && move.endpoint.method !== "PATCH";
  }

  #applyWrite(move: Move, reply: Reply, copy: number): void {
    const { role } = move.endpoint;
    const subject = this.subjectOf(move);
    if (isRefused(reply)) return this.#tellOthers({ kind: "refused", move });
    const isIntruding = (move.as !== undefined && move.as !== ANONYMOUS) || this.misplacedIn(move) !== undefined;
    const isOnItem = role === "update" || role === "delete";
    // A stranger's action, such as a star, may rightly change an item.
    const isForbidden = isOnItem ? isIntruding : role === "action" && isIntruding && move.as === undefined;
    if (isAccepted(reply) && isForbidden) {
      if (subject) this.#intrude(subject, move);
      return this.#tellOthers({ kind: "elsewhere", move }, subject);
    }
    const sent = role === "update" ? sentLeaves(move.endpoint, reply.inputs) : undefined;
    this.#tellOthers({ kind: "elsewhere", move, sent }, isOnItem ? subject : undefined);
    if (isAccepted(reply) && role === "create") return this.#add(move, reply, copy);
    if (isAccepted(reply)) subject?.history.push(move);
    if (isAccepted(reply) && subject && role === "update") return this.#update(subject, move, reply);
    if (isAccepted(reply) && subject && role === "delete") return this.#delete(subject, move);
    for (const thing of this.things.values()) {
      const isInvolved = move.cast.get(thing.resource) === thing.id || (subject && isBeneath(thing, subject));
      if (!isInvolved) continue;
      // An action, such as a restore, may bring back what was deleted.
      if (thing.state === "deleted" && role === "action" && isAccepted(reply)) thing.state = "unsure";
      this.#forget(thing);
    }
  }

  /** Also for what a read found, and for what a refused create turns out to have made. */
  add(move: Move, reply: Reply, resource: Resource, id: string = move.id): Thing {
    const entity = entityOf(reply.body, resource);
    const keys = keysOf(resource, reply);
    const keyOutput = keyOutputsOf(resource).at(-1);
    const keyField = keyOutput && keyFieldOf(resource, keyOutput, lastKey({ keys }), entity?.value ?? {});
    const thing: Thing = {
      id,
      stepId: reply.stepId,
      resource,
      madeBy: move,
      keys,
      keyOutput,
      keyField: keyField ?? this.lessons.ofResource(resource).keyField,
      state: resource.isFound || move.as !== undefined || this.deletedInPath(move) ? "unsure" : "live",
      isPlain: Object.entries(move.values).every(([name, { inherited, fromInput, value }]) =>
        inherited || fromInput || isText(value) || (!move.odd && isAmount({ keys: [name], value: value ?? null }))
      ),
      written: new Map(),
      marks: [],
      entity,
      happenings: [],
      listedIn: new Map(),
      history: [],
    };
    this.things.set(id, thing);
    return thing;
  }

  #add(move: Move, reply: Reply, copy: number): void {
    const resource = move.endpoint.subject;
    if (!resource || keyOutputsOf(resource).some((name) => own(reply.outputs, name) === undefined)) return;
    const namesake = this.withKeys(move, keysOf(resource, reply));
    // A server may answer a repeated create with what exists already, or write over that.
    if (namesake && namesake.state !== "deleted") return this.#forget(namesake);
    for (const other of this.things.values()) {
      if (namesake && (other === namesake || isBeneath(other, namesake))) other.state = "replaced";
    }
    const thing = this.add(move, reply, resource, copy === 0 ? move.id : `${move.id}_${copy + 1}`);
    for (const { fromInput = "" } of Object.values(move.values)) {
      thing.isPlain &&= this.things.get(fromInput.split(".")[0])?.isPlain ?? true;
    }
    this.#write(thing, move, reply);
    const { keyFields } = this.lessons.ofResource(resource);
    for (const leaf of sentLeaves(move.endpoint, reply.inputs)) {
      if (isMadeUp(leaf.value) && isPartOfKey(thing, leaf.value)) keyFields.add(lastKey(leaf));
    }
  }

  #write(thing: Thing, move: Move, reply: Reply): void {
    const echo = entityOf(reply.body, thing.resource);
    for (const leaf of sentLeaves(move.endpoint, reply.inputs)) {
      const name = leaf.keys.join(".");
      const found = echo && valueAt(echo.value, placeIn(echo.value, leaf.keys));
      const before = thing.lastRead?.entity.value;
      const old = thing.written.get(name)?.value ?? (before && valueAt(before, placeIn(before, leaf.keys)));
      const written = { ...leaf, move, old, isEchoed: found !== undefined && jsonEquals(found, leaf.value) };
      thing.written.set(name, written);
      // A text that was copied from another thing does not tell the two apart.
      if (isMadeUp(leaf.value) && !move.values[leaf.inputKeys[0]]?.fromInput) thing.marks.push(written);
    }
    if (echo && "id" in echo.value) thing.entity = echo;
  }

  #update(thing: Thing, move: Move, reply: Reply): void {
    if (thing.state === "deleted" && move.endpoint.method === "PATCH") return;
    if (thing.state === "deleted") {
      thing.state = "unsure";
      return this.#forget(thing);
    }
    const sent = sentLeaves(move.endpoint, reply.inputs);
    // A PUT may reset what it leaves out.
    const isReplacing = move.endpoint.method !== "PATCH";
    if (isReplacing) thing.written.clear();
    // If an unread value of this item or of its like is missing after this, it cannot be told which write lost it.
    for (const { resource, written } of this.things.values()) {
      if (resource !== thing.resource) continue;
      for (const [name, { isRead }] of written) if (!isRead) written.delete(name);
    }
    this.#write(thing, move, reply);
    thing.happenings.push({ kind: "update", move, sent });
    if (!isReplacing && sent.every(({ value }) => isMadeUp(value))) return;
    // A flag or a state, such as `archived`, may hide the thing and what lies beneath it.
    const hidesNothing = (leaf: SentLeaf): boolean => {
      const isAsBefore = jsonEquals(leaf.value, thing.written.get(leaf.keys.join("."))?.old ?? null);
      return isMadeUp(leaf.value) || (!move.odd && (isAmount(leaf) || isAsBefore));
    };
    for (const other of sent.every(hidesNothing) && thing.isPlain ? [] : this.things.values()) {
      if (other === thing) other.isPlain = false;
      else if (isBeneath(other, thing)) this.#forget(other);
    }
  }

  #delete(thing: Thing, move: Move): void {
    if (thing.state !== "deleted") thing.deletedBy = move;
    thing.state = "deleted";
    for (const other of this.things.values()) if (isBeneath(other, thing)) this.#forget(other);
  }
}

/** Whether a value, as a move writes it, is only made-up text, or nothing. */
function isText(value: unknown): boolean {
  return value === undefined || (typeof value === "string" && /^aat\{\{random \d+\}\}(?:@[\w.]+)?$/.test(value));
}
