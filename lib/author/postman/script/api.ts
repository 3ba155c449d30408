/** What scripts read and call: Postman's objects, old and new, and the common parts of JavaScript's library. */
import { type JsonType, own } from "../../../core/json.ts";
import { member } from "../../inline/text.ts";
import { includes, matchesSchema, RESPONSE, type Schemas } from "./chai.ts";
import { asNumber, asString, binary, fieldOf, hasType, isDefined, truthy } from "./operators.ts";
import { call, type Computed, computed, type Data, dataOf, fixedText, giveUp, known, method } from "./terms.ts";
import { operandOf, type Term, textOf } from "./terms.ts";

export type Scope = "globals" | "collection" | "environment" | "data" | "local";

/** The plan that a script is translated into. */
export interface Host extends Schemas {
  /** With no scope, the narrowest that has it. */
  get(scope: Scope | undefined, name: string): Data;
  set(scope: Scope, name: string, value: Data): void;
  /** Text with its `{{variables}}` filled in. */
  fill(text: string): Data;
  /** A value that is made once a run by a placeholder, such as `uuid`. */
  generated(name: string, placeholder: string, type: JsonType): Data;
  /** Text that a script writes out, or the variable that stands for it if it is a credential. */
  literal(text: string): Data;
}

const SCOPES: Record<string, Scope> = {
  "pm.globals": "globals",
  "pm.collectionVariables": "collection",
  "pm.environment": "environment",
  "pm.iterationData": "data",
  "pm.variables": "local",
};

/** In older scripts, these are plain objects. */
const SCOPE_OBJECTS: Record<string, Scope> = { globals: "globals", environment: "environment", data: "data" };

/** Starts the path of a cookie's object, before its name. */
const COOKIE = "the cookie ";

const ELAPSED = computed("elapsed", "number");

const VALUES: Record<string, Data> = {
  "pm.response.code": RESPONSE.status,
  "pm.response.responseTime": ELAPSED,
  "pm.response.responseSize": computed("size(bytes)", "number"),
  "responseCode.code": RESPONSE.status,
  "responseBody": RESPONSE.text,
  "responseTime": ELAPSED,
  "undefined": known(undefined),
};

/** A name, or the field `key` of one of the API's objects. */
export function readApi(holder: string | undefined, key: string, host: Host): Term {
  const path = holder ? `${holder}.${key}` : key;
  const scope = own(SCOPE_OBJECTS, holder ?? "");
  if (scope) return host.get(scope, key);
  if (holder?.startsWith(COOKIE) && key === "value") return cookie(known(holder.slice(COOKIE.length)));
  if (holder === "responseHeaders" && key !== "hasOwnProperty") return RESPONSE.header(known(key));
  if (path === "pm.response.to") {
    return { kind: "expectation", subject: { kind: "api", path: "pm.response" }, words: [] };
  }
  if (path === "iteration" || path === "pm.info.iteration") return host.get("data", ITERATION);
  return own(VALUES, path) ?? { kind: "api", path };
}

/** The name under which a data row holds its number. */
export const ITERATION = "$iteration";

function cookie(name: Term | undefined): Computed {
  return { ...computed(member("jar", fixedText(name)), "string"), mayBeAbsent: true };
}

function parsed(text: Term | undefined): Data {
  const data = dataOf(text);
  return data === RESPONSE.text ? RESPONSE.body : call("json", [data]);
}

function wholeNumber(term: Term | undefined): Data {
  const data = dataOf(term);
  return data.kind === "known" ? known(parseInt(String(data.value))) : call("int", [asNumber(data)], "number");
}

/** The older setters store text, but for a value that is false to JavaScript. */
function setAsText(scope: Scope): ApiFunction {
  return ([name, value], host) => {
    const data = dataOf(value);
    host.set(scope, fixedText(name), data.kind === "known" && !data.value ? data : asString(data));
  };
}

function now(host: Host): Data {
  return binary("*", host.generated("time", "unixtime", "number"), known(1000));
}

type ApiFunction = (args: Term[], host: Host) => Term | void;

