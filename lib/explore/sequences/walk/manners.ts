/** The ways in which an operation is tried. Each makes the calls that let some check apply. */
import { isNaming } from "../../../contract/resources/mod.ts";
import { toDouble } from "../../../core/json.ts";
import { isRead } from "../../../suites/graph/project/mod.ts";
import { isProtected } from "../checks/access.ts";
import { bodyInputs, type Endpoint, pathResources } from "../map/endpoint.ts";
import { pagingOf } from "../map/paging.ts";
import { lastKey } from "../model/fields.ts";
import { ANONYMOUS, type Cast, isAccepted, type Move } from "../model/move.ts";
import { castOf, type Thing } from "../model/thing.ts";
import type { Stage } from "./stage.ts";
import { goodValue, hasFreshText, type OddValue } from "./values.ts";

export interface Attempt {
  stage: Stage;
  endpoint: Endpoint;
  /** Live things for all that it needs. */
  cast: Cast;
  /** How often it has been tried in this manner before. */
  round: number;
  oddValues: readonly OddValue[];
  stranger?: string;
}

export interface Callers {
  hasCredential: boolean;
  stranger?: string;
}

export interface Manner {
  /** How often it is worth trying, beside the others. 0 if it does not apply. */
  weight(endpoint: Endpoint, callers: Callers, oddCount: number): number;
  play(attempt: Attempt): Promise<void>;
}

const COPIES = 6;

const isWrite = ({ method }: Endpoint): boolean => !isRead(method);
const deletable = (endpoint: Endpoint) => endpoint.needs.filter(({ remove }) => remove);

/** Plays a move between two reads of what it acts on, and sometimes looks at the neighbours too. */
async function observed(stage: Stage, move: Move): Promise<void> {
  const { world, random } = stage;
  const { endpoint: { role, subject: resource } } = move;
  const subject = world.subjectOf(move);
  if (!isWrite(move.endpoint)) {
    if (move.as !== undefined || world.misplacedIn(move)) await stage.lookFirst(subject);
    await stage.play(move);
    return;
  }
  const others = [...world.things.values()].filter((one) => one !== subject && one.state === "live");
  const siblings = others.filter((one) => one.resource === subject?.resource);
  const neighbour = random.below(3) === 0 ? stage.pick(siblings) ?? stage.pick(others) : undefined;
  const watchesSubject = role !== "create" || move.odd !== undefined;
  if (watchesSubject) await stage.lookFirst(subject);
  await stage.lookFirst(neighbour);
  const reply = await stage.play(move);
  if (!reply || reply.isUnsent) return;
  const made = world.things.get(move.id);
  if (made || watchesSubject) await stage.look(made ?? subject);
  await stage.look(neighbour);
  const mayShowInList = isAccepted(reply)
    ? role !== "action" && (role === "delete" || random.below(2) === 0)
    : role === "create";
  if (resource && mayShowInList) await stage.list(resource, move.cast);
}

/** An update that sends at least one field. */
function withSomeChange({ stage, endpoint, cast, round }: Attempt): Move {
  const fill = round % 3 === 0 ? "texts" : round % 3 === 1 ? "bare" : "varied";
  const move = stage.draft(endpoint, cast, fill);
  const thing = endpoint.role === "update" ? stage.world.subjectOf(move) : undefined;
  const offered = stage.draft(endpoint, cast, "texts").values;
  const inputs = bodyInputs(endpoint).filter((input) => thing && !stage.mayRename(input, thing));
  const safe = inputs.filter(({ name, field }) => name in offered || /^(?:boolean|enum)$/.test(field?.kind ?? ""));
  const input = safe.at(Math.floor(round / 3) % safe.length);
  if (input) move.values[input.name] = { value: goodValue(input, stage.random) };
  return move;
}

/** The create of a thing again. `isKept` chooses the inputs that stay the same. */
function repeatOf(stage: Stage, thing: Thing, isKept: (name: string) => boolean = () => true): Move {
  const move = stage.draft(thing.resource.create, thing.madeBy.cast, "bare");
  for (const [name, source] of Object.entries(thing.madeBy.values)) {
    move.values[name] = isKept(name) ? { fromInput: `${thing.id}.${name}` } : source;
  }
  return move;
}

async function remove(stage: Stage, thing: Thing | undefined): Promise<boolean> {
  if (!thing || !stage.canCall(thing.resource.remove)) return false;
  await stage.call(thing.resource.remove, castOf(thing));
  return thing.state === "deleted";
}

