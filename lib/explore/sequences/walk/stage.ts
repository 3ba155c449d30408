/** The moves that a walk builds its tries from: make something, call an operation on it, and look at the result. */
import { isNaming, wordsOf } from "../../../contract/resources/mod.ts";
import { isObject, type Json, own } from "../../../core/json.ts";
import type { Random } from "../../../core/random.ts";
import { bodyInputs, type Endpoint, type EndpointInput, type Resource } from "../map/endpoint.ts";
import { isCollection } from "../map/resources.ts";
import { lastKey, leavesOf, placeIn, valueAt } from "../model/fields.ts";
import { type Cast, isAccepted, type Move, type Reply } from "../model/move.ts";
import { castOf, isPartOfKey, type Thing } from "../model/thing.ts";
import type { World } from "../model/world.ts";
import type { Sequence } from "../play/sequence.ts";
import { goodValue, hasFreshText, isOffLimits, usualValue } from "./values.ts";

/** Which optional inputs get a value: none, the free texts, or a random few of any kind. */
export type Fill = "bare" | "texts" | "varied";

/** What a walk remembers from one sequence to the next. */
export interface Habits {
  moves: number;
  /** By `node.input`: how many requests with that optional input were refused, while none has been accepted. */
  refusals: Map<string, number>;
  /** For a create, the write that has to come before it. */
  preparations: Map<Endpoint, Endpoint>;
}

export class Stage {
  readonly world: World;

  constructor(readonly sequence: Sequence, readonly random: Random, readonly habits: Habits) {
    this.world = sequence.world;
  }

  canCall(endpoint: Endpoint | undefined): endpoint is Endpoint {
    const { map, lessons } = this.sequence.ground;
    return endpoint !== undefined && map.usable.has(endpoint) && !lessons.of(endpoint).barred;
  }

  pick<T>(items: readonly T[]): T | undefined {
    return items.at(this.random.below(items.length));
  }

  /** Whether a new value for an input might give the thing another address, which its cleanup would not know. */
  mayRename(input: EndpointInput, thing: Thing): boolean {
    const { keyFields } = this.world.lessons.ofResource(thing.resource);
    const entity = thing.entity?.value ?? {};
    const held = valueAt(entity, placeIn(entity, input.keys));
    const names = [lastKey(input), ...leavesOf(goodValue(input, this.random)).map(lastKey)];
    const isNamedByClient = thing.keys.some((key) => /aat[0-9a-z]{4}/i.test(key));
    const isNewName = isNamedByClient && held === undefined &&
      /name$|slug$|key$|path$/.test(wordsOf(input.name).join(""));
    const holdsKey = typeof held === "string" && isPartOfKey(thing, held);
    return isNewName || holdsKey || lastKey(input) === thing.keyField || names.some((name) => keyFields.has(name));
  }

