/** Do no harm: which endpoints are never tried, and which recipes are never sent. */
import { factsOf } from "../../../contract/openapi/mod.ts";
import { folded, isNaming, isReference, keyNames, nounOf } from "../../../contract/resources/mod.ts";
import { isReading, readObstacle, riskOf, wordsOf, writeObstacle } from "../../../contract/resources/mod.ts";
import type { Endpoint, Field } from "./endpoint.ts";
import { endsInParameter, type Layout } from "./layout.ts";
import { type Guess, guessAt, isFresh, leavesOf, type Recipe, Taken, takenIn } from "./recipe.ts";

/** The reason for which a user may opt in. */
export function riskIn({ operation }: Endpoint): string | undefined {
  return isReading(operation) ? readObstacle(operation) : writeObstacle(operation);
}

/** Why an endpoint is not tried unless the user asks for it. */
export function whyLeftOut(endpoint: Endpoint, layout: Layout): string | undefined {
  const risk = riskIn(endpoint);
  if (risk || endpoint.onlyAsks) return risk;
  const remover = layout.removerOf(endpoint);
  if (remover) return riskOf(remover.operation) && `it is left out, since only the risky ${remover.name} undoes it`;
  if (layout.readerElsewhere(endpoint)) return "it is left out, since it makes something that nothing deletes";
  if (endpoint.pathFields.length > 0 || layout.endpoints.some((one) => layout.removerOf(one) === endpoint)) {
    return undefined;
  }
  return "it is left out, since it acts on nothing that a test made, and nothing is known to undo it";
}

function isOwn(guess: Guess | undefined): boolean {
  return guess instanceof Taken && guess.ownership === "own";
}

/** Whether the request goes to, or beneath, something that the test made. */
export function isBeneathOwn(endpoint: Endpoint, recipe: Recipe): boolean {
  return endpoint.pathFields.some((field) => isOwn(guessAt(recipe, field)));
}

/** What a new thing may be put into or be an example of, without that being changed. */
const CONTAINER = /^(org|organi[sz]ation|tenant|account|workspace|project|namespace|owner|type|kind|category|schema)$/;

function takesForeignThing(field: Field, guess: Guess | undefined, isCreate: boolean): boolean {
  const mayHold = isCreate && !Array.isArray(guess) && wordsOf(field.name).some((word) => CONTAINER.test(word));
  return !mayHold && takenIn(guess).some(({ ownership }) => ownership === "foreign");
}

/** Some servers answer a create under a name that exists with what exists, which the cleanup would then delete. */
function mayHitExisting(endpoint: Endpoint, recipe: Recipe, remover: Endpoint): boolean {
  const keys = remover.pathFields.slice(-1).flatMap(({ name }) => keyNames(name, folded(nounOf(remover.path))));
  const sent = endpoint.fields.filter((field) => field.in !== "path" && !factsOf(field.schema).enum)
    .map((field) => ({ name: folded(field.name), guess: guessAt(recipe, field) }));
  const isNew = (guess: Guess | undefined) => isFresh(guess) || takenIn(guess).some(isOwn);
  const isKey = (name: string) => [...keys, "name", "slug", "path"].includes(name);
  if (sent.some(({ name, guess }) => guess !== undefined && isKey(name) && !isNew(guess))) return true;
  const sendsText = sent.some(({ guess }) => leavesOf(guess).some((leaf) => typeof leaf === "string"));
  return sendsText && !sent.some(({ guess }) => isNew(guess));
}

/** An update that renames a thing which is known by its name would put it out of its cleanup's reach. */
function mayRename(endpoint: Endpoint, recipe: Recipe): boolean {
  const owners = new Set(
    endpoint.pathFields.flatMap((field) => takenIn(guessAt(recipe, field))).map(({ from }) => from),
  );
  const [key] = endpoint.pathFields.slice(-1);
  if (owners.size !== 1 || !endsInParameter(endpoint) || isReference(key.name)) return false;
  const isAddress = (name: string) => isNaming(name) || folded(name).endsWith(folded(key.name));
  return endpoint.fields.some((field) =>
    field.in === "body" && isAddress(field.name) && isFresh(guessAt(recipe, field))
  );
}

/** Whether the last thing that the path names is the test's own. A choice or a position after that names nothing. */
function endsAtOwn(endpoint: Endpoint, recipe: Recipe, isCreate: boolean): boolean {
  const isBeneath = isBeneathOwn(endpoint, recipe);
  const naming = endpoint.pathFields.filter((field) => {
    const isPosition = typeof guessAt(recipe, field) === "number" && /^(position|order|rank)$/.test(field.name);
    return !isBeneath || !(isPosition || factsOf(field.schema).enum);
  });
  const last = naming.map((field) => guessAt(recipe, field)).at(-1);
  if (last instanceof Taken && last.ownership === "within") return isBeneath && endpoint.method === "POST";
  return isOwn(last) || (isFresh(last) && (isCreate || isBeneath));
}

/** Whether sending a recipe could change or delete only what the test itself made. */
export function isHarmless(endpoint: Endpoint, recipe: Recipe, layout: Layout): boolean {
  if (endpoint.onlyAsks) return true;
  const remover = layout.removerOf(endpoint);
  const others = endpoint.fields.filter((field) => field.in !== "path");
  if (others.some((field) => takesForeignThing(field, guessAt(recipe, field), remover !== undefined))) return false;
  if (remover && !endsInParameter(endpoint)) {
    return isBeneathOwn(endpoint, recipe) || !mayHitExisting(endpoint, recipe, remover);
  }
  if (endpoint.pathFields.length > 0) {
    return endsAtOwn(endpoint, recipe, remover !== undefined) && !mayRename(endpoint, recipe);
  }
  const sent = leavesOf(recipe.values);
  return sent.length > 0 && sent.every(isOwn);
}
