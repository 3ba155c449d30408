/** Finds the calls that can supply a field: those that make or list what it names, and those that returned its like. */
import { factsOf } from "../../../contract/openapi/mod.ts";
import { folded, isReference, nounOf, pathShape, singular, wordsOf } from "../../../contract/resources/mod.ts";
import type { Endpoint, Field } from "../api/endpoint.ts";
import type { Knowledge, Lesson } from "../api/knowledge.ts";
import { endsInParameter, homeOf } from "../api/layout.ts";
import { defaultOf, guessAt, isFresh, leadsAnother, type Ownership, Taken, takenIn } from "../api/recipe.ts";
import { isBeneathOwn } from "../api/safety.ts";
import { type Seen, tokensIn } from "../api/sample.ts";
import { collectionFor, keyFit, typeFit } from "./keys.ts";

export interface Source {
  taken: Taken;
  /** From {@link SURE} up, the field is taken to be a reference before anything else is tried. */
  score: number;
}

export const SURE = 45;
const SURE_ENOUGH_TO_DELETE = 48;
const MOST_SOURCES = 5;
const MOST_PER_ENDPOINT = 2;

/** Alone, these say nothing of what is named. */
const VAGUE = /^(id|uid|uuid|name|key|index|number|slug|type|value|title|body|description|content|message|url)$/;

/** Words for a thing that are not its own name. */
const KINDS: [RegExp, string][] = [
  [/^(user|username|login|member|collaborator|assignee|reviewer|owner)$/, "user"],
  [/^organi[sz]ation$/, "org"],
  [/^repository$/, "repo"],
  [/^(ref|head|base)$/, "branch"],
  [/^sha$/, "commit"],
];

function kindOf(word: string): string {
  return KINDS.find(([pattern]) => pattern.test(singular(word)))?.[1] ?? singular(word);
}

function upTo(endpoint: Endpoint, field: Field): string {
  return pathShape(`${endpoint.pathBefore(field)}{}`);
}

/** What other endpoints put in a path parameter at the same place, or under the same telling name. */
function usedElsewhere(endpoint: Endpoint, field: Field, { layout, lessons }: Knowledge): Source[] {
  return layout.endpoints.flatMap((other) =>
    other.pathFields.flatMap((theirs): Source[] => {
      const isSamePlace = field.in === "path" && upTo(other, theirs) === upTo(endpoint, field);
      const isSameName = theirs.name === field.name && !VAGUE.test(field.name);
      if (!isSamePlace && !isSameName) return [];
      const lesson = lessons.get(other);
      const guess = lesson ? guessAt(lesson.recipe, theirs) : defaultOf(other, theirs, layout);
      const score = isSamePlace ? (lesson ? 100 : 90) + Number(!other.onlyAsks) : field.in === "path" ? 62 : 44;
      if (isFresh(guess) && isSamePlace) {
        return [{ taken: new Taken(other, { in: "input", keys: [theirs.input] }, "own"), score: 110 }];
      }
      if (!(guess instanceof Taken) || !lessons.has(guess.from)) return [];
      const isRelated = isSamePlace || !guess.from.path.includes("{") || sharesRoot(endpoint, guess.from);
      const mayBeOwn = isSamePlace || !leadsAnother(other, theirs);
      return isRelated ? [{ taken: mayBeOwn ? guess : new Taken(guess.from, guess.spot, "within"), score }] : [];
    })
  );
}

/** What was sent under the same name to make the thing that this endpoint changes or removes. */
function sentBefore(endpoint: Endpoint, field: Field, { lessons }: Knowledge): Source[] {
  if (field.in === "path" || field.keys.length > 0 || endpoint.onlyAsks) return [];
  return [...lessons].flatMap(([other, { recipe }]) => {
    const theirs = other.fields.find(({ name, in: place }) => name === field.name && place === field.in);
    const guess = theirs && guessAt(recipe, theirs);
    const isMaker = homeOf(other) === homeOf(endpoint) && ["POST", "PUT"].includes(other.method) && !other.onlyAsks;
    if (!theirs || guess === undefined || !isMaker || (endpoint.method === "POST" && !endsInParameter(endpoint))) {
      return [];
    }
    const isForeign = takenIn(guess).some(({ ownership }) => ownership === "foreign");
    const ownership = isFresh(guess) ? "own" : isForeign ? "foreign" : "within";
    return [{ taken: new Taken(other, { in: "input", keys: [theirs.input] }, ownership), score: 80 }];
  });
}

function rootOf({ path }: Endpoint): string {
  return pathShape(path).split("{}")[0];
}

function sharesRoot(a: Endpoint, b: Endpoint): boolean {
  return rootOf(a) === rootOf(b);
}

