/** The assertions of `pm.expect` and `pm.response.to`, as conditions. */
import { isObject, type Json, own } from "../../../core/json.ts";
import { member } from "../../inline/text.ts";
import { allOf, anyOf, areEqual, binary, choice, comparison, fieldOf, hasType, isDefined } from "./operators.ts";
import { isNeitherNullNorAbsent, negated, not, truthy } from "./operators.ts";
import { call, type Computed, computed, type Data, dataOf, type Expectation, fixedText, giveUp } from "./terms.ts";
import { known, method, type Term, textOf, typeOfTerm } from "./terms.ts";

/** The words that only make a chain read well, or that change what follows. */
const CHAIN_WORDS =
  "to be been is that which and has have with at of same but does still also not deep own any all nested".split(" ");

const STATUS = computed("status", "number");

export const RESPONSE = {
  status: STATUS,
  body: computed("body"),
  text: computed("text", "string"),
  header: (name: Term | undefined): Computed => ({
    ...computed(member("headers", fixedText(name).toLowerCase()), "string"),
    mayBeAbsent: true,
  }),
};

/** What an assertion may need of the project that is being written. */
export interface Schemas {
  /** Keeps a JSON Schema in a file, and gives its path from the plan. */
  schemaFile(schema: Json): string;
}

interface Assertion {
  subject: Data;
  args: Term[];
  words: readonly string[];
  schemas: Schemas;
}

type Condition = (assertion: Assertion) => Data;

function statusIn(...codes: number[]): Data {
  return codes.length > 1 ? comparison(STATUS, "in", known(codes)) : comparison(STATUS, "==", known(codes[0]));
}

function statusBetween(low: number, high: number): Data {
  return allOf([comparison(STATUS, ">=", known(low)), comparison(STATUS, "<=", known(high))]);
}

const REASONS: Record<string, number> = {
  ok: 200,
  created: 201,
  accepted: 202,
  nocontent: 204,
  badrequest: 400,
  unauthorized: 401,
  unauthorised: 401,
  forbidden: 403,
  notfound: 404,
  notacceptable: 406,
  conflict: 409,
  ratelimited: 429,
  toomanyrequests: 429,
};

/** The status that has a reason phrase, such as `Not Found`. */
export function statusNamed(reason: string): number {
  return own(REASONS, reason.toLowerCase().replaceAll(" ", "")) ?? giveUp(`the reason phrase "${reason}" is not kept`);
}

export function matchesSchema(value: Data, schema: Term | undefined, schemas: Schemas): Data {
  const data = dataOf(schema);
  if (data.kind !== "known" || !isObject(data.value)) giveUp("the schema is not written out");
  return call("matchesSchema", [value, known(schemas.schemaFile(data.value))], "boolean");
}

/** `a.b[0]`. */
function atPath(holder: Data, path: Term | undefined): Data {
  const keys = fixedText(path).match(/[^.[\]]+/g) ?? [];
  return keys.reduce((inner, key) => fieldOf(inner, known(/^\d+$/.test(key) ? Number(key) : key)), holder);
}

function presentOrEqual(value: Data, expected: Term | undefined): Data {
  return expected ? areEqual(value, dataOf(expected)) : isDefined(value);
}

export function matches(subject: Data, pattern: Term | undefined): Data {
  return pattern?.kind === "pattern"
    ? method(subject, "matches", [known(pattern.source)], "boolean")
    : giveUp("the pattern is computed");
}

export function includes(whole: Data, part: Data): Data {
  if (typeOfTerm(part) !== "object") return method(whole, "contains", [part], "boolean");
  const asItem = call("subset", [computed(`[${textOf(part)}]`), whole], "boolean");
  return choice(hasType(whole, "array"), asItem, call("subset", [part, whole], "boolean"));
}

/** On `pm.response`. These take no arguments. */
const RESPONSE_STATES: Record<string, () => Data> = {
  ...Object.fromEntries(
    [
      "ok",
      "accepted",
      "badRequest",
      "unauthorized",
      "unauthorised",
      "forbidden",
      "notFound",
      "notAcceptable",
      "rateLimited",
    ].map((name) => [name, () => statusIn(statusNamed(name))]),
  ),
  withoutContent: () => statusIn(204),
  success: () => statusBetween(200, 299),
  redirection: () => statusBetween(300, 399),
  clientError: () => statusBetween(400, 499),
  serverError: () => statusBetween(500, 599),
  error: () => statusBetween(400, 599),
  withBody: () => comparison(RESPONSE.text, "!=", known("")),
  json: () => method(RESPONSE.header(known("content-type")), "contains", [known("json")], "boolean"),
};

const RESPONSE_METHODS: Record<string, Condition> = {
  status({ args: [expected] }) {
    const data = dataOf(expected);
    return areEqual(
      STATUS,
      data.kind === "known" && typeof data.value === "string" ? known(statusNamed(data.value)) : data,
    );
  },
  header: ({ args: [name, value] }) => presentOrEqual(RESPONSE.header(name), value),
  body({ args: [expected] }) {
    if (!expected) return RESPONSE_STATES.withBody();
    if (expected.kind === "pattern") return matches(RESPONSE.text, expected);
    return areEqual(typeOfTerm(dataOf(expected)) === "object" ? RESPONSE.body : RESPONSE.text, dataOf(expected));
  },
  jsonBody({ args: [first, value] }) {
    if (!first) return comparison(call("type", [RESPONSE.body]), "!=", known(""));
    return typeOfTerm(dataOf(first)) === "string"
      ? presentOrEqual(atPath(RESPONSE.body, first), value)
      : areEqual(RESPONSE.body, dataOf(first));
  },
  jsonSchema: ({ args: [schema], schemas }) => matchesSchema(RESPONSE.body, schema, schemas),
};

