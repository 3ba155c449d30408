/** The first recipe for an endpoint, and the next ones to try after a refusal. */
import { factsOf } from "../../../contract/openapi/mod.ts";
import { isProse, isReference, isSeeding, pathShape } from "../../../contract/resources/mod.ts";
import type { Random } from "../../../core/random.ts";
import type { Endpoint, Field } from "../api/endpoint.ts";
import { endsInParameter } from "../api/layout.ts";
import { defaultOf, type Guess, guessAt, type Recipe, sameGuess, Taken, withGuess } from "../api/recipe.ts";
import type { Options } from "./options.ts";
import { complaintsIn, fieldsWithParts, type Refusal } from "./refusal.ts";
import { needs } from "./sources.ts";

/** Optional, but a test says more with it. */
function isWorthSending(field: Field, endpoint: Endpoint): boolean {
  if (field.in !== "body" || endpoint.onlyAsks) return field.name === "";
  const isUpdate = endsInParameter(endpoint) && endpoint.method !== "DELETE";
  const prose = endpoint.fields.find((one) =>
    one.in === "body" && isProse(one.name) && factsOf(one.schema).type === "string"
  );
  if (field.name === "" || isSeeding(field.name, field.schema)) return true;
  return isUpdate ? field === prose : endpoint.method === "POST" && /^(name|title)$/.test(field.name);
}

/** The graph's defaults, and a guess for what else is needed. Gives the field instead if nothing can fill it. */
export function firstRecipe(options: Options): Recipe | Field {
  const { endpoint, knowledge: { layout, lessons } } = options;
  let recipe: Recipe = { values: {}, after: [] };
  for (const field of endpoint.fields) {
    const usual = defaultOf(endpoint, field, layout);
    const isUsable = usual !== undefined && (!(usual instanceof Taken) || lessons.has(usual.from));
    const isWanted = field.required || isWorthSending(field, endpoint);
    const guess = isUsable ? usual : isWanted ? options.for(field).at(0) : undefined;
    if (guess === undefined && field.required) return field;
    recipe = withGuess(recipe, field, guess);
  }
  return recipe;
}

export interface Refused {
  recipe: Recipe;
  refusal: Refusal;
}

interface Context extends Refused {
  options: Options;
  /** The endpoints that share its plan. */
  siblings: readonly Endpoint[];
  random: Random;
}

const MOST_OPTIONS = 5;

function otherOptions({ options, recipe }: Context, field: Field, said?: string): Guess[] {
  return options.for(field, said).filter((guess) => !sameGuess(guess, guessAt(recipe, field))).slice(0, MOST_OPTIONS);
}

/** The first of each list, then the second of each, and so on. */
function inTurns<T>(lists: T[][]): T[] {
  const longest = Math.max(0, ...lists.map(({ length }) => length));
  return Array.from({ length: longest }, (_, index) => lists.flatMap((list) => list.slice(index, index + 1))).flat();
}

/** Gives the fields that the refusal names other values: all at once, then one at a time. */
function mendNamed(context: Context): Recipe[] {
  const { recipe, refusal, options } = context;
  const mends = complaintsIn(refusal, options.endpoint, recipe).map(({ field, said }) => {
    const isSet = guessAt(recipe, field) !== undefined;
    const isUnwanted = /not (allowed|permitted|supported)|unknown|unexpected|unrecogni|extra|only one|both/i.test(said);
    const others = otherOptions(context, field, said);
    const without = isSet && !field.required ? [undefined] : [];
    return { field, isSet, guesses: isUnwanted ? [...without, ...others] : [...others, ...without] };
  });
  const together = (some: typeof mends) =>
    some.reduce((all, { field, guesses }) => withGuess(all, field, guesses[0]), recipe);
  const alone = mends.map(({ field, guesses }) => guesses.map((guess) => withGuess(recipe, field, guess)));
  const usable = mends.filter(({ guesses }) => guesses.length > 0);
  return [together(usable.filter(({ isSet }) => !isSet)), together(usable), ...inTurns(alone)];
}

