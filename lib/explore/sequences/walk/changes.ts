/** The manners that look closely at what a write changes: its own fields, the other fields, and the item next to it. */
import { factsOf } from "../../../contract/openapi/mod.ts";
import { type Json, toDouble } from "../../../core/json.ts";
import { bodyInputs, type EndpointInput, isMergePatch } from "../map/endpoint.ts";
import { placeIn, valueAt } from "../model/fields.ts";
import type { Move } from "../model/move.ts";
import type { Thing } from "../model/thing.ts";
import { type Attempt, type Manner, observed } from "./attempt.ts";
import { goodValue, hasFreshText, isOffLimits } from "./values.ts";

/** The more fields a request sets, the likelier it is that the server refuses one. */
const MOST_AT_ONCE = 6;
/** How many values are drawn in search of one that a field does not have already. */
const DRAWS = 4;

function subjectOf({ stage, endpoint, cast }: Attempt): Thing | undefined {
  return stage.world.thingsOf({ cast }).find(({ resource }) => resource === endpoint.subject);
}

/** The fields that an update may give any good value. */
function freeInputs(attempt: Attempt): EndpointInput[] {
  const { stage, endpoint } = attempt;
  const thing = endpoint.role === "update" ? subjectOf(attempt) : undefined;
  return bodyInputs(endpoint).filter((input) =>
    thing && !isOffLimits(input) && !stage.mayRename(input, thing) && !stage.isOftenRefused(endpoint, input)
  );
}

/** A move that sends these values, and otherwise only what it must. */
function setting({ stage, endpoint, cast }: Attempt, values: [EndpointInput, Json][]): Move {
  const move = stage.draft(endpoint, cast, "bare");
  for (const [{ name }, value] of values) move.values[name] = { value };
  return move;
}

/** Gives several fields a new value. Each round takes the next few. */
function settingSeveral(attempt: Attempt): Move {
  const { stage, round } = attempt;
  const inputs = freeInputs(attempt);
  const held = subjectOf(attempt)?.entity?.value ?? {};
  const newValue = (input: EndpointInput): Json => {
    const old = valueAt(held, placeIn(held, input.keys));
    if (typeof old === "boolean") return !old;
    const drawn = Array.from({ length: DRAWS }, () => goodValue(input, stage.random));
    return drawn.find((value) => value !== old) ?? drawn[0];
  };
  const start = round * MOST_AT_ONCE % Math.max(1, inputs.length);
  const chosen = [...inputs.slice(start), ...inputs.slice(0, start)].slice(0, MOST_AT_ONCE);
  return setting(attempt, chosen.map((input) => [input, newValue(input)]));
}

/** Whether the description allows `false` or 0, which a careless server takes for "not sent". */
function isClearable({ field }: EndpointInput): boolean {
  const takesZero = field?.min !== undefined && toDouble(field.min) === 0 && toDouble(field.max ?? 1) >= 1;
  return field?.kind === "boolean" || takesZero && (field.kind === "integer" || field.kind === "decimal");
}

export const CHANGES = {
  /** One field, after several others have been set, which it must leave alone. */
  amongOthers: {
    weight: (endpoint) => {
      const isPartial = endpoint.role === "update" && endpoint.method !== "PUT";
      return isPartial && bodyInputs(endpoint).length > 1 ? 1.2 : 0;
    },
    async play(attempt) {
      const { stage, round } = attempt;
      const offered = freeInputs(attempt).map((one): [EndpointInput, Json] => [one, goodValue(one, stage.random)]);
      const texts = offered.filter(([, value]) => hasFreshText(value));
      const text = texts.at(round % texts.length);
      if (!text) return;
      await stage.play(settingSeveral(attempt));
      await observed(stage, setting(attempt, [text]));
    },
  },

  /** A field is set, and then set back to `false` or 0. */
  cleared: {
    weight: (endpoint) => endpoint.role === "update" ? Math.min(bodyInputs(endpoint).filter(isClearable).length, 3) : 0,
    async play(attempt) {
      const { stage, endpoint: { subject }, cast, round } = attempt;
      const inputs = freeInputs(attempt).filter(isClearable);
      const input = inputs.at(round % inputs.length);
      const thing = subjectOf(attempt);
      if (!input || !subject) return;
      const isFlag = input.field?.kind === "boolean";
      const amount = Math.min(2 + stage.random.below(7), Math.floor(toDouble(input.field?.max ?? Infinity)));
      await stage.lookFirst(thing);
      for (const value of isFlag ? [true, false] : [amount, 0]) {
        await stage.play(setting(attempt, [[input, value]]));
        await stage.look(thing);
      }
      await stage.list(subject, cast);
    },
  },

  /** A text is set, and then removed by a null. */
  nulled: {
    weight: (endpoint) => (endpoint.role === "update" && isMergePatch(endpoint) ? 0.8 : 0),
    async play(attempt) {
      const { stage, round } = attempt;
      const inputs = freeInputs(attempt).filter(({ field, schema }) =>
        field?.kind === "string" && schema && factsOf(schema).nullable
      );
      const input = inputs.at(round % inputs.length);
      if (!input) return;
      await stage.play(setting(attempt, [[input, goodValue(input, stage.random)]]));
      const move = setting(attempt, []);
      move.values[input.name] = { value: null, raw: true };
      await observed(stage, move);
    },
  },

  /** With another item under the same parent, which must stay as it is. */
  besideAnother: {
    weight: ({ role, subject }) => (subject?.read && (role === "update" || role === "delete") ? 0.9 : 0),
    async play(attempt) {
      const { stage, endpoint: { subject }, cast } = attempt;
      const sibling = subject && await stage.make(subject, cast);
      if (!sibling) return;
      await stage.look(sibling);
      await stage.play(settingSeveral(attempt));
      await stage.look(sibling);
    },
  },
} satisfies Record<string, Manner>;