const FUNCTIONS: Record<string, ApiFunction> = {
  "pm.expect": ([subject = known(undefined)]) => ({ kind: "expectation", subject, words: [] }),
  "pm.response.json": () => RESPONSE.body,
  "pm.response.text": () => RESPONSE.text,
  "pm.response.headers.get": ([name]) => RESPONSE.header(name),
  "pm.response.headers.has": ([name]) => isDefined(RESPONSE.header(name)),
  "pm.cookies.get": ([name]) => cookie(name),
  "pm.cookies.has": ([name]) => isDefined(cookie(name)),
  "pm.variables.replaceIn": ([text], host) => host.fill(fixedText(text)),
  "postman.getResponseHeader": ([name]) => RESPONSE.header(name),
  "postman.getResponseCookie": ([name]) => ({ kind: "api", path: `${COOKIE}${fixedText(name)}` }),
  "postman.getEnvironmentVariable": ([name], host) => host.get("environment", fixedText(name)),
  "postman.getGlobalVariable": ([name], host) => host.get("globals", fixedText(name)),
  "postman.setEnvironmentVariable": setAsText("environment"),
  "postman.setGlobalVariable": setAsText("globals"),
  "postman.clearEnvironmentVariable": ([name], host) => host.set("environment", fixedText(name), known(undefined)),
  "postman.clearGlobalVariable": ([name], host) => host.set("globals", fixedText(name), known(undefined)),
  "responseHeaders.hasOwnProperty": ([name]) => isDefined(RESPONSE.header(name)),
  "tv4.validate": ([value, schema], host) => matchesSchema(dataOf(value), schema, host),
  "JSON.parse": ([text]) => parsed(text),
  "JSON.stringify"([value]) {
    const data = dataOf(value);
    if (data.kind === "known") return known(JSON.stringify(data.value));
    // The text of a list is JSON, whatever it holds, so the value is put in one and the brackets are cut off.
    return computed(`capture(string([${data.text}]), "(?s)^.(.*).$")`, "string");
  },
  "Array.isArray": ([value]) => hasType(dataOf(value), "array"),
  "Object.keys": ([value]) => computed(`${operandOf(value)}.map(key, key)`, "array"),
  "String": ([value]) => asString(dataOf(value)),
  "Boolean": ([value]) => truthy(dataOf(value)),
  "Number": ([value]) => asNumber(dataOf(value)),
  "parseFloat": ([value]) => asNumber(dataOf(value)),
  "parseInt": ([value]) => wholeNumber(value),
  "_.parseInt": ([value]) => wholeNumber(value),
  "Math.floor": ([value]) => wholeNumber(value),
  "_.has": ([value, key]) => isDefined(fieldOf(dataOf(value), dataOf(key))),
  "isNaN": (
    [value],
  ) => (value?.kind === "known" ? known(Number.isNaN(Number(value.value))) : giveUp("isNaN has no counterpart")),
  "btoa": ([text]) => call("base64", [text], "string"),
  "atob": ([text]) => call("fromBase64", [text], "string"),
  "Date.now": (_args, host) => now(host),
  "new Date.getTime": (_args, host) => now(host),
  "new Date.toISOString": (_args, host) => host.generated("time", "now", "string"),
  "Math.random": (_args, host) => host.generated("chance", "randomInt(0, 999999999) / 1000000000", "number"),
  "_.random": ([low, high], host) =>
    host.generated("chance", `randomInt(${textOf(high ? low : known(0))}, ${textOf(high ?? low)})`, "number"),
};

export function callApi(path: string, args: Term[], host: Host): Term {
  const [, holder = "", action] = /^(.*)\.(\w+)$/.exec(path) ?? [];
  const scope = own(SCOPES, holder);
  if (scope && ["get", "has"].includes(action)) {
    const value = host.get(scope === "local" ? undefined : scope, fixedText(args[0]));
    return action === "has" ? isDefined(value) : value;
  }
  if (scope && ["set", "unset"].includes(action)) {
    host.set(scope, fixedText(args[0]), dataOf(args[1]));
    return known(undefined);
  }
  const apiFunction = own(FUNCTIONS, path) ?? giveUp(`${path}() has no counterpart`);
  return apiFunction(args, host) ?? known(undefined);
}

/** The methods of text and of lists that take no function. */
const METHODS: Record<string, (target: Data, args: Term[]) => Data> = {
  has: (target, [part]) => includes(target, dataOf(part)),
  includes: (target, [part]) => includes(target, dataOf(part)),
  hasOwnProperty: (target: Data, [key]: Term[]) => isDefined(fieldOf(target, dataOf(key))),
  indexOf: (
    target,
    args,
  ) => (args.length === 1 ? method(target, "indexOf", args, "number") : giveUp("indexOf has a start")),
  startsWith: (target, [start]) => method(target, "startsWith", [start], "boolean"),
  endsWith: (target, [end]) => method(target, "endsWith", [end], "boolean"),
  split: (target, [separator]) => method(target, "split", [separator], "array"),
  join: (target, [separator = known(",")]) => method(target, "join", [separator], "string"),
  trim: (target) => method(target, "trim", [], "string"),
  toLowerCase: (target) => method(target, "lowerAscii", [], "string"),
  toUpperCase: (target) => method(target, "upperAscii", [], "string"),
  toString: (target: Data, args: Term[]) => (args.length === 0 ? asString(target) : giveUp("toString has a base")),
};

export function callMethod(target: Data, name: string, args: Term[]): Data {
  return (own(METHODS, name) ?? giveUp(`the method ${name}() has no counterpart`))(target, args);
}
