/** A recipe says how to call an endpoint in a way that can be repeated: with fresh names, and ids taken from other calls. */
import { ExactNumber, isObject, type Json, own } from "../../../core/json.ts";
import { compareText } from "../../../core/text.ts";
import { splitReference } from "../../../suites/graph/project/mod.ts";
import type { Endpoint, Field } from "./endpoint.ts";
import type { Layout } from "./layout.ts";

/**
 * Whose thing a value names. `own`: one that the test made. `within`: something that one of those holds or mentions.
 * `foreign`: one that was there before.
 */
export type Ownership = "own" | "within" | "foreign";

/** Where a call has a value. For `input` and `output`, the first key is its name. */
export interface Spot {
  in: "input" | "output" | "body" | "location";
  keys: (string | number)[];
}

/** A value that comes from a call of another endpoint. */
export class Taken {
  constructor(readonly from: Endpoint, readonly spot: Spot, readonly ownership: Ownership) {}

  toJSON(): string {
    return `${this.from.name} ${this.spot.in} ${this.spot.keys.join(".")}`;
  }
}

/** Text in it may hold placeholders. */
export type Guess = Json | Taken | Guess[] | { [key: string]: Guess };
export type Guesses = Record<string, Guess>;

export interface Recipe {
  /** By input. */
  values: Guesses;
  /** What must have been called before it, though it takes no value from them. */
  after: Endpoint[];
}

export const FRESH_TEXT = "aat{{random 8}}";

export function isGuessMap(guess: Guess | undefined): guess is Guesses {
  return isObject(guess) && !(guess instanceof Taken);
}

export function leavesOf(guess: Guess | undefined): Guess[] {
  if (Array.isArray(guess)) return guess.flatMap(leavesOf);
  if (isGuessMap(guess)) return Object.values(guess).flatMap(leavesOf);
  return guess === undefined ? [] : [guess];
}

export function takenIn(guess: Guess | undefined): Taken[] {
  return leavesOf(guess).filter((leaf) => leaf instanceof Taken);
}

/** Whether it holds something that is made up anew for each run. */
export function isFresh(guess: Guess | undefined): boolean {
  return leavesOf(guess).some((leaf) => typeof leaf === "string" && /\{\{\s*(random|uuid|unixtime\s*\})/.test(leaf));
}

/** A guess as JSON, with each text and each taken value replaced. */
export function filled(guess: Guess, fill: (leaf: string | Taken) => Json): Json {
  if (typeof guess === "string" || guess instanceof Taken) return fill(guess);
  if (guess === null || typeof guess !== "object" || guess instanceof ExactNumber) return guess;
  if (Array.isArray(guess)) return guess.map((item) => filled(item, fill));
  return Object.fromEntries(Object.entries(guess).map(([key, item]) => [key, filled(item, fill)]));
}

export function sameGuess(a: Guess | undefined, b: Guess | undefined): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

export function fingerprint({ values, after }: Recipe): string {
  return JSON.stringify([Object.entries(values).sort(([a], [b]) => compareText(a, b)), after.map(({ name }) => name)]);
}

function partAt(guess: Guess | undefined, key: string | number): Guess | undefined {
  if (Array.isArray(guess)) return guess[Number(key)];
  return isGuessMap(guess) ? own(guess, String(key)) : undefined;
}

export function guessAt({ values }: Recipe, { input, keys }: Field): Guess | undefined {
  return keys.reduce(partAt, own(values, input));
}

function withPart(whole: Guess | undefined, [key, ...rest]: (string | number)[], part?: Guess): Guess | undefined {
  if (key === undefined) return part;
  const inner = withPart(partAt(whole, key), rest, part);
  if (typeof key === "number") return inner === undefined ? [] : [inner];
  const { [key]: _replaced, ...others } = isGuessMap(whole) ? whole : {};
  return inner === undefined ? others : { ...isGuessMap(whole) ? whole : {}, [key]: inner };
}

/** The recipe with another guess for one field, or with none. */
export function withGuess(recipe: Recipe, { input, keys }: Field, guess: Guess | undefined): Recipe {
  const values = withPart(recipe.values, [input, ...keys], guess);
  return { ...recipe, values: isGuessMap(values) ? values : {} };
}

/** A parameter that another follows at once, as `{owner}` in `{owner}/{repo}`, names only where a thing lies. */
export function leadsAnother({ path }: Endpoint, { name }: Field): boolean {
  return path.includes(`{${name}}/{`);
}

/** What the graph gives an input that a plan does not mention. */
export function defaultOf(endpoint: Endpoint, field: Field, layout: Layout): Guess | undefined {
  const usual = endpoint.node.inputs.find(({ name }) => name === field.input)?.default;
  if (usual?.from === undefined || usual.select) return usual?.value ?? usual?.pool?.[0];
  const [node, output] = splitReference(usual.from);
  const from = layout.named(node);
  const ownership = from?.onlyAsks ? "foreign" : leadsAnother(endpoint, field) ? "within" : "own";
  return from && new Taken(from, { in: "output", keys: [output] }, ownership);
}