/** On any value. These take no arguments. */
const STATES: Record<string, (subject: Data) => Data> = {
  true: (subject) => (typeOfTerm(subject) === "boolean" ? subject : areEqual(subject, known(true))),
  false: (subject) => (typeOfTerm(subject) === "boolean" ? not(subject) : areEqual(subject, known(false))),
  null: (subject) => areEqual(subject, known(null)),
  undefined: (subject) => not(isDefined(subject)),
  exist: isNeitherNullNorAbsent,
  ok: truthy,
  empty: (subject) => areEqual(call("size", [subject], "number"), known(0)),
};

/** After `lengthOf`, a comparison is about the length. */
function measured({ subject, words }: Assertion): Data {
  return words.some((word) => word.startsWith("length")) ? call("size", [subject], "number") : subject;
}

function ordered(operator: string): Condition {
  return (assertion) => binary(operator, measured(assertion), dataOf(assertion.args[0]));
}

function propertyOf({ subject, args: [name], words }: Assertion): Data {
  return words.includes("nested") ? atPath(subject, name) : fieldOf(subject, dataOf(name));
}

function isInclusive(words: readonly string[]): boolean {
  return words.some((word) => /^(?:include|contain)/.test(word));
}

/** By their names, between spaces. */
const METHODS: Record<string, Condition> = {
  "eql eqls": ({ subject, args: [expected] }) => areEqual(subject, dataOf(expected)),
  "equal equals eq"({ subject, args: [expected], words }) {
    const isContainer = ["object", "array"].includes(typeOfTerm(dataOf(expected)) ?? "");
    return isContainer && !words.includes("deep")
      ? giveUp("equal compares objects by identity")
      : areEqual(subject, dataOf(expected));
  },
  "a an": ({ subject, args: [name] }) => hasType(subject, fixedText(name).toLowerCase()),
  "include includes contain contains string": ({ subject, args: [part] }) => includes(subject, dataOf(part)),
  "above gt greaterThan": ordered(">"),
  "below lt lessThan": ordered("<"),
  "least gte greaterThanOrEqual": ordered(">="),
  "most lte lessThanOrEqual": ordered("<="),
  "within": (assertion) =>
    allOf([ordered(">=")(assertion), binary("<=", measured(assertion), dataOf(assertion.args[1]))]),
  "closeTo approximately"({ subject, args }) {
    const [middle, distance] = [args[0], args[1]].map(dataOf);
    return allOf([
      binary(">=", subject, binary("-", middle, distance)),
      binary("<=", subject, binary("+", middle, distance)),
    ]);
  },
  "length lengthOf": ({ subject, args: [length] }) => areEqual(call("size", [subject], "number"), dataOf(length)),
  "property ownProperty haveOwnProperty": (assertion) => presentOrEqual(propertyOf(assertion), assertion.args[1]),
  "key keys"({ subject, args, words }) {
    const names = args.map(dataOf).flatMap((
      arg,
    ) => (arg.kind === "known" && Array.isArray(arg.value) ? arg.value.map(known) : [arg]));
    const present = names.map((name) => isDefined(fieldOf(subject, known(fixedText(name)))));
    if (words.includes("any")) return anyOf(present);
    return allOf(
      isInclusive(words) ? present : [...present, areEqual(call("size", [subject], "number"), known(names.length))],
    );
  },
  "members"({ subject, args: [members], words }) {
    const all = call("subset", [members, subject], "boolean");
    return isInclusive(words) ? all : allOf([all, comparison(call("size", [subject]), "==", call("size", [members]))]);
  },
  "match matches": ({ subject, args: [pattern] }) => matches(subject, pattern),
  "oneOf": ({ subject, args: [choices] }) => comparison(subject, "in", dataOf(choices)),
  "jsonSchema": ({ subject, args: [schema], schemas }) => matchesSchema(subject, schema, schemas),
};

function isResponse({ subject }: Expectation): boolean {
  return subject.kind === "api" && subject.path === "pm.response";
}

/** The chain as it goes on, and the condition that this link of it asserts. */
export interface Link {
  next: Expectation;
  condition?: Data;
}

/** A word that is not called, such as `to` or `true`. */
export function followWord(expectation: Expectation, word: string): Link {
  const { subject, words } = expectation;
  const next = { ...expectation, words: [...words, word] };
  if (CHAIN_WORDS.includes(word) || /^(?:includes?|contains?|length|lengthOf|an?)$/.test(word)) return { next };
  const holds = isResponse(expectation) ? own(RESPONSE_STATES, word)?.() : own(STATES, word)?.(dataOf(subject));
  if (!holds) giveUp(`the assertion ${word} is not known`);
  return { next, condition: words.includes("not") ? not(holds) : holds };
}

export function followCall(expectation: Expectation, name: string, args: Term[], schemas: Schemas): Link {
  const { words } = expectation;
  const conditionOf = isResponse(expectation)
    ? own(RESPONSE_METHODS, name)
    : Object.entries(METHODS).find(([names]) => names.split(" ").includes(name))?.[1];
  if (!conditionOf) giveUp(`the assertion ${name}() is not known`);
  const subject = isResponse(expectation) ? RESPONSE.body : dataOf(expectation.subject);
  const assertion = { subject, args, words, schemas };
  const holds = conditionOf(assertion);
  const sides = args.length === 1 && (args[0].kind === "known" || args[0].kind === "computed")
    ? [subject, args[0]]
    : [];
  return {
    next: name === "property" ? { ...expectation, subject: propertyOf(assertion) } : expectation,
    condition: words.includes("not") ? negated(holds, ...sides) : holds,
  };
}
