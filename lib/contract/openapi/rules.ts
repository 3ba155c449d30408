/** The rules that we check ourselves, because ajv would round numbers, hang on a pattern or report every branch. */
import { compareNumbers, jsonEquals, plainDigits } from "../../core/decimal.ts";
import { isNumber, isObject, type Json, type JsonNumber, own, sortedJson, withDoubles } from "../../core/json.ts";
import type { Discriminator } from "./discriminator.ts";
import { formatPointer } from "../../query/pointer.ts";
import type { SpecNode } from "./node.ts";
import { matches } from "./pattern.ts";
import { factsOf } from "./schema.ts";
import { listed, shown, type Violation, worded } from "./violation.ts";

export type Rule = (value: Json) => Violation[];
/** Checks a value against another schema. */
type Descend = (schema: SpecNode, value: Json) => Violation[];

function broken(rule: string, message: string, path = ""): Violation[] {
  return [{ path, rule, message }];
}

const INTEGER_RANGES = new Map([
  ["int32", ["-2147483648", "2147483647"]],
  ["int64", ["-9223372036854775808", "9223372036854775807"]],
  ["uint32", ["0", "4294967295"]],
  ["uint64", ["0", "18446744073709551615"]],
]);

const BOUNDS = [
  { key: "minimum", exclusive: "exclusiveMinimum", sign: 1, outside: "below", inside: "above" },
  { key: "maximum", exclusive: "exclusiveMaximum", sign: -1, outside: "above", inside: "below" },
];

function isMultiple(value: JsonNumber, step: JsonNumber): boolean {
  const parts = [value, step].map((number) => plainDigits(number).split("."));
  if (parts.flat().some((part) => /[eE]/.test(part))) return true;
  const places = Math.max(...parts.map(([, fraction = ""]) => fraction.length));
  const [dividend, divisor] = parts.map(([whole, fraction = ""]) => BigInt(whole + fraction.padEnd(places, "0")));
  return divisor === 0n || dividend % divisor === 0n;
}

/** Bounds, `multipleOf` and integer formats, on a number's exact digits. */
export function numberRules(schema: SpecNode): Rule[] {
  const rules: Rule[] = [];
  const add = (rule: string, holds: (value: JsonNumber) => boolean, words: string) =>
    rules.push((value) => !isNumber(value) || holds(value) ? [] : broken(rule, `${shown(value)} ${words}`));
  for (const { key, exclusive, sign, outside, inside } of BOUNDS) {
    const closed = schema.number(key);
    const open = schema.flag(exclusive) ? closed : schema.number(exclusive);
    if (open !== undefined) {
      add(exclusive, (n) => compareNumbers(n, open) * sign > 0, `is not ${inside} ${exclusive} ${open}`);
    }
    if (closed !== undefined && !schema.flag(exclusive)) {
      add(key, (n) => compareNumbers(n, closed) * sign >= 0, `is ${outside} ${key} ${closed}`);
    }
  }
  const step = schema.number("multipleOf");
  if (step !== undefined) add("multipleOf", (n) => isMultiple(n, step), `is not a multipleOf ${step}`);
  const [low, high] = INTEGER_RANGES.get(schema.text("format") ?? "") ?? [];
  const fitsAnyRange = (n: JsonNumber) => typeof n === "number" && n >= 0 && n < 2 ** 31 - 1;
  const inRange = (n: JsonNumber) => fitsAnyRange(n) || (compareNumbers(n, low) >= 0 && compareNumbers(n, high) <= 0);
  if (low) add("format", inRange, `does not fit the format ${schema.text("format")}`);
  return rules;
}

export function memberRule(rule: "enum" | "const", members: readonly Json[]): Rule {
  const words = rule === "enum" ? `is not in the enum ${listed(members)}` : `is not the const ${listed(members)}`;
  // Most members are plain values, which a set finds at once however many there are.
  const plain = new Set(members.filter((member) => typeof member !== "object"));
  const others = members.filter((member) => typeof member === "object");
  const isMember = (value: Json) =>
    typeof value === "object"
      ? members.some((member) => jsonEquals(member, value))
      : plain.has(value) || others.some((member) => jsonEquals(member, value));
  return (value) => isMember(value) ? [] : broken(rule, `${shown(value)} ${words}`);
}

