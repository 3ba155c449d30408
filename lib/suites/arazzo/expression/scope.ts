/** What runtime expressions can see, and their values. `undefined` is a value that is not there. */
import { type Json, type JsonObject, own } from "../../../core/json.ts";
import { valueAt } from "../../../query/pointer.ts";
import type { Description } from "../document/model.ts";
import type { Expression } from "./syntax.ts";

/** A request or a response. */
export interface Message {
  url: string;
  header(name: string): string | undefined;
  /** The part of the body at a JSON Pointer's keys. A body that is not JSON is one string. */
  body(keys: readonly string[]): Json | undefined;
}

export interface Exchange {
  method: string;
  /** The values given to the operation's path parameters. */
  path: JsonObject;
  request: Message;
  response?: Message & { status: number };
}

export interface Scope {
  description: Description;
  inputs: JsonObject;
  /** The outputs of each step that has passed. */
  steps: Map<string, JsonObject>;
  /** The latest run of each workflow of the same document. */
  workflows: Map<string, { inputs: JsonObject; outputs: JsonObject }>;
  /** The step's own; for a step that calls a workflow, that workflow's last. */
  exchange?: Exchange;
  /** Those of the workflow that the step called, or in a workflow's `outputs` the ones before. */
  outputs?: JsonObject;
  /** Hears of expressions and selectors that found nothing. A `serious` warning is shown whatever the options. */
  warn(message: string, serious?: boolean): void;
}

/** A name may hold dots. If there is no such name, the dots lead into the value, as other runners read them. */
function named(values: JsonObject | undefined, name: string): Json | undefined {
  if (!values || Object.hasOwn(values, name)) return values?.[name];
  return valueAt(values, name.split(/[.[\]]+/).filter(Boolean));
}

function partOf(message: Message | undefined, { exchange }: Scope, [part, name]: string[]): Json | undefined {
  if (!message) return undefined;
  if (part === "header") return message.header(name);
  if (part === "path") return own(exchange!.path, name);
  const values = URL.parse(message.url)?.searchParams.getAll(name) ?? [];
  return values.length > 1 ? values : values[0];
}

const READERS: Record<string, (scope: Scope, names: string[]) => Json | undefined> = {
  url: ({ exchange }) => exchange?.request.url,
  method: ({ exchange }) => exchange?.method,
  statusCode: ({ exchange }) => exchange?.response?.status,
  self: ({ description }) => description.document.$self,
  request: (scope, names) => partOf(scope.exchange?.request, scope, names),
  response: (scope, names) => partOf(scope.exchange?.response, scope, names),
  message: () => undefined,
  inputs: ({ inputs }, [name]) => named(inputs, name),
  outputs: ({ outputs }, [name]) => named(outputs, name),
  steps: ({ steps }, [step, name]) => named(steps.get(step), name),
  workflows: ({ workflows }, [id, side, name]) => named(workflows.get(id)?.[side as "inputs" | "outputs"], name),
  sourceDescriptions: ({ description }, [name, field]) =>
    own(description.sources.get(name) as JsonObject | undefined, field) ?? field,
  components({ description }, [kind, name]) {
    const component = valueAt(description.document.components as Json, [kind, name]);
    return kind === "parameters" ? valueAt(component, ["value"]) : component;
  },
};

function isBody({ root, names }: Expression): boolean {
  return (root === "request" || root === "response") && names.length === 1;
}

export function lookUp(expression: Expression, scope: Scope): Json | undefined {
  const { root, names, pointer } = expression;
  if (isBody(expression)) return scope.exchange?.[root as "request" | "response"]?.body(pointer);
  return valueAt(READERS[root](scope, names), pointer);
}

/** Like {@link lookUp}, with a warning when there is nothing. */
export function evaluate(expression: Expression, scope: Scope): Json | undefined {
  const value = lookUp(expression, scope);
  if (value === undefined) scope.warn(`${expression.text} has no value`);
  return value;
}
