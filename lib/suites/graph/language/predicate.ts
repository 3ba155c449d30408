/** The syntax of predicates, such as `total > 0 && currency in ["USD", "EUR"]`. `holds.ts` evaluates them. */
import { problem } from "../../../core/diagnostic.ts";
import { type Json, numberFromText } from "../../../core/json.ts";
import { limit, overLimit } from "../../../core/limits.ts";

export type Comparison = "==" | "!=" | "<" | ">" | "<=" | ">=";

export type Predicate =
  | { kind: "literal"; value: Json }
  | { kind: "name"; name: string }
  | { kind: "list" | "&&" | "||" | "!" | "in" | Comparison; parts: Predicate[] };

const TOKEN = /\s*("[^"]*"|'[^']*'|-?\d+(?:\.\d+)?|[\p{L}_][\p{L}\d_.]*|&&|\|\||[=!<>]=|\S)/uy;
const HINTS = new Map([
  ["=", "compare with =="],
  ["&", "write &&"],
  ["|", "write ||"],
  ["and", "write &&"],
  ["or", "write ||"],
  ["{", 'put an expression in quotes, as in "{{step.output}}"'],
  ["[", "predicates cannot index; extract the element as an output"],
  ["(", "predicates have no functions"],
  ['"', "the string is never closed"],
  ["'", "the string is never closed"],
  ...[..."+-*/"].map((sign): [string, string] => [sign, "predicates have no arithmetic"]),
]);

export function parsePredicate(text: string): Predicate {
  const tokens: string[] = [];
  TOKEN.lastIndex = 0;
  for (let match; (match = TOKEN.exec(text));) tokens.push(match[1]);
  let at = 0;

  function refuse(wanted: string): never {
    const found = at < tokens.length ? `found ${tokens[at]}` : "it ends";
    const message = `invalid predicate "${text.trim()}": expected ${wanted}, but ${found}`;
    throw problem("bad-predicate", message, { advice: HINTS.get(tokens[at]) });
  }

  const take = (token: string): boolean => tokens[at] === token && ++at > 0;

  function chain(kind: "&&" | "||", operand: () => Predicate): Predicate {
    const parts = [operand()];
    while (take(kind)) parts.push(operand());
    return parts.length === 1 ? parts[0] : { kind, parts };
  }

  const either = (depth: number): Predicate => chain("||", () => chain("&&", () => comparison(depth)));

  function comparison(depth: number): Predicate {
    const left = membership(depth);
    if (!/^(?:[=!<>]=|[<>])$/.test(tokens[at] ?? "")) return left;
    return { kind: tokens[at++] as Comparison, parts: [left, membership(depth)] };
  }

  function membership(depth: number): Predicate {
    const left = operand(depth);
    return take("in") ? { kind: "in", parts: [left, operand(depth)] } : left;
  }

  function operand(depth: number): Predicate {
    if (depth > limit("NESTING")) throw overLimit("NESTING", "the predicate");
    if (take("!")) return { kind: "!", parts: [operand(depth + 1)] };
    if (take("(")) {
      const inner = either(depth + 1);
      return take(")") ? inner : refuse(")");
    }
    if (take("[")) {
      const parts: Predicate[] = [];
      if (take("]")) return { kind: "list", parts };
      do parts.push(either(depth + 1)); while (take(","));
      return take("]") ? { kind: "list", parts } : refuse(", or ]");
    }
    const token = tokens[at] ?? "";
    if (!/^(?:["'].|-?\d|[\p{L}_])/su.test(token)) refuse("a value or a name");
    at++;
    if (/^["']/.test(token)) return { kind: "literal", value: token.slice(1, -1) };
    if (/^-?\d/.test(token)) return { kind: "literal", value: numberFromText(token.replace(/^(-?)0+(?=\d)/, "$1")) };
    return /^(?:true|false)$/.test(token)
      ? { kind: "literal", value: token === "true" }
      : { kind: "name", name: token };
  }

  const predicate = either(0);
  return at < tokens.length ? refuse("an operator or the end") : predicate;
}

function leavesOf(predicate: Predicate): Predicate[] {
  return "parts" in predicate ? predicate.parts.flatMap(leavesOf) : [predicate];
}

/** The names that a predicate reads, dots included, each once. */
export function namesIn(predicate: Predicate): string[] {
  return [...new Set(leavesOf(predicate).flatMap((leaf) => (leaf.kind === "name" ? [leaf.name] : [])))];
}

/** A predicate's literals, whose strings may hold expressions. */
export function literalsIn(predicate: Predicate): Json[] {
  return leavesOf(predicate).flatMap((leaf) => (leaf.kind === "literal" ? [leaf.value] : []));
}