/** Only items that are alike as doubles are compared, where ajv would compare every two. */
export const uniqueRule: Rule = (value) => {
  if (!Array.isArray(value)) return [];
  const groups = Map.groupBy(value.keys(), (index) => sortedJson(withDoubles(value[index]) as Json));
  for (const alike of groups.values()) {
    for (const i of alike) {
      const j = alike.find((other) => other === i || jsonEquals(value[other], value[i]));
      if (j !== i) return broken("uniqueItems", worded("uniqueItems", value, { i, j }));
    }
  }
  return [];
};

/** A pattern that cannot be read is reported by `keywordFaults`. */
export function patternRule(pattern: string): Rule {
  return (value) => {
    if (typeof value !== "string" || matches(pattern, value)) return [];
    return broken("pattern", `${shown(value)} does not match the pattern ${pattern}`);
  };
}

/** A `readOnly` property in a request, or a `writeOnly` one in a response. The value is not shown: it may be a password. */
export function oneWayRule(rule: "readOnly" | "writeOnly", names: readonly string[]): Rule {
  const side = rule === "readOnly" ? "request" : "response";
  return (value) =>
    names.filter((name) => isObject(value) && (own(value, name) ?? null) !== null).flatMap((name) =>
      broken(rule, `property '${name}' is ${rule} and does not belong in a ${side}`, formatPointer([name]))
    );
}

/** For required properties, where null counts as left out. */
export function notNullRule(names: readonly string[]): Rule {
  return (value) =>
    names.filter((name) => isObject(value) && own(value, name) === null).flatMap((name) =>
      broken("required", `required property '${name}' is null`, formatPointer([name]))
    );
}

/** Checks an object against the one schema that its tag names. `plain` checks it as if there were no discriminator. */
export function discriminatorRule(discriminator: Discriminator, descend: Descend, plain: Rule): Rule {
  const { property, choices, fallback, isComplete } = discriminator;
  return (value) => {
    if (!isObject(value)) return plain(value);
    const tag = own(value, property);
    const choice = (tag === undefined ? undefined : choices.get(String(tag))) ?? fallback;
    if (choice) return descend(choice, value);
    if (tag === undefined || !isComplete) return plain(value);
    const message = `${shown(tag)} is not one of the discriminator's values ${listed([...choices.keys()])}`;
    return broken("discriminator", message, formatPointer([property]));
  };
}

const OTHER_TYPE = 2;
const OTHER_TAG = 1;

/** How unlike the value a branch is, judging by its violations. */
function distanceOf(violations: readonly Violation[]): number {
  if (violations.some(({ path, rule }) => path === "" && rule === "type")) return OTHER_TYPE;
  return violations.some(({ path, rule }) => path.lastIndexOf("/") === 0 && /^(enum|const)$/.test(rule))
    ? OTHER_TAG
    : 0;
}

/** `oneOf` or `anyOf`. A failure is told against the branch that the value was most likely meant for. */
export function unionRule(rule: "oneOf" | "anyOf", branches: readonly SpecNode[], descend: Descend): Rule {
  const label = (index: number) => factsOf(branches[index]).name ?? `number ${index + 1}`;
  return (value) => {
    const results: { index: number; found: Violation[]; distance: number }[] = [];
    for (const [index, branch] of branches.entries()) {
      const found = descend(branch, value);
      if (found.length === 0 && rule === "anyOf") return [];
      results.push({ index, found, distance: distanceOf(found) });
    }
    const passed = results.filter(({ found }) => found.length === 0).map(({ index }) => index);
    if (passed.length === 1) return [];
    if (passed.length > 1) {
      return broken(rule, `${shown(value)} matches more than one oneOf alternative: ${passed.map(label).join(", ")}`);
    }
    const [best, next] = results.sort((a, b) => a.distance - b.distance || a.found.length - b.found.length);
    if (!next || best.distance < next.distance) return best.found;
    if (best.distance === OTHER_TYPE) {
      const types = new Set(branches.map((branch) => factsOf(branch).type ?? "null"));
      return broken("type", `${shown(value)} is not of type ${[...types].join(" or ")} (${rule})`);
    }
    const [{ path, message }] = best.found;
    const note = ` (no ${rule} alternative matches; the closest of ${branches.length} is ${label(best.index)})`;
    return broken(rule, best.found[0].rule.endsWith("Of") ? message : message + note, path);
  };
}
