/** Parses XPath 1.0 into functions. Where a word stands decides whether it is an operator or a name. */
import { problem } from "../../core/diagnostic.ts";
import { own } from "../../core/json.ts";
import type { Cursor } from "../cursor.ts";
import type { XmlNode } from "../xml/node.ts";
import { NC_NAME } from "../xml/read.ts";
import { FUNCTIONS } from "./functions.ts";
import { applyStep, AXES, filtered, inDocumentOrder, nameTest, type NodeTest, type Step } from "./steps.ts";
import { asBoolean, asNumber, asString, type Evaluate, OPERATORS, textOf } from "./values.ts";

const sticky = (source: string) => new RegExp(source, "y");
const NAME_TEST = sticky(`\\*|${NC_NAME}(?::(?:\\*|${NC_NAME}))?`);
const AXIS = sticky(`${NC_NAME}(?=\\s*::)`);
const NODE_TYPE = /(?:node|text|comment|processing-instruction)(?=\s*\()/y;
const FUNCTION = sticky(`(?!${NODE_TYPE.source})${NC_NAME}(?::${NC_NAME})?(?=\\s*\\()`);
const LITERAL = /"[^"]*"|'[^']*'/y;
/** Binary operators, loosest first. */
const LEVELS = ["or\\b", "and\\b", "!?=", "[<>]=?", "[+-]", "\\*|div\\b|mod\\b"].map(sticky);

const anyNode = (axis: string): Step => ({ axis, test: () => true, predicates: [] });

function take(cursor: Cursor, word: string): boolean {
  cursor.space();
  return cursor.eat(word);
}

function need(cursor: Cursor, word: string): void {
  cursor.space();
  cursor.expect(word);
}

const nodeSet = (cursor: Cursor, part: Evaluate): Evaluate<XmlNode[]> => (context) => {
  const value = part(context);
  if (Array.isArray(value)) return value;
  throw problem(cursor.code, `the XPath \`${cursor.text}\` uses a ${typeof value} where it needs a node-set`);
};

function predicates(cursor: Cursor): Evaluate[] {
  const all = [];
  while (take(cursor, "[")) {
    all.push(expression(cursor));
    need(cursor, "]");
  }
  return all;
}

function nodeTest(cursor: Cursor, axis: string): NodeTest {
  cursor.space();
  const type = cursor.match(NODE_TYPE)?.replace("processing-", "");
  if (!type) {
    const name = cursor.match(NAME_TEST);
    if (!name) throw cursor.next === "$" ? cursor.fail("there are no variables") : cursor.expected("a name or a value");
    return nameTest(axis, name);
  }
  need(cursor, "(");
  cursor.space();
  const target = type === "instruction" ? cursor.match(LITERAL)?.slice(1, -1) : undefined;
  need(cursor, ")");
  return (node) => type === "node" || (node.kind === type && (target === undefined || node.name === target));
}

function step(cursor: Cursor): Step {
  if (take(cursor, "..")) return anyNode("parent");
  if (cursor.eat(".")) return anyNode("self");
  const named = cursor.match(AXIS);
  if (named && !own(AXES, named)) throw cursor.fail(`there is no axis "${named}"`);
  if (named) need(cursor, "::");
  const axis = named ?? (cursor.eat("@") ? "attribute" : "child");
  return { axis, test: nodeTest(cursor, axis), predicates: predicates(cursor) };
}

function call(cursor: Cursor, name: string): Evaluate {
  const known = own(FUNCTIONS, name);
  if (!known) throw cursor.fail(`XPath 1.0 has no function ${name}()`);
  const given: Evaluate[] = [];
  need(cursor, "(");
  if (!take(cursor, ")")) {
    do given.push(expression(cursor)); while (take(cursor, ","));
    need(cursor, ")");
  }
  const types = known.takes.replace(/[?.+]$/, "");
  const last = known.takes.slice(types.length);
  if (last === "." && given.length === 0) given.push(({ node }) => [node]);
  if (given.length < types.length - Number(last === "?") || (given.length > types.length && last !== "+")) {
    throw cursor.fail(`${name}() cannot take ${given.length} argument(s)`);
  }
  const args = given.map((arg, i): Evaluate => {
    const type = types[i] ?? types.at(-1);
    if (type === "d" || type === "a") return type === "d" ? nodeSet(cursor, arg) : arg;
    if (type === "b") return (context) => asBoolean(arg(context));
    return (context) => {
      const value = arg(context);
      const scalar = Array.isArray(value) && value.length > 0 ? textOf(value[0], context.spend) : value;
      return type === "s" ? asString(scalar) : asNumber(scalar);
    };
  });
  return (context) => known.call(context, ...args.map((arg) => arg(context) as never));
}

function primary(cursor: Cursor): Evaluate | undefined {
  if (take(cursor, "(")) {
    const inner = expression(cursor);
    need(cursor, ")");
    return inner;
  }
  const literal = cursor.match(LITERAL)?.slice(1, -1);
  if (literal !== undefined) return () => literal;
  const digits = cursor.match(/\d+(?:\.\d*)?|\.\d+/y);
  if (digits) return () => Number(digits);
  const name = cursor.match(FUNCTION);
  return name ? call(cursor, name) : undefined;
}

function path(cursor: Cursor): Evaluate {
  const first = primary(cursor);
  const filters = first ? predicates(cursor) : [];
  const absolute = !first && cursor.sees("/");
  if (absolute && cursor.match(/\/(?!\/|\s*[.@*A-Za-z_\u00c0-\ufffd])/y)) return ({ document }) => [document];
  const steps = first || absolute ? [] : [step(cursor)];
  while (take(cursor, "/")) {
    if (cursor.eat("/")) steps.push(anyNode("descendant-or-self"));
    steps.push(step(cursor));
  }
  if (first && filters.length + steps.length === 0) return first;
  const start = nodeSet(cursor, first ?? (({ document, node }) => [absolute ? document : node]));
  return (context) =>
    steps.reduce((nodes, each) => applyStep(nodes, each, context), filtered(start(context), filters, context));
}

function unary(cursor: Cursor): Evaluate {
  let signs = 0;
  while (take(cursor, "-")) signs++;
  const paths = [path(cursor)];
  while (take(cursor, "|")) paths.push(path(cursor));
  const sets = paths.map((each) => nodeSet(cursor, each));
  const union: Evaluate = paths.length === 1 ? paths[0] : (context) => inDocumentOrder(sets.flatMap((s) => s(context)));
  return signs === 0 ? union : (context) => (signs % 2 ? -1 : 1) * asNumber(union(context));
}

function binary(cursor: Cursor, level: number): Evaluate {
  if (level === LEVELS.length) return unary(cursor);
  const first = binary(cursor, level + 1);
  const rest: [string, Evaluate][] = [];
  while (true) {
    cursor.space();
    const operator = cursor.match(LEVELS[level]);
    if (!operator) break;
    rest.push([operator, binary(cursor, level + 1)]);
  }
  if (rest.length === 0) return first;
  return (context) => {
    let value = first(context);
    for (const [operator, right] of rest) {
      if (operator === (asBoolean(value) ? "or" : "and")) return operator === "or";
      value = OPERATORS[operator](value, right(context), context.spend);
    }
    return value;
  };
}

export function expression(cursor: Cursor): Evaluate {
  return cursor.nested(() => binary(cursor, 0));
}
