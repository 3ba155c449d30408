/** Parses RFC 9535 into functions, checking on the way that each filter is well-typed. */
import { numberFromText, own } from "../../core/json.ts";
import type { Cursor } from "../cursor.ts";
import { COMPARISONS, FUNCTIONS, type Value } from "./functions.ts";
import { applySegments, children, indexed, type JsonNode, named, type Scope, type Segment } from "./select.ts";
import { type Selector, sliced } from "./select.ts";

type Read<T> = (current: JsonNode, scope: Scope) => T;

/** Part of a filter, in each of the RFC's three types that it can stand as. */
interface Operand {
  value?: Read<Value>;
  logical?: Read<boolean>;
  nodes?: Read<JsonNode[]>;
}

const NEEDS = {
  value: "only a literal, a query for a single value, length(), count() or value() can stand here",
  logical: "this must be compared with something",
  nodes: "this argument must be a query",
};

/** The operand as one of the three types, if it can stand as that. */
function typed<K extends keyof Operand>(cursor: Cursor, operand: Operand, type: K): NonNullable<Operand[K]> {
  const read = operand[type];
  if (!read) throw cursor.fail(NEEDS[type]);
  return read;
}

function string(cursor: Cursor): string {
  const quote = cursor.text[cursor.at++];
  let text = "";
  while (!cursor.eat(quote)) {
    if (cursor.next < " ") throw cursor.expected("the closing quote");
    if (!cursor.eat("\\")) text += cursor.text[cursor.at++];
    else if (cursor.eat(quote)) text += quote;
    else {
      const escape = cursor.match(/[bfnrt/\\]|u[\da-fA-F]{4}/y);
      if (!escape) throw cursor.expected("an escape");
      text += JSON.parse(`"\\${escape}"`);
    }
  }
  if (!text.isWellFormed()) throw cursor.fail("the string holds half of a surrogate pair");
  return text;
}

function integer(cursor: Cursor): number | undefined {
  cursor.space();
  const text = cursor.match(/0|-?[1-9]\d*/y);
  if (text && !Number.isSafeInteger(Number(text))) throw cursor.fail("the index is too large");
  cursor.space();
  return text === undefined ? undefined : Number(text);
}

/** A selector, and whether it can select at most one node. */
function selector(cursor: Cursor): [Selector, boolean] {
  if (cursor.next === '"' || cursor.next === "'") return [named(string(cursor)), true];
  if (cursor.eat("*")) return [children, false];
  if (cursor.eat("?")) {
    const test = typed(cursor, disjunction(cursor), "logical");
    const passes = (child: JsonNode, scope: Scope) => {
      scope.spend(1);
      return test(child, scope);
    };
    return [(node, scope) => children(node).filter((child) => passes(child, scope)), false];
  }
  const start = integer(cursor);
  if (cursor.eat(":")) return [sliced(start, integer(cursor), (cursor.eat(":") ? integer(cursor) : 1) ?? 1), false];
  if (start === undefined) throw cursor.expected("a quoted name, an index, a slice, * or a ?filter");
  return [indexed(start), true];
}

function commaList<T>(cursor: Cursor, item: (cursor: Cursor) => T, close: string): T[] {
  const all: T[] = [];
  do {
    cursor.space();
    all.push(item(cursor));
    cursor.space();
  } while (cursor.eat(","));
  cursor.expect(close);
  return all;
}

function shorthand(cursor: Cursor): [Selector, boolean] {
  if (cursor.eat("*")) return [children, false];
  const name = cursor.match(/[A-Za-z_\x80-\ud7ff\ue000-\u{10ffff}][\w\x80-\ud7ff\ue000-\u{10ffff}]*/uy);
  if (!name) throw cursor.expected("a name or *");
  return [named(name), true];
}

/** The segments that follow `$` or `@`. */
export function segments(cursor: Cursor): { segments: Segment[]; singular: boolean } {
  const query = { segments: [] as Segment[], singular: true };
  while (cursor.match(/[ \t\r\n]*(?=[.[])/y) !== undefined) {
    const descendant = cursor.eat("..");
    const dotted = descendant ? !cursor.sees("[") : cursor.eat(".");
    if (!dotted) cursor.expect("[");
    const parts = dotted ? [shorthand(cursor)] : commaList(cursor, selector, "]");
    query.segments.push({ descendant, selectors: parts.map(([select]) => select) });
    query.singular &&= !descendant && parts.length === 1 && parts[0][1];
  }
  return query;
}

function call(cursor: Cursor, name: string): Operand {
  const known = own(FUNCTIONS, name);
  if (!known) throw cursor.fail(`there is no function ${name}(); use ${Object.keys(FUNCTIONS).join(", ")}`);
  const given = commaList(cursor, disjunction, ")");
  if (given.length !== known.takes.length) throw cursor.fail(`${name}() takes ${known.takes.length} argument(s)`);
  const args = given.map((operand, i) => typed(cursor, operand, known.takes[i]));
  const read: Read<Value> = (node, scope) => known.call(...args.map((arg) => arg(node, scope) as never));
  return { [known.gives]: read };
}

function primary(cursor: Cursor): Operand {
  cursor.space();
  const from = cursor.match(/[$@]/y);
  if (from) {
    const query = segments(cursor);
    const nodes: Read<JsonNode[]> = (node, scope) =>
      applySegments(query.segments, from === "$" ? scope.root : node, scope);
    const value: Read<Value> = (node, scope) => nodes(node, scope)[0]?.value;
    return {
      nodes,
      logical: (node, scope) => nodes(node, scope).length > 0,
      value: query.singular ? value : undefined,
    };
  }
  if (cursor.eat("(")) {
    const logical = typed(cursor, disjunction(cursor), "logical");
    cursor.expect(")");
    return { logical };
  }
  const name = cursor.match(/[a-z][a-z_\d]*\(/y);
  if (name) return call(cursor, name.slice(0, -1));
  const word = cursor.match(/true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y);
  if (!word && cursor.next !== '"' && cursor.next !== "'") throw cursor.expected("@, $, a literal or a function");
  const literal = !word ? string(cursor) : /^[tfn]/.test(word) ? JSON.parse(word) : numberFromText(word);
  return { value: () => literal };
}

function comparison(cursor: Cursor): Operand {
  cursor.space();
  if (cursor.eat("!")) {
    const test = typed(cursor, primary(cursor), "logical");
    return { logical: (node, scope) => !test(node, scope) };
  }
  const first = primary(cursor);
  cursor.space();
  const operator = cursor.match(/[=!]=|[<>]=?/y);
  if (!operator) return first;
  const left = typed(cursor, first, "value");
  const right = typed(cursor, primary(cursor), "value");
  return { logical: (node, scope) => COMPARISONS[operator](left(node, scope), right(node, scope)) };
}

function joined(cursor: Cursor, operator: string, part: () => Operand, quantifier: "some" | "every"): Operand {
  const parts = [part()];
  for (cursor.space(); cursor.eat(operator); cursor.space()) parts.push(part());
  if (parts.length === 1) return parts[0];
  const tests = parts.map((operand) => typed(cursor, operand, "logical"));
  return { logical: (node, scope) => tests[quantifier]((test) => test(node, scope)) };
}

function disjunction(cursor: Cursor): Operand {
  return cursor.nested(() =>
    joined(cursor, "||", () => joined(cursor, "&&", () => comparison(cursor), "every"), "some")
  );
}
