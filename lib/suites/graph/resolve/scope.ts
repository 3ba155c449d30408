/** What a running step can read: its inputs and its response, earlier steps, the plan's data, time and chance. */
import { problem } from "../../../core/diagnostic.ts";
import { bareObject, type Json, type JsonObject, own } from "../../../core/json.ts";
import type { Random } from "../../../core/random.ts";
import { absence, evaluate, expand, memberOf } from "../../../expr/evaluate.ts";
import { parseExpression } from "../../../expr/parse.ts";
import type { Context } from "../../../expr/scope.ts";
import { Namespace, refuse, type Value, valueText } from "../../../expr/values.ts";
import type { Step } from "../../../run/step.ts";
import { namingOf, PLAN_NAMES, RESPONSE_NAMES, shortFormReadsStep } from "../compose/names.ts";
import { MESSAGE_VALUES, type MessagesRead } from "./messages.ts";
import { type Received, RESPONSE_VALUES } from "./response.ts";
import type { PlanState } from "./state.ts";

export class StepScope implements Context {
  /** The step id that seeded picks depend on. */
  drawsAs = "";
  /** Filled in as they are resolved. While paging, those of the present page. */
  inputs: JsonObject = bareObject();
  /** Set once the response has come. */
  received?: Received;
  /** Set once a `receive` step starts to read. */
  read?: MessagesRead;
  outputs?: JsonObject;
  #now?: number;

  /** `item` is given for one round of a step's `each`. */
  constructor(readonly step: Step, readonly state: PlanState, readonly item?: { value: Json; all: Json[] }) {}

  lookup(name: string): Value | undefined {
    const { state, received } = this;
    const fromResponse = RESPONSE_VALUES.get(name);
    if (fromResponse) return received ? fromResponse(received) : refuse(`there is no response, so there is no ${name}`);
    const fromMessages = MESSAGE_VALUES.get(name);
    if (fromMessages && this.read) return fromMessages(this.read);
    switch (name) {
      case "inputs":
        return this.inputs;
      case "outputs":
        return this.outputs ?? refuse("the step has no outputs, since its request was refused");
      case "steps":
        return new Namespace((id) => this.#outputsOf(id), () => [...state.steps.keys()]);
      case "vars":
        return new Namespace(
          (key) => this.#var(key),
          () => Object.keys({ ...state.environment.vars, ...state.plan.loaded.vars }),
        );
      case "params":
        return new Namespace((key) => this.#param(key), () => Object.keys(state.plan.loaded.params ?? {}));
      case "row":
        return state.plan.row?.value;
      case "item":
        return this.item?.value;
      case "env":
        return this.#variables();
      case "environment":
        return state.environment.name;
      default:
        return this.#outputsOf(name);
    }
  }

  shortcut(name: string, keys: readonly string[]): Json | undefined {
    return name === "body" ? this.received?.response.body?.shortcutTo(keys) : undefined;
  }

  names(): string[] {
    return [...Object.keys(this.inputs), ...RESPONSE_NAMES, ...PLAN_NAMES, ...this.state.steps.keys()];
  }

  input(name: string): Json | undefined {
    return own(this.inputs, name);
  }

  output(id: string, name: string): Value {
    const { plan, steps } = this.state;
    const naming = namingOf(plan.loaded, plan.row !== undefined, { each: this.item?.all }, steps);
    if (shortFormReadsStep(id, naming)) return this.stepOutput(id, name);
    const holder = this.lookup(id) ?? refuse(`{{${id}.${name}}}: there is no ${id} here`);
    const value = memberOf(holder, name);
    if (value !== undefined) return value;
    const { message, code } = absence(holder, name);
    // A field that no item has is misspelt, so it is not merely absent, and must not be left out of a request.
    const isMisspelt = id === "item" && !this.item?.all.some((item) => memberOf(item, name) !== undefined);
    throw problem(isMisspelt ? "expression-failed" : code, `{{${id}.${name}}}: ${message}`);
  }

  /** `undefined` when the step ran and gave no such output. */
  findOutput(id: string, name: string): Json | undefined {
    const outputs = this.state.steps.get(id)?.outputs;
    if (outputs) return own(outputs, name);
    throw problem("no-outputs", `from reference "${id}.${name}": step "${id}" stored no outputs`);
  }

  stepOutput(id: string, name: string): Json {
    const value = this.findOutput(id, name);
    if (value !== undefined) return value;
    const node = this.state.steps.get(id)?.node.name;
    throw problem("no-output", `from reference "${id}.${name}": output "${name}" not found for node "${node}"`);
  }

  random(label: string): Random {
    return this.step.run.random(this.drawsAs, label);
  }

  now(): number {
    this.#now ??= this.step.generate("now", () => Date.parse(this.step.record.startTime));
    return this.#now;
  }

  generate(kind: string, make: () => string): string {
    const value = this.step.generate(kind, make);
    this.state.volatile?.set(value, `<${kind}>`);
    return value;
  }

  readFile(path: string): Uint8Array {
    return this.state.files.read(path, this.state.plan);
  }

  schemaViolations(value: Json, path: string): string[] {
    return this.state.files.schemaViolations(value, path, this.state.plan);
  }

  /** A value of the plan with its placeholders filled in. */
  expand(written: Json): Json {
    const value = expand(written, this);
    if (typeof written === "string" && /\{\{\s*(?:today|now|unixtime)\b/.test(written)) {
      this.state.volatile?.set(valueText(value), "<time>");
    }
    return value;
  }

  /** The value of an expression as `check`, `save` and `when` write one. */
  evaluate(source: string): Json {
    return evaluate(parseExpression(source), this, this);
  }

  #outputsOf(id: string): JsonObject | undefined {
    const state = this.state.steps.get(id);
    return state && (state.outputs ?? refuse(`step "${id}" stored no outputs`));
  }

  /** `--var` wins over the plan's vars, and those over the environment's. */
  #var(name: string): Json | undefined {
    const { givenVars, vars } = this.state.environment;
    const planned = own(givenVars, name) ?? this.#planValue("vars", name);
    return planned === undefined ? own(vars, name) : planned;
  }

  #param(name: string): Json | undefined {
    const given = own(this.state.givenParams, name);
    return given === undefined ? this.#planValue("params", name) : given;
  }

  #planValue(key: "vars" | "params", name: string): Json | undefined {
    return this.state.once(key, name, (written) => {
      // It belongs to the plan, so it sees nothing of the step that happens to read it first.
      const value = new StepScope(this.step, this.state).expand(written);
      this.step.run.redactor.learn(value, name);
      return value;
    });
  }

  /** An empty variable counts as one that is not set. */
  #variables(): Namespace {
    const { values = {} } = this.state.environment;
    const read = (name: string): string | undefined => {
      const value = this.step.generate("env", () => Deno.env.get(name) || (own(values, name) ?? ""));
      this.step.run.secrets.addSetting(name, value);
      return value || undefined;
    };
    const whyMissing = (name: string): string =>
      `{{env.${name}}} is empty: set the variable ${name}, or add it to the environment's values`;
    return new Namespace(read, () => Object.keys(values), whyMissing);
  }
}
