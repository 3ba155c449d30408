/** Works out, from the response to a create, the request that removes what it made. */
import { collectionOf, pathShape } from "../../../contract/resources/mod.ts";
import { own } from "../../../core/json.ts";
import type { Endpoint, Field } from "../api/endpoint.ts";
import type { Knowledge } from "../api/knowledge.ts";
import { type Guess, guessAt, type Guesses, type Spot, Taken, takenIn } from "../api/recipe.ts";
import { seenIn, valueIn } from "../api/sample.ts";
import { keyAmongSeen } from "../guess/keys.ts";
import { Options } from "../guess/options.ts";
import type { TrialCall, Undoing } from "./call.ts";

/** The create's own path parameter at the same place, if the two paths agree up to there. */
function sharedParameter(create: Endpoint, remover: Endpoint, field: Field): Field | undefined {
  const start = pathShape(`${remover.pathBefore(field)}{}`);
  return pathShape(create.path).startsWith(start) ? create.pathFields[remover.pathFields.indexOf(field)] : undefined;
}

function valueFor(call: TrialCall, remover: Endpoint, field: Field, knowledge: Knowledge): Guess | undefined {
  const { endpoint, recipe, outputs } = call;
  const ofCall = (spot: Spot) => new Taken(endpoint, spot, "own");
  const sentIn = (sent: Field) => {
    const guess = guessAt(recipe, sent);
    return guess instanceof Taken ? guess : ofCall({ in: "input", keys: [sent.input] });
  };
  const shared = field.in === "path" ? sharedParameter(endpoint, remover, field) : undefined;
  if (shared) return sentIn(shared);
  const lesson = knowledge.lessons.get(remover);
  const learnt = lesson && guessAt(lesson.recipe, field);
  if (learnt instanceof Taken && learnt.from === endpoint && valueIn(call, learnt.spot) !== undefined) return learnt;
  const isPaired = endpoint.node.pairing && (field.in === "path" || field.required);
  if (isPaired && (own(outputs, field.input) ?? null) !== null) return ofCall({ in: "output", keys: [field.input] });
  const seen = seenIn(endpoint, call);
  const namesake = endpoint.fields.find(({ name }) => name === field.name && call.inputs[name] !== undefined);
  if (field.in === "path") {
    const isKey = !collectionOf(remover.path).includes("{}") || remover.pathFields.at(-1) === field;
    if (!isKey && namesake) return sentIn(namesake);
    const key = keyAmongSeen(remover, field, seen);
    return key && ofCall(key.spot);
  }
  if (namesake && (field.required || remover.pathFields.length === 0)) return sentIn(namesake);
  if (!field.required) return undefined;
  const returned = seen.find(({ spot }) => spot.keys.at(-1) === field.name);
  return returned
    ? ofCall(returned.spot)
    : new Options(remover, knowledge).for(field).find((one) => takenIn(one).length === 0);
}

/** A value that cannot be found is left out, so that the cleanup fails and says so. */
export function undoingOf(call: TrialCall, remover: Endpoint, knowledge: Knowledge): Undoing {
  const values: Guesses = {};
  for (const field of remover.fields) {
    const guess = valueFor(call, remover, field, knowledge);
    if (guess !== undefined) values[field.input] = guess;
  }
  return { remover, values };
}