function varyPath(context: Context): Recipe[] {
  const { recipe, options: { endpoint, knowledge } } = context;
  // A parameter that has served a call beneath the same path is not what is wrong.
  const isProven = (field: Field) =>
    knowledge.lessons.entries().some(([other, lesson]) => {
      const theirs = other.pathFields[endpoint.pathFields.indexOf(field)];
      const start = endpoint.pathBefore(field);
      return theirs && other.path.startsWith(`${start}{`) && guessAt(recipe, field) instanceof Taken &&
        sameGuess(guessAt(lesson.recipe, theirs), guessAt(recipe, field));
    });
  const doubtful = endpoint.pathFields.filter((field) => !isProven(field)).reverse();
  return inTurns(doubtful.map((field) => otherOptions(context, field).map((guess) => withGuess(recipe, field, guess))));
}

/** Calls another write of the same plan first, as a stop needs a start. */
function callAnotherFirst({ recipe, siblings, options: { endpoint, knowledge } }: Context): Recipe[] {
  const writes = siblings.filter((other) =>
    knowledge.lessons.has(other) && !other.onlyAsks && other.method !== "DELETE" && !needs(other, endpoint, knowledge)
  );
  const isSamePath = (other: Endpoint) => Number(pathShape(other.path) === pathShape(endpoint.path));
  const likeliest = writes.sort((a, b) => isSamePath(b) - isSamePath(a)).slice(0, 3);
  return recipe.after.length > 0 ? [] : likeliest.map((other) => ({ ...recipe, after: [other] }));
}

/** Descriptions often fail to say what is required. Sends the optional values, all at once and then singly. */
function fillIn({ recipe, options, random }: Context): Recipe[] {
  const { endpoint } = options;
  const unset = endpoint.fields.filter((field) => {
    const { type, deprecated } = factsOf(field.schema);
    const isSendable = field.in === "body" || (endpoint.onlyAsks && field.in === "query");
    return isSendable && guessAt(recipe, field) === undefined && type !== "boolean" && !deprecated;
  });
  const additions = unset.flatMap((field) => {
    const [guess] = options.for(field);
    return guess === undefined || (isReference(field.name) && typeof guess === "string") ? [] : [{ field, guess }];
  });
  const adding = (some: typeof additions) =>
    some.reduce((all, { field, guess }) => withGuess(all, field, guess), recipe);
  const texts = additions.filter(({ field }) =>
    factsOf(field.schema).type === "string" && !factsOf(field.schema).format
  );
  const references = additions.filter(({ guess }) => guess instanceof Taken);
  return [
    adding(references),
    adding(texts),
    adding(additions),
    ...random.shuffled(additions).slice(0, 6).map((one) => adding([one])),
  ];
}

function varySent(context: Context): Recipe[] {
  const { recipe, options } = context;
  const sent = fieldsWithParts(options.endpoint, recipe).filter((field) =>
    field.in !== "path" && guessAt(recipe, field) !== undefined && !isProse(field.name)
  );
  const without = sent.filter(({ required }) => !required).reduce(
    (all, field) => withGuess(all, field, undefined),
    recipe,
  );
  const varied = sent.map((field) => otherOptions(context, field).map((guess) => withGuess(recipe, field, guess)));
  return [without, ...inTurns(varied)];
}

type Repair = (context: Context) => Recipe[];

function repairsFor(status: number): Repair[] {
  if ([401, 405, 501].includes(status)) return [];
  if (status === 403) return [varyPath, mendNamed];
  if (status === 404 || status === 410) return [varyPath, callAnotherFirst, mendNamed, fillIn, varySent];
  if (status === 409) return [callAnotherFirst, mendNamed, varyPath, varySent];
  return [mendNamed, fillIn, varySent, varyPath, callAnotherFirst];
}

/** The likeliest first. It may hold recipes that have been tried. */
export function repairsOf(context: Context): Recipe[] {
  const [first = [], ...others] = repairsFor(context.refusal.status).map((repair) => repair(context));
  return [...first.slice(0, 6), ...inTurns([...others, first.slice(6)])];
}
