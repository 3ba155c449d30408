/** Translates the expressions of a script. `statements.ts` builds on it. */
import type * as js from "acorn";
import { wordsOf } from "../../../contract/resources/words.ts";
import { collecting } from "../../../core/diagnostic.ts";
import { own } from "../../../core/json.ts";
import { compileRe2 } from "../../../query/re2.ts";
import { Names } from "../../inline/text.ts";
import { callApi, callMethod, type Host, readApi } from "./api.ts";
import { followCall, followWord, type Link, matches } from "./chai.ts";
import { allOf, anyOf, asNumber, binary, choice, fieldOf, hasType, isNeitherNullNorAbsent, not } from "./operators.ts";
import { truthy } from "./operators.ts";
import { type Computed, computed, type Data, dataOf, fixedText, giveUp, known, method, type Term } from "./terms.ts";
import { textOf, typeOfTerm } from "./terms.ts";

/** A list's methods that take a function, by the macro that does the same. */
const MACROS: Record<string, string> = { every: "all", some: "exists", filter: "filter", find: "filter", map: "map" };

export abstract class ExpressionTranslator {
  protected locals = new Map<string, Term>();
  #itemNames = new Names();

  constructor(readonly host: Host) {}

  /** Adds a check. */
  protected abstract require(condition: Data): void;
  /** Translates a function's body with its parameters bound, and gives what it returns. */
  protected abstract invoke(node: js.Function, args: readonly Term[]): Term;
  /** Translates what a loop does, as checks on every item of `list`. */
  protected abstract forEvery(list: Data, item: Computed, work: () => void): void;
  protected abstract test(body: js.Function): void;

  protected newItem(wanted: js.Pattern | undefined): Computed {
    return computed(this.#itemNames.claim(wanted?.type === "Identifier" ? wanted.name : "", "one"));
  }

  protected data(node: js.AnyNode): Data {
    return dataOf(this.term(node));
  }

  protected condition(node: js.AnyNode): Data {
    if (node.type !== "LogicalExpression" || node.operator === "??") return truthy(this.data(node));
    const left = this.condition(node.left);
    if (left.kind === "known" && Boolean(left.value) === (node.operator === "||")) return left;
    return (node.operator === "&&" ? allOf : anyOf)([left, this.condition(node.right)]);
  }

  protected term(node: js.AnyNode): Term {
    switch (node.type) {
      case "Literal":
        return this.#literal(node);
      case "Identifier":
        return this.locals.get(node.name) ?? readApi(undefined, node.name, this.host);
      case "TemplateLiteral":
        return node.expressions.reduce<Data>(
          (text, inner, index) =>
            binary("+", binary("+", text, this.data(inner)), known(node.quasis[index + 1].value.cooked ?? "")),
          known(node.quasis[0].value.cooked ?? ""),
        );
      case "ArrayExpression":
        return listOf(node.elements.map((item) => (item ? this.data(item) : known(null))));
      case "ObjectExpression":
        return this.#object(node);
      case "FunctionExpression":
      case "ArrowFunctionExpression":
        return { kind: "function", node };
      case "ChainExpression":
        return this.term(node.expression);
      case "MemberExpression":
        return this.#member(node);
      case "CallExpression":
        return this.#call(node);
      case "NewExpression":
        return {
          kind: "api",
          path: node.arguments.length === 0 && node.callee.type === "Identifier" ? `new ${node.callee.name}` : "new",
        };
      case "UnaryExpression":
        if (node.operator === "!") return not(this.condition(node.argument));
        if (node.operator === "-") return binary("-", known(0), this.data(node.argument));
        return node.operator === "+"
          ? asNumber(this.data(node.argument))
          : giveUp(`${node.operator} has no counterpart here`);
      case "BinaryExpression":
        return this.#binary(node);
      case "LogicalExpression":
        return this.#logical(node);
      case "ConditionalExpression": {
        const condition = this.condition(node.test);
        if (condition.kind === "known") return this.term(condition.value ? node.consequent : node.alternate);
        return choice(condition, this.data(node.consequent), this.data(node.alternate));
      }
      default:
        return giveUp(`this ${wordsOf(node.type).join(" ")} has no counterpart`);
    }
  }

  #literal({ value, regex }: js.Literal): Term {
    if (regex) {
      const flags = regex.flags.replace(/[^ims]/g, "");
      const source = (flags && `(?${flags})`) + regex.pattern;
      if (/\(\?<?[=!]|\\[1-9]/.test(source) || !collecting([], () => compileRe2(source))) {
        giveUp("RE2 has no such pattern");
      }
      return { kind: "pattern", source };
    }
    if (typeof value === "string") return this.host.literal(value);
    return typeof value === "number" || typeof value === "boolean" || value === null
      ? known(value)
      : giveUp("JSON has no such value");
  }

  #object({ properties }: js.ObjectExpression): Data {
    const entries = properties.map((property) => {
      if (property.type !== "Property") giveUp("an object is spread");
      const { key, computed: isComputed, value } = property;
      return {
        key: key.type === "Identifier" && !isComputed ? key.name : fixedText(this.term(key)),
        value: this.data(value),
      };
    });
    const fixed = entries.flatMap(({ key, value }) => (value.kind === "known" ? [[key, value.value ?? null]] : []));
    if (fixed.length === entries.length) return known(Object.fromEntries(fixed));
    return computed(
      `{${entries.map(({ key, value }) => `${JSON.stringify(key)}: ${textOf(value)}`).join(", ")}}`,
      "object",
    );
  }

