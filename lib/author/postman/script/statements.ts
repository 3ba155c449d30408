/** Translates a script, statement by statement. It is never run. What cannot be translated becomes a gap. */
import * as js from "acorn";
import { wordsOf } from "../../../contract/resources/words.ts";
import type { Host } from "./api.ts";
import { ExpressionTranslator } from "./expressions.ts";
import { allOf, anyOf, asNumber, binary, choice, fieldOf, not } from "./operators.ts";
import { type Computed, type Data, dataOf, giveUp, known, method, type Term, textOf, Untranslatable } from "./terms.ts";

export interface Translation {
  checks: string[];
  /** Each statement that was not translated, with the reason. */
  gaps: { source: string; why: string }[];
  /** How many of its tests were translated whole, and how many were not. */
  tests: { translated: number; lost: number };
}

const TEST = /\bpm\.test\s*\(|\btests\s*[[.]/g;

/** Code that only computes a value can be passed over, as long as nothing reads that. */
const HAS_EFFECT = /\btests\b|\bpm\.(?:test|expect|sendRequest|execution|request)\b|\.to\.|\.(?:set|unset|clear)\w*\(/;

const FAILED_TEST = /\btests\[[^\]]*\]\s*=\s*false\b/g;

const DEEPEST_CALL = 20;
const MOST_STATEMENTS = 10_000;

/** Thrown by `return`. */
class Returned {
  constructor(readonly value: Term) {}
}

/** A branch or a loop that the statements are in. It turns a condition into one that holds outside it. */
interface Context {
  wrap(condition: Data): Data;
  /** For a branch: when it is taken. */
  condition?: Data;
}

class Translator extends ExpressionTranslator {
  readonly result: Translation = { checks: [], gaps: [], tests: { translated: 0, lost: 0 } };
  #contexts: Context[] = [];
  /** How many contexts were open at the start of each function that is being translated. */
  #calls: number[] = [];
  #statements = 0;

  constructor(host: Host, private readonly source: string) {
    super({
      ...host,
      set: (scope, name, value) => host.set(scope, name, this.#afterBranch(value, () => host.get(scope, name))),
    });
  }

  block(statements: readonly (js.Statement | js.ModuleDeclaration)[]): void {
    for (const node of statements) {
      if (node.type === "FunctionDeclaration") this.locals.set(node.id.name, { kind: "function", node });
    }
    for (const node of statements) {
      try {
        if (++this.#statements > MOST_STATEMENTS) giveUp("the script is too long");
        this.#statement(node);
      } catch (thrown) {
        if (!(thrown instanceof Untranslatable) || this.#statements > MOST_STATEMENTS) throw thrown;
        const source = this.#sourceOf(node);
        this.result.gaps.push({ source, why: thrown.message });
        this.result.tests.lost += source.match(TEST)?.length ?? 0;
      }
    }
  }

  protected override require(condition: Data): void {
    const whole = this.#contexts.reduceRight((inner, { wrap }) => wrap(inner), condition);
    if (whole.kind === "computed" || !whole.value) this.result.checks.push(textOf(whole));
  }

  protected override test(body: js.Function): void {
    if (body.async || body.params.length > 0) giveUp("the test waits for something");
    const gapsBefore = this.result.gaps.length;
    this.invoke(body, []);
    this.result.tests[this.result.gaps.length === gapsBefore ? "translated" : "lost"]++;
  }

  protected override invoke({ params, body }: js.Function, args: readonly Term[]): Term {
    if (this.#calls.length === DEEPEST_CALL) giveUp("the function calls itself");
    const outer = new Map(this.locals);
    const ownNames = params.flatMap((param, index) => this.#bind(param, args[index] ?? known(undefined)));
    this.#calls.push(this.#contexts.length);
    try {
      if (body.type !== "BlockStatement") return this.term(body);
      ownNames.push(
        ...body.body.flatMap((node) => (node.type === "VariableDeclaration" ? node.declarations : [])).flatMap((
          { id },
        ) => (id.type === "Identifier" ? id.name : [])),
      );
      this.block(body.body);
      return known(undefined);
    } catch (thrown) {
      if (thrown instanceof Returned) return thrown.value;
      throw thrown;
    } finally {
      this.#calls.pop();
      for (const name of ownNames) {
        const hidden = outer.get(name);
        if (hidden) this.locals.set(name, hidden);
        else this.locals.delete(name);
      }
    }
  }

  protected override forEvery(list: Data, item: Computed, work: () => void): void {
    this.#within({ wrap: (condition) => method(list, "all", [item, condition], "boolean") }, work);
  }

  #sourceOf({ start, end }: js.Node): string {
    return this.source.slice(start, end);
  }

  #within(context: Context, work: () => void): void {
    this.#contexts.push(context);
    try {
      work();
    } finally {
      this.#contexts.pop();
    }
  }

  /** What a variable holds once the branches that set it to `value` are over. */
  #afterBranch(value: Data, before: () => Term | undefined): Data {
    if (this.#contexts.length === 0) return value;
    const taken = allOf(this.#contexts.map(({ condition }) => condition ?? giveUp("a variable is set in a loop")));
    const old = dataOf(before());
    return choice(taken, value, old.kind === "known" && old.value === undefined ? known(null) : old);
  }

  #statement(node: js.Statement | js.ModuleDeclaration): void {
    switch (node.type) {
      case "EmptyStatement":
      case "FunctionDeclaration":
        return;
      case "BlockStatement":
        return this.block(node.body);
      case "ExpressionStatement":
        return this.#expression(node.expression);
      case "VariableDeclaration":
        for (const { id, init } of node.declarations) {
          this.#bind(id, init ? this.#valueOrUnknown(init) : known(undefined));
        }
        return;
      case "IfStatement":
        return this.#if(node);
      case "TryStatement":
        // In a plan, what would throw fails the step, so a handler can be passed over unless it does more.
        if (node.handler && HAS_EFFECT.test(this.#sourceOf(node.handler).replace(FAILED_TEST, ""))) {
          giveUp("the catch block has tests or sets variables");
        }
        return this.block([...node.block.body, ...node.finalizer?.body ?? []]);
      case "ForOfStatement":
      case "ForStatement":
        return this.#loop(node);
      case "ReturnStatement":
        if (this.#contexts.length > (this.#calls.at(-1) ?? 0)) giveUp("it returns early");
        throw new Returned(node.argument ? this.term(node.argument) : known(undefined));
      default:
        giveUp(`this ${wordsOf(node.type).join(" ")} has no counterpart`);
    }
  }

  #valueOrUnknown(node: js.Expression): Term {
    try {
      return this.term(node);
    } catch (thrown) {
      if (!(thrown instanceof Untranslatable) || HAS_EFFECT.test(this.#sourceOf(node))) throw thrown;
      return { kind: "unknown", why: thrown.message };
    }
  }

  /** Gives the names that it has bound. */
  #bind(pattern: js.Pattern, value: Term): string[] {
    if (pattern.type === "Identifier") {
      this.locals.set(pattern.name, value);
      return [pattern.name];
    }
    if (pattern.type !== "ObjectPattern") giveUp("a list is taken apart");
    return pattern.properties.flatMap((property) => {
      if (property.type !== "Property" || property.key.type !== "Identifier") giveUp("an object is taken apart");
      return this.#bind(property.value, fieldOf(dataOf(value), known(property.key.name)));
    });
  }

  #expression(node: js.Expression | js.Literal): void {
    if (node.type === "SequenceExpression") return node.expressions.forEach((one) => this.#expression(one));
    if (node.type === "UpdateExpression") {
      return this.#assign(node.argument, () => binary(node.operator[0], asNumber(this.data(node.argument)), known(1)));
    }
    if (node.type !== "AssignmentExpression") {
      const term = this.term(node);
      if (term.kind === "api" || term.kind === "unknown") dataOf(term);
      return;
    }
    const { left, operator, right } = node;
    if (left.type === "MemberExpression" && left.object.type === "Identifier" && left.object.name === "tests") {
      this.require(this.condition(right));
      this.result.tests.translated++;
    } else if (operator === "=") this.#assign(left, () => this.#valueOrUnknown(right));
    else this.#assign(left, () => binary(operator.slice(0, -1), this.data(left), this.data(right)));
  }

  #assign(target: js.Pattern | js.Expression, value: () => Term): void {
    if (target.type !== "Identifier") giveUp("a field is assigned");
    const before = this.locals.get(target.name);
    try {
      const term = value();
      this.locals.set(target.name, this.#contexts.length > 0 ? this.#afterBranch(dataOf(term), () => before) : term);
    } catch (thrown) {
      this.locals.set(target.name, { kind: "unknown", why: `${target.name} is set by code that was not translated` });
      throw thrown;
    }
  }

  #if({ test, consequent, alternate }: js.IfStatement): void {
    const holds = this.condition(test);
    for (
      const { condition, body } of [{ condition: holds, body: consequent }, { condition: not(holds), body: alternate }]
    ) {
      if (!body || (condition.kind === "known" && !condition.value)) continue;
      if (condition.kind === "known") this.block([body]);
      else this.#within({ condition, wrap: (inner) => anyOf([not(condition), inner]) }, () => this.block([body]));
    }
  }

  /** `for (const item of list)`, and `for (let i = 0; i < list.length; i++)`. */
  #loop(node: js.ForOfStatement | js.ForStatement): void {
    const start = node.type === "ForOfStatement" ? node.left : node.init;
    const [{ id, init }] = start?.type === "VariableDeclaration"
      ? start.declarations
      : giveUp("the loop declares no variable");
    if (node.type === "ForOfStatement") {
      const item = this.newItem(id);
      const list = this.data(node.right);
      this.#bind(id, item);
      return this.forEvery(list, item, () => this.block([node.body]));
    }
    const { test, update } = node;
    const bound = test?.type === "BinaryExpression" && test.operator === "<" ? test.right : undefined;
    const countsUp = init && this.#sourceOf(init) === "0" && update?.type === "UpdateExpression" &&
      update.operator === "++";
    if (!countsUp || bound?.type !== "MemberExpression" || this.#sourceOf(bound.property) !== "length") {
      giveUp("the loop does not simply go through a list");
    }
    const list = this.data(bound.object);
    const item = this.newItem(undefined);
    this.#bind(id, { kind: "index", list: textOf(list), item });
    this.forEvery(list, item, () => this.block([node.body]));
  }
}

export function translateScript(source: string, host: Host): Translation {
  const translator = new Translator(host, source);
  try {
    translator.block(
      js.parse(source, { ecmaVersion: "latest", allowReturnOutsideFunction: true, allowAwaitOutsideFunction: true })
        .body,
    );
  } catch (thrown) {
    if (thrown instanceof Returned) return translator.result;
    if (!(thrown instanceof SyntaxError || thrown instanceof Untranslatable || thrown instanceof RangeError)) {
      throw thrown;
    }
    const why = thrown instanceof SyntaxError
      ? `it is not valid JavaScript: ${thrown.message}`
      : "the script is too long";
    return { checks: [], gaps: [{ source, why }], tests: { translated: 0, lost: source.match(TEST)?.length ?? 0 } };
  }
  return translator.result;
}