function asSomeoneElse(attempt: Attempt, as: string | undefined): Promise<void> {
  const move = isWrite(attempt.endpoint)
    ? withSomeChange({ ...attempt, round: 0 })
    : attempt.stage.draft(attempt.endpoint, attempt.cast, "bare");
  return observed(attempt.stage, { ...move, as });
}

/** A list has something to give away only once it holds an item. */
async function fillList({ stage, endpoint: { role, subject }, cast }: Attempt): Promise<void> {
  if (role === "list" && subject) await stage.gather([...subject.create.needs, subject], [], cast);
}

export const MANNERS = {
  plain: {
    weight: (endpoint) => ({ create: 3, update: 5, action: 3, delete: 2, list: 1, read: 1, query: 1 })[endpoint.role],
    async play(attempt) {
      const { stage, endpoint, cast, round } = attempt;
      await fillList(attempt);
      const fill = round === 0 ? "bare" : round % 3 === 1 && isWrite(endpoint) ? "texts" : "varied";
      await observed(stage, endpoint.role === "update" ? withSomeChange(attempt) : stage.draft(endpoint, cast, fill));
    },
  },

  /** After some other write on the same thing, or the same one. */
  outOfOrder: {
    weight: (endpoint) => (endpoint.role === "create" && endpoint.needs.length === 0 ? 0 : isWrite(endpoint) ? 3 : 1),
    async play(attempt) {
      const { stage, endpoint, cast, round } = attempt;
      const related = [...stage.sequence.ground.map.usable].filter((other) =>
        isWrite(other) && other !== endpoint && stage.canCall(other) && stage.world.lessons.of(other).accepted > 0 &&
        other.needs.some((need) => need === endpoint.needs.at(-1)) &&
        !(other.role === "delete" && endpoint.needs.some((need) => need === other.subject))
      );
      const turns = [...isWrite(endpoint) ? [endpoint] : [], ...related];
      const earlier = [turns.at(round % turns.length), round >= turns.length ? stage.pick(turns) : undefined];
      for (const other of earlier.filter((one) => one !== undefined)) {
        const itsCast = await stage.gather(other.needs, [], cast);
        if (itsCast) {
          await stage.play(
            withSomeChange({ ...attempt, endpoint: other, cast: itsCast, round: stage.random.below(30) }),
          );
        }
      }
      await observed(stage, withSomeChange({ ...attempt, round: isWrite(endpoint) ? stage.random.below(30) : 1 }));
    },
  },

  odd: {
    weight: (endpoint, _callers, oddCount) => Math.min(oddCount / 4, isWrite(endpoint) ? 7 : 2),
    async play({ stage, endpoint, cast, round, oddValues }) {
      const { input, strategy, source } = oddValues[round % oddValues.length];
      const move = stage.draft(endpoint, cast, isWrite(endpoint) ? "texts" : "bare");
      const thing = endpoint.role === "update" ? stage.world.subjectOf(move) : undefined;
      const keyFields = endpoint.subject && stage.world.lessons.ofResource(endpoint.subject).keyFields;
      const isKey = thing
        ? stage.mayRename(input, thing)
        : endpoint.role === "create" && keyFields?.has(lastKey(input));
      if (isKey || (input.field?.kind === "object" && endpoint.role === "create")) return;
      await observed(stage, {
        ...move,
        values: { ...move.values, [input.name]: source },
        odd: { input: input.name, strategy },
      });
    },
  },

  /** With the name of another thing, which the server may refuse. */
  clash: {
    weight: (endpoint) => (endpoint.role === "create" || endpoint.role === "update" ? 1 : 0),
    async play({ stage, endpoint, cast, round }) {
      const { subject } = endpoint;
      const other = subject && await stage.make(subject, cast);
      if (!other) return;
      const names = Object.keys(other.madeBy.values).filter((name) => isNaming(name) || /mail/i.test(name));
      if (endpoint.role === "create") {
        if (round % 2 === 0) await stage.lookFirst(other);
        else await remove(stage, other);
        const again = await stage.create(
          repeatOf(stage, other, (name) => names.includes(name) || !hasFreshText(other.madeBy.values[name].value)),
        );
        return await stage.look(again ?? other);
      }
      const move = stage.draft(endpoint, cast, "texts");
      const thing = stage.world.subjectOf(move);
      const inputs = bodyInputs(endpoint).filter((one) =>
        thing && names.includes(one.name) && !stage.mayRename(one, thing)
      );
      const name = inputs.at(round % inputs.length)?.name;
      if (name) {
        await observed(stage, { ...move, values: { ...move.values, [name]: { fromInput: `${other.id}.${name}` } } });
      }
    },
  },

  /** After the thing that it needs, or a parent of that, has been deleted. */
  afterDelete: {
    weight: (endpoint) => Math.min(deletable(endpoint).length * 1.2, 2.5),
    async play(attempt) {
      const { stage, endpoint, cast, round } = attempt;
      const victim = stage.world.things.get(
        cast.get(deletable(endpoint).reverse()[round % deletable(endpoint).length]) ?? "",
      );
      await fillList(attempt);
      const move = withSomeChange({ ...attempt, round: isWrite(endpoint) ? 0 : 1 });
      await stage.lookFirst(victim);
      if (!await remove(stage, victim)) return;
      await stage.look(victim);
      const reply = await stage.play(move);
      if (reply && isAccepted(reply) && isWrite(endpoint)) await stage.look(victim);
    },
  },

  wrongParent: {
    weight: (
      endpoint,
    ) => (pathResources(endpoint).length > 1 || (endpoint.role === "list" && endpoint.needs.length > 0) ? 1.5 : 0),
    async play(attempt) {
      const { stage, endpoint, cast, round } = attempt;
      const parents = endpoint.role === "list" ? pathResources(endpoint) : pathResources(endpoint).slice(0, -1);
      const parent = parents.at(-1 - round % parents.length);
      await fillList(attempt);
      if (!parent || parent.isFound) return;
      const other = await stage.make(parent, cast, "bare");
      if (other) await asSomeoneElse({ ...attempt, cast: new Map([...cast, [parent, other.id]]) }, undefined);
    },
  },

  anonymous: {
    weight: (endpoint, { hasCredential }) => (hasCredential && isProtected(endpoint) ? 0.9 : 0),
    async play(attempt) {
      await fillList(attempt);
      await attempt.stage.call(attempt.endpoint, attempt.cast, isWrite(attempt.endpoint) ? "texts" : "bare", {
        as: ANONYMOUS,
      });
    },
  },

  stranger: {
    weight: (endpoint, { stranger }) => (stranger && (endpoint.needs.length > 0 || endpoint.role === "list") ? 1.2 : 0),
    async play(attempt) {
      await fillList(attempt);
      await asSomeoneElse(attempt, attempt.stranger);
    },
  },

  /** Twice in turn, to learn whether it must be unique, and then several times at once. */
  race: {
    weight: ({ role }) => (role === "create" ? 1 : 0),
    async play({ stage, endpoint, cast, round }) {
      const original = endpoint.subject && await stage.make(endpoint.subject, cast);
      const twin = original && await stage.create(repeatOf(stage, original));
      if (!original || (twin && round > 0)) return;
      const { values } = original.madeBy;
      const parents = await stage.gather(endpoint.needs, endpoint.needs.slice(-1));
      if (endpoint.needs.length === 0 && !Object.values(values).some(({ value }) => hasFreshText(value))) {
        await remove(stage, original);
      }
      if (parents) await stage.call(endpoint, parents, "bare", { values, copies: COPIES });
    },
  },

  paging: {
    weight: (endpoint) => (endpoint.role === "list" && pagingOf(endpoint) ? 1 : 0),
    async play({ stage, endpoint, cast, round }) {
      const { subject } = endpoint;
      const size = pagingOf(endpoint)?.size;
      const parents = subject && await stage.gather(subject.create.needs, [], cast);
      if (!subject || !parents) return;
      const least = Math.max(2 + round % 2, toDouble(size?.field?.min ?? 0));
      const wanted = Math.min(size ? 2 * least + 1 : 12 + round % 2 * 11, 26);
      for (let count = 0; count < wanted; count++) if (!await stage.make(subject, parents, "bare")) return;
      const whole = await stage.call(endpoint, parents);
      const length = whole?.pages.flatMap(({ items }) => items).length ?? 0;
      const move = stage.draft(endpoint, parents, "bare");
      if (size) move.values[size.name] = { value: length > 8 * least ? Math.ceil(length / 4) : least };
      const order = stage.pick(endpoint.inputs.filter(({ name, field }) => /sort|order/i.test(name) && field?.members));
      if (order && round > 0) move.values[order.name] = { value: goodValue(order, stage.random) };
      await stage.play({ ...move, readsAllPages: true });
    },
  },
} satisfies Record<string, Manner>;
