/** The ways in which an operation is tried. Each makes the calls that let some check apply. */
import { isNaming } from "../../../contract/resources/mod.ts";
import { toDouble } from "../../../core/json.ts";
import { isProtected } from "../checks/access.ts";
import { bodyInputs, type Endpoint, pathResources } from "../map/endpoint.ts";
import { pagingOf } from "../map/paging.ts";
import { isMadeUp, lastKey } from "../model/fields.ts";
import { ANONYMOUS, isAccepted } from "../model/move.ts";
import { asSomeoneElse, fillList, isWrite, type Manner, observed, remove, repeatOf } from "./attempt.ts";
import { inPrivate, withSomeChange } from "./attempt.ts";
import { CHANGES } from "./changes.ts";
import { goodValue, hasFreshText } from "./values.ts";

const COPIES = 6;

const deletable = (endpoint: Endpoint) => endpoint.needs.filter(({ remove }) => remove);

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

  /** After its parent has been deleted, and another has been made under the same name. */
  afterRemaking: {
    weight: (endpoint) => (endpoint.role === "list" && deletable(endpoint).length > 0 ? 0.8 : 0),
    async play(attempt) {
      const { stage, endpoint, cast } = attempt;
      const parent = stage.world.thingsOf({ cast }).find(({ resource }) => resource === endpoint.needs.at(-1));
      if (!parent || !isMadeUp(parent.keys.at(-1))) return;
      await fillList(attempt);
      if (!await remove(stage, parent)) return;
      await stage.look(parent);
      const successor = await stage.create(repeatOf(stage, parent));
      if (successor) await stage.call(endpoint, new Map([...cast, [parent.resource, successor.id]]));
    },
  },

  ...CHANGES,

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
    async play(given) {
      const attempt = await inPrivate(given);
      await fillList(attempt);
      await attempt.stage.call(attempt.endpoint, attempt.cast, isWrite(attempt.endpoint) ? "texts" : "bare", {
        as: ANONYMOUS,
      });
    },
  },

  stranger: {
    weight: (endpoint, { stranger }) => (stranger && (endpoint.needs.length > 0 || endpoint.role === "list") ? 1.2 : 0),
    async play(given) {
      const attempt = await inPrivate(given);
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
      // Under a new parent the number of items is known, so the last page is short by design.
      const needs = subject?.create.needs ?? [];
      const kept = new Map([...cast].filter(([resource]) => resource !== needs.at(-1) || resource.isFound));
      const parents = await stage.gather(needs, needs.slice(-1), kept);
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