  #binary({ operator, left, right }: js.BinaryExpression): Data {
    if (left.type === "UnaryExpression" && left.operator === "typeof" && /^[=!]==?$/.test(operator)) {
      const value = this.data(left.argument);
      const name = fixedText(this.term(right));
      const matching = anyOf(
        (name === "object" ? ["object", "array", "null"] : [name]).map((type) => hasType(value, type)),
      );
      return operator.startsWith("!") ? not(matching) : matching;
    }
    return binary(operator, this.data(left), this.data(right));
  }

  #logical(node: js.LogicalExpression): Data {
    const left = this.data(node.left);
    if (typeOfTerm(left) === "boolean") return this.condition(node);
    const isKept = node.operator === "??" ? isNeitherNullNorAbsent(left) : truthy(left);
    const right = this.data(node.right);
    if (node.operator !== "&&") return choice(isKept, left, right);
    return typeOfTerm(right) === "boolean" ? allOf([isKept, right]) : choice(isKept, right, left);
  }

  #keyOf({ property, computed: isComputed }: js.MemberExpression): Term {
    return property.type === "Identifier" && !isComputed ? known(property.name) : this.term(property);
  }

  #member(node: js.MemberExpression): Term {
    const holder = this.term(node.object);
    const key = this.#keyOf(node);
    if (holder.kind === "api") return readApi(holder.path, fixedText(key), this.host);
    if (holder.kind === "expectation") return this.#follow(followWord(holder, fixedText(key)));
    return key.kind === "index" && key.list === textOf(holder) ? key.item : fieldOf(dataOf(holder), dataOf(key));
  }

  #follow({ next, condition }: Link): Term {
    if (condition) this.require(condition);
    return next;
  }

  #call({ callee, arguments: written }: js.CallExpression): Term {
    const target = callee.type === "MemberExpression" ? this.term(callee.object) : this.term(callee);
    const name = callee.type === "MemberExpression" ? fixedText(this.#keyOf(callee)) : undefined;
    const path = target.kind === "api" ? [target.path, name].filter(Boolean).join(".") : undefined;
    if (path?.startsWith("console.")) return known(undefined);
    // A test's name and an assertion's message say nothing about what must hold.
    if (path === "pm.test") {
      const body = written[1] && this.term(written[1]);
      this.test(body?.kind === "function" ? body.node : giveUp("the test has no function"));
      return known(undefined);
    }
    const args = written.slice(0, path === "pm.expect" ? 1 : undefined).map((arg) => this.term(arg));
    if (path !== undefined) return callApi(path, args, this.host);
    if (name === undefined) {
      return target.kind === "function" ? this.invoke(target.node, args) : giveUp("what is called is not a function");
    }
    if (target.kind === "expectation") return this.#follow(followCall(target, name, args, this.host));
    if (target.kind === "pattern" && name === "test") return matches(dataOf(args[0]), target);
    const [callback] = args;
    return callback?.kind === "function"
      ? this.#overItems(dataOf(target), name, callback.node)
      : callMethod(dataOf(target), name, args);
  }

  #overItems(list: Data, name: string, callback: js.Function): Term {
    if (name === "forEach" && list.kind === "known" && Array.isArray(list.value)) {
      for (const [index, item] of list.value.entries()) this.invoke(callback, [known(item), known(index)]);
      return known(undefined);
    }
    const item = this.newItem(callback.params[0]);
    const args: Term[] = [item, { kind: "index", list: textOf(list), item }];
    let result: Term = known(undefined);
    this.forEvery(list, item, () => {
      result = this.invoke(callback, args);
    });
    if (name === "forEach") return known(undefined);
    const macro = own(MACROS, name) ?? giveUp(`the method ${name}() has no counterpart`);
    const body = macro === "map" ? dataOf(result) : truthy(dataOf(result));
    const applied = method(list, macro, [item, body], macro === "map" || macro === "filter" ? "array" : "boolean");
    return name === "find" ? fieldOf(applied, known(0)) : applied;
  }
}

function listOf(items: readonly Data[]): Data {
  const fixed = items.flatMap((item) => (item.kind === "known" ? [item.value ?? null] : []));
  return fixed.length === items.length ? known(fixed) : computed(`[${items.map(textOf).join(", ")}]`, "array");
}