/** How surely the field names the kind of thing that `other` makes or lists. */
function kindScore(endpoint: Endpoint, field: Field, other: Endpoint): number {
  const noun = wordsOf(nounOf(homeOf(other))).map(kindOf).join("");
  const words = wordsOf(field.name).map(kindOf);
  const collection = field.in === "path" ? collectionFor(endpoint, field) : undefined;
  if (homeOf(other) === collection) return 70;
  const isBare = (count: number) => words.slice(count).every((word) => VAGUE.test(word));
  const namesIt = words.some((_, start) =>
    words.some((_, end) => words.slice(start, end + 1).join("") === noun && isBare(end + 1))
  );
  if (namesIt) return 56;
  if (collection !== undefined && wordsOf(nounOf(collection)).map(kindOf).join("") === noun) return 54;
  if (wordsOf(field.description).slice(0, 12).map(kindOf).includes(noun)) return field.in === "path" ? 46 : 36;
  const isAbove = field.in !== "path" && pathShape(endpoint.path).startsWith(`${homeOf(other)}/{}`);
  return isAbove && (isReference(field.name) || /^(index|number)$/.test(field.name)) ? 30 : 0;
}

function ownershipOf(other: Endpoint, { recipe }: Lesson, seen: Seen, isItsKey: boolean): Ownership {
  const isBeneath = isBeneathOwn(other, recipe);
  if (other.onlyAsks) return isBeneath ? "within" : "foreign";
  if (tokensIn(seen.value).length > 0) return "own";
  const isCreate = other.method === "POST" && !endsInParameter(other) && (isFresh(recipe.values) || !isBeneath);
  const isNewKey = isItsKey && seen.holder === undefined && (seen.spot.in !== "input" || isBeneath);
  return isCreate && isNewKey ? "own" : "within";
}

function offeredBy(endpoint: Endpoint, field: Field, other: Endpoint, lesson: Lesson): Source[] {
  const isRelated = !other.path.includes("{") || sharesRoot(endpoint, other);
  const isMakerOrList = other.method === "POST" || other.method === "PUT" || !endsInParameter(other);
  const kind = isMakerOrList ? kindScore(endpoint, field, other) : 0;
  const noun = folded(nounOf(homeOf(other)));
  const name = folded(field.name);
  const lastKind = kindOf(wordsOf(field.name).at(-1) ?? "");
  const standing = (other.onlyAsks ? 0 : 6) - other.pathFields.length / 2 - (isRelated ? 0 : 12);
  const sources = lesson.seen.flatMap((seen) => {
    const asKey = kind > 0 ? keyFit(field, noun, seen) : 0;
    const isNamesake = !VAGUE.test(name) && [seen.name, `${seen.holder}${seen.name}`].includes(name);
    const isUsual = seen.name === `default${lastKind}`;
    const isAlike = isRelated && (isNamesake || isUsual) && typeFit(field, seen) > 0;
    const score = Math.max(asKey > 0 ? kind - 20 + asKey * 20 : 0, isAlike ? (isUsual ? 50 : 34) : 0);
    if (score === 0) return [];
    const ownership = ownershipOf(other, lesson, seen, asKey > 0.3 && kind >= 54 || kind === 70 && asKey > 0);
    return [{
      taken: new Taken(other, seen.spot, ownership),
      score: score + standing - (ownership === "foreign" ? 4 : 0),
    }];
  });
  return sources.sort((a, b) => b.score - a.score).slice(0, kind === 70 ? MOST_SOURCES : MOST_PER_ENDPOINT);
}

/** Whether calling `other` needs a call of `endpoint` first. */
export function needs(other: Endpoint, endpoint: Endpoint, knowledge: Knowledge): boolean {
  const recipe = knowledge.lessons.get(other)?.recipe;
  const needed = recipe ? [...takenIn(recipe.values).map(({ from }) => from), ...recipe.after] : [];
  return other === endpoint || needed.some((one) => needs(one, endpoint, knowledge));
}

/** The likeliest first. */
export function sourcesFor(endpoint: Endpoint, field: Field, knowledge: Knowledge): Source[] {
  const { type } = factsOf(field.schema);
  const isPlain = type !== "object" && type !== "array" && type !== "boolean";
  const suppliers = isPlain ? [...knowledge.lessons].filter(([{ method }]) => method !== "DELETE") : [];
  const all = [
    ...isPlain && field.keys.length === 0 ? usedElsewhere(endpoint, field, knowledge) : [],
    ...sentBefore(endpoint, field, knowledge),
    ...suppliers.flatMap(([other, lesson]) => offeredBy(endpoint, field, other, lesson)),
  ].filter(({ taken }) =>
    endpoint.onlyAsks || field.in === "path" || taken.ownership !== "foreign" || isReference(field.name)
  );
  const distinct = new Map<string, Source>();
  for (const source of all.sort((a, b) => b.score - a.score)) {
    const { from } = source.taken;
    const key = source.taken.toJSON();
    if (distinct.size === MOST_SOURCES) break;
    // Many servers accept the delete of a name that they have never seen, which would prove nothing.
    if (endpoint.method === "DELETE" && field.in === "path" && source.score < SURE_ENOUGH_TO_DELETE) break;
    if (!distinct.has(key) && !knowledge.barred.has(from) && !needs(from, endpoint, knowledge)) {
      distinct.set(key, source);
    }
  }
  return [...distinct.values()];
}
