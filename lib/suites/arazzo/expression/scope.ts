/** What runtime expressions can see, and their values. `undefined` is a value that is absent. */
import { type Json, type JsonObject, own } from "../../../core/json.ts";
import { valueAt } from "../../../query/pointer.ts";
import type { Document } from "../format/shapes.ts";
import type { Originals } from "./originals.ts";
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

/** What one run of a workflow was given, and has produced so far. An output that has no value is not among them. */
export interface WorkflowState {
  inputs: JsonObject;
  outputs: JsonObject;
  /** The outputs of each step that has passed. */
  steps: Map<string, JsonObject>;
}

export interface Scope extends Pick<WorkflowState, "inputs" | "steps"> {
  document: Document;
  /** The latest run of each workflow of the same document. */
  workflows: Map<string, WorkflowState>;
  /** The step's own; for a step that calls a workflow, that workflow's last. */
  exchange?: Exchange;
  /** Those of the workflow that the step called, or in a workflow's `outputs` the ones before. */
  outputs?: JsonObject;
  originals: Originals;
  /** Responses are pretended, so an absent value is no fault. */
  isDryRun: boolean;
  /** Hears of each expression and selector that found nothing. */
  noteAbsent(message: string, expression?: Expression): void;
  /** For what the user must see whatever the options. */
  warn(message: string): void;
}

/** A name may hold dots. If there is no such name, the dots lead into the value, as other runners read them. */
function named(values: JsonObject | undefined, name: string | undefined): Json | undefined {
  if (!values || name === undefined) return values && { ...values };
  return Object.hasOwn(values, name) ? values[name] : valueAt(values, name.split(/[.[\]]+/).filter(Boolean));
}

function messagePart(message: Message | undefined, scope: Scope, [part, name]: string[]): Json | undefined {
  if (!message) return undefined;
  if (part === "header") return message.header(name);
  if (part === "path") return own(scope.exchange?.path, name);
  const values = URL.parse(message.url)?.searchParams.getAll(name) ?? [];
  return values.length > 1 ? values : values[0];
}

const READERS: Record<string, (scope: Scope, names: string[]) => Json | undefined> = {
  url: ({ exchange }) => exchange?.request.url,
  method: ({ exchange }) => exchange?.method,
  statusCode: ({ exchange }) => exchange?.response?.status,
  self: ({ document }) => document.$self,
  request: (scope, names) => messagePart(scope.exchange?.request, scope, names),
  response: (scope, names) => messagePart(scope.exchange?.response, scope, names),
  message: () => undefined,
  inputs: ({ inputs }, [name]) => named(inputs, name),
  outputs: ({ outputs }, [name]) => named(outputs, name),
  steps: ({ steps }, [stepId, name]) => named(steps.get(stepId), name),
  workflows({ workflows }, [workflowId, part, ...rest]) {
    const state = workflows.get(workflowId);
    if (part === "steps") return named(state?.steps.get(rest[0]), rest[1]);
    return named(part === "inputs" ? state?.inputs : state?.outputs, rest[0]);
  },
  sourceDescriptions({ document }, [name, field]) {
    const source = document.sourceDescriptions.find((each) => each.name === name);
    // What is no field of the source is the id of an operation or a workflow, which stands for itself.
    return own<string | undefined>(source, field) ?? field;
  },
  components({ document }, [kind, name]) {
    const component = valueAt(document.components as Json, [kind, name]);
    return kind === "parameters" ? valueAt(component, ["value"]) : component;
  },
};

export function lookUp({ root, names, pointer }: Expression, scope: Scope): Json | undefined {
  const isBody = (root === "request" || root === "response") && names.length === 1;
  return isBody ? scope.exchange?.[root]?.body(pointer) : valueAt(READERS[root](scope, names), pointer);
}

/** Like {@link lookUp}, and tells the scope when there is nothing. */
export function evaluate(expression: Expression, scope: Scope): Json | undefined {
  const value = lookUp(expression, scope);
  if (value === undefined) scope.noteAbsent(`${expression.text} has no value`, expression);
  return value;
}

/** The same scope, for reading whose gaps are of no interest. */
export function quiet(scope: Scope): Scope {
  return { ...scope, noteAbsent() {} };
}