  /** Where an earlier step has a thing's present value for an input. */
  #present({ name }: EndpointInput, thing: Thing): Move["values"][string] | undefined {
    const steps = this.world.played.filter(({ move, reply }) =>
      isAccepted(reply) &&
      (move.id === thing.id || this.world.subjectOf(move) === thing && move.endpoint.role !== "create")
    );
    const source = steps.findLast(({ reply }) => (own(reply.outputs, name) ?? null) !== null);
    if (source) return { from: `${source.move.id}.${name}` };
    if (name in thing.madeBy.values) return { fromInput: `${thing.id}.${name}` };
    return thing.keyOutput && isNaming(name) ? { from: `${thing.id}.${thing.keyOutput}` } : undefined;
  }

  isOftenRefused(endpoint: Endpoint, input: EndpointInput): boolean {
    return (this.habits.refusals.get(`${endpoint.name}.${input.name}`) ?? 0) >= 2;
  }

  #isWanted(endpoint: Endpoint, input: EndpointInput, value: Json, fill: Fill): boolean {
    const isBody = input.place === "body";
    if (fill === "bare" || isOffLimits(input) || !(isBody || input.place === "query")) return false;
    if (this.isOftenRefused(endpoint, input) && this.random.below(10) > 0) return false;
    const isKnownText = hasFreshText(value) && isBody &&
      (isObject(value) || bodyInputs(endpoint).length <= 8 || /desc|title|name|note|body/i.test(input.name));
    if (fill === "texts") return isKnownText;
    return this.random.next() < Math.min(0.5, 3 / endpoint.inputs.length);
  }

  /** A move that has not been played yet. */
  draft(endpoint: Endpoint, cast: Cast, fill: Fill): Move {
    const { random, habits } = this;
    const needed = new Map([...cast].filter(([resource]) => endpoint.needs.includes(resource)));
    const move: Move = { id: `s${++habits.moves}`, endpoint, cast: needed, values: {} };
    const thing = endpoint.role === "update" || endpoint.role === "delete" ? this.world.subjectOf(move) : undefined;
    for (const input of endpoint.inputs.filter(({ link }) => !link)) {
      const value = goodValue(input, random);
      const isFixed = thing !== undefined && input.place === "body" &&
        (this.mayRename(input, thing) || isOffLimits(input));
      const usual = usualValue(input, random, habits.moves);
      const needsValue = !input.optional || (endpoint.method === "PUT" && input.name in (thing?.madeBy.values ?? {}));
      let source = usual;
      if (thing && isFixed) source = needsValue ? this.#present(input, thing) ?? usual ?? { value } : undefined;
      else if (endpoint.role === "update" && input.place === "body" && !needsValue) source = undefined;
      else if (needsValue) source ??= { value };
      const mayVary = !isFixed && !(hasFreshText(source?.value) && source?.inherited) && input.place !== "path";
      if (mayVary && this.#isWanted(endpoint, input, value, fill)) source = { value };
      if (source) move.values[input.name] = source;
    }
    return move;
  }

  async play(move: Move): Promise<Reply | undefined> {
    const { sequence, habits: { refusals } } = this;
    const reply = sequence.sightings.length === 0 ? await sequence.play(move) : undefined;
    const isOrdinary = !move.odd && !move.as && [200, 201, 204, 400, 422, 500].includes(reply?.status ?? 0);
    for (const [name, { inherited, value }] of reply && isOrdinary ? Object.entries(move.values) : []) {
      const key = `${move.endpoint.name}.${name}`;
      if (inherited || value === undefined) continue;
      refusals.set(key, reply && isAccepted(reply) ? -Infinity : (refusals.get(key) ?? 0) + 1);
    }
    return reply;
  }

  call(endpoint: Endpoint, cast: Cast, fill: Fill = "bare", more: Partial<Move> = {}): Promise<Reply | undefined> {
    return this.play({ ...this.draft(endpoint, cast, fill), ...more });
  }

  /** Plays a create, and gives what it made. */
  async create(move: Move): Promise<Thing | undefined> {
    await this.play(move);
    return this.world.things.get(move.id);
  }

  /** A new thing under these parents. If the server refuses its optional values, it is tried without them. */
  async make({ create }: Resource, parents: Cast, fill: Fill = "texts"): Promise<Thing | undefined> {
    if (!this.canCall(create)) return undefined;
    const move = this.draft(create, parents, fill);
    const hasExtras = create.inputs.some(({ name, optional }) =>
      optional && move.values[name]?.inherited === undefined && name in move.values
    );
    const made = await this.create(move);
    if (made || !(await this.#prepareFor(create, parents) || hasExtras)) return made;
    const retried = await this.create(this.draft(create, parents, "bare"));
    if (!retried) this.habits.preparations.delete(create);
    return retried;
  }

  /** A create that meets a 409 may need another write on its parent first, as a checkout needs an item in the cart. */
  async #prepareFor(create: Endpoint, parents: Cast): Promise<boolean> {
    const { map, lessons } = this.sequence.ground;
    const parent = create.needs.at(-1);
    if (!parent || lessons.of(create).lastStatus !== 409) return false;
    const writes = [...map.usable].filter((one) =>
      one !== create && one.method !== "DELETE" && /^(?:create|update|action)$/.test(one.role) && this.canCall(one) &&
      one.needs.includes(parent) && one.needs.every((need) => parents.has(need) || need.isFound)
    );
    const write = this.habits.preparations.get(create) ?? this.pick(writes);
    const cast = write && await this.gather(write.needs, [], parents);
    if (!write || !cast) return false;
    this.habits.preparations.set(create, write);
    await this.call(write, cast);
    return true;
  }

  /** A live thing for each resource. Those in `given` are kept, and those in `fresh` are made anew. */
  async gather(
    needs: readonly Resource[],
    fresh: readonly Resource[] = [],
    given: Cast = new Map(),
  ): Promise<Cast | undefined> {
    const cast = new Map(given);
    for (const resource of needs.filter((one) => !given.has(one))) {
      const fitting = [...this.world.things.values()].filter((thing) =>
        thing.resource === resource && (thing.state === "live" || resource.isFound) && thing.id === thing.madeBy.id &&
        !thing.madeBy.copies && !thing.madeBy.odd && [...thing.madeBy.cast].every(([kind, id]) => cast.get(kind) === id)
      );
      const fill = this.random.below(4) === 0 ? "varied" : "texts";
      const thing = (fresh.includes(resource) ? undefined : this.pick(fitting)) ??
        await this.make(resource, cast, fill);
      if (!thing) return undefined;
      cast.set(resource, thing.id);
    }
    return cast;
  }

  /** Reads a thing at its own path, or else in its list. */
  async look(thing: Thing | undefined): Promise<void> {
    const read = thing?.resource.read;
    if (thing && this.canCall(read)) await this.call(read, castOf(thing));
    else if (thing) await this.list(thing.resource, castOf(thing));
  }

  /** Reads a thing unless its last read is still good to compare with. */
  async lookFirst(thing: Thing | undefined): Promise<void> {
    if (thing?.resource.read && (!thing.lastRead || thing.happenings.length > 0)) await this.look(thing);
  }

  /** Reads a list of the resource, most often its own. */
  async list(resource: Resource, cast: Cast): Promise<void> {
    const lists = resource.lists.filter((one) => this.canCall(one) && one.needs.every((need) => cast.has(need)));
    const collection = this.random.below(4) > 0 ? lists.find((one) => isCollection(one, resource)) : undefined;
    const list = collection ?? this.pick(lists);
    if (list) await this.call(list, cast);
  }
}
