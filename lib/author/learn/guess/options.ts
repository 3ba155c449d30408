/** The values worth trying in one field, the likeliest first. */
import { factsOf, type SpecNode } from "../../../contract/openapi/mod.ts";
import {
  freshValue,
  isNaming,
  isProse,
  isReference,
  withoutRealHosts,
  wordsOf,
} from "../../../contract/resources/mod.ts";
import { isNumber, type Json, typeOf } from "../../../core/json.ts";
import { literal } from "../../draft/model.ts";
import { writtenValue } from "../../openapi/wiring.ts";
import { type Endpoint, type Field, partOf } from "../api/endpoint.ts";
import type { Knowledge } from "../api/knowledge.ts";
import { endsInParameter } from "../api/layout.ts";
import { FRESH_TEXT, type Guess, type Guesses } from "../api/recipe.ts";
import { tokensIn } from "../api/sample.ts";
import { choicesIn, formatsIn, freshLikeExampleIn, USUAL_SHAPES } from "./formats.ts";
import { sourcesFor, SURE } from "./sources.ts";

const DEEPEST = 4;
const MOST_MEMBERS = 4;

function fitsType(value: Json, { schema }: Field): boolean {
  const { types } = factsOf(schema);
  return types.length === 0 || types.includes(typeOf(value)) || (isNumber(value) && types.includes("integer"));
}

function distinct(guesses: Guess[]): Guess[] {
  return [...new Map(guesses.map((guess) => [JSON.stringify(guess), guess])).values()];
}

/** What `generate` would send. Nothing for an example that would be read as a placeholder. */
function usualValue({ name, schema, example }: Field, isKey: boolean): Json[] {
  const value = freshValue(name, schema, example, isKey);
  if (value.kind === "unique" || (value.kind === "literal" && value.fresh)) return [writtenValue(value) ?? FRESH_TEXT];
  return value.kind === "literal" && literal(value.value) !== undefined ? [value.value] : [];
}

export class Options {
  constructor(readonly endpoint: Endpoint, readonly knowledge: Knowledge) {}

  /** `said` is what the server said about the field. */
  for(field: Field, said = ""): Guess[] {
    const facts = factsOf(field.schema);
    if (field.keys.length > DEEPEST) return [];
    const sources = sourcesFor(this.endpoint, field, this.knowledge);
    const taken = sources.map((source) => source.taken);
    const isUntyped = facts.types.length === 0 && facts.variants.length === 0;
    if (facts.type === "array") return [...taken, ...this.for(partOf(field, 0), said).map((item) => [item]), []];
    if (facts.type === "object" || facts.variants.length > 0 || (isUntyped && field.name === "")) {
      return distinct([...taken, ...this.#objects(field, said)]);
    }
    if (facts.type === "boolean") return [true, false];
    const isText = (value: Json) => typeof value === "string" && !value.includes("{{");
    const plain = (values: Json[]) => values.filter((value) => fitsType(value, field));
    // A refusal also quotes the names of fields, and what it was sent.
    const isEcho = (one: string) => tokensIn(one).length > 0 || this.endpoint.fields.some(({ name }) => name === one);
    const choices = choicesIn(said).filter((one) => one !== field.name && !isEcho(one));
    const asked = plain([...choices.map(withoutRealHosts), ...formatsIn(said)]);
    if (facts.enum) return distinct([...taken, ...facts.enum.slice(0, MOST_MEMBERS), ...asked.filter(isText)]);
    const described = plain(choicesIn(field.description).map(withoutRealHosts));
    if (field.in === "path") return distinct(this.#inPath(field, taken, [...asked, ...described]));
    const isId = isReference(field.name) && field.name !== "id";
    // A small number might be the id of something that exists.
    const usual = usualValue(field, isId).filter((value) => value !== "example");
    const formats = plain([...formatsIn(field.name), ...formatsIn(field.description)]);
    const isNew = wordsOf(field.name).includes("new") || isProse(field.name) || this.#namesNewThing(field);
    const sure = sources.filter(({ score }) => isId || score >= (isNew ? 80 : SURE)).map((source) => source.taken);
    const shaped = plain(freshLikeExampleIn(field.description));
    const made = [...usual, ...shaped, ...described, ...formats, ...plain([FRESH_TEXT, ...said ? USUAL_SHAPES : []])];
    return distinct(
      [...asked, ...sure, ...made.slice(0, 2), ...taken, ...made].filter((one) => !isId || !isSmallNumber(one)),
    );
  }

  /** The parts of an object that a first try sends: those that are required, and its name. */
  #firstParts(field: Field, schema: SpecNode, isFull: boolean): Guesses {
    const { properties, required } = factsOf(schema);
    const isWanted = (name: string) =>
      required.has(name) || /^(name|title)$/.test(name) || (isFull && !isReference(name));
    const parts = [...properties].filter(([name, part]) => isWanted(name) && !factsOf(part).readOnly).flatMap(
      ([name, part]) => {
        const isRich = ["object", "array", "boolean"].includes(factsOf(part).type ?? "object");
        const [first] = isRich && !required.has(name) ? [] : this.for(partOf({ ...field, schema }, name));
        return first === undefined ? [] : [[name, first] as const];
      },
    );
    return Object.fromEntries(parts);
  }

  #objects(field: Field, said: string): Guess[] {
    const { variants, properties, example } = factsOf(field.schema);
    const shown = (field.example ?? example) !== undefined ? usualValue(field, false) : [];
    const ofVariants = variants.slice(0, MOST_MEMBERS).map((schema) => this.for({ ...field, schema }, said));
    const own = properties.size > 0
      ? [this.#firstParts(field, field.schema, false), this.#firstParts(field, field.schema, true)]
      : [{}, { name: FRESH_TEXT }, { title: FRESH_TEXT }];
    return [...ofVariants.flatMap((options) => options.slice(0, 1)), ...own.slice(0, 1), ...shown, ...own.slice(1)];
  }

  #namesNewThing({ name }: Field): boolean {
    return this.endpoint.method === "POST" && isNaming(name) && !isReference(name) && wordsOf(name).length === 1;
  }

  #inPath(field: Field, taken: Guess[], suggested: Json[]): Guess[] {
    const { endpoint } = this;
    const { example, default: usual, type } = factsOf(field.schema);
    const isLast = endsInParameter(endpoint) && field === endpoint.pathFields.at(-1);
    const mayCreate = isLast && ["PUT", "POST"].includes(endpoint.method);
    const fresh = mayCreate ? usualValue(field, true) : [];
    const shown = (field.example ?? example ?? usual) !== undefined ? usualValue(field, false) : [];
    const isPosition = type === "integer" && !isReference(field.name) && taken.length === 0;
    return [...taken.slice(0, 1), ...fresh, ...taken, ...shown, ...suggested, ...isPosition ? [1] : []];
  }
}

function isSmallNumber(guess: Guess): boolean {
  return typeof guess === "number" && guess < 1_000_000;
}
