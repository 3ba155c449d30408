/** What an MCP server offers: tools, resources and prompts, each a table of small entries. */
import { problem } from "../../core/diagnostic.ts";
import { isNumber, isObject, type Json, type JsonObject, own, toDouble } from "../../core/json.ts";
import { suggestion } from "../../core/suggest.ts";

export interface Parameter<T> {
  /** JSON Schema, with the description. */
  readonly schema: JsonObject;
  readonly required: boolean;
  /** What it takes, for messages. */
  readonly label: string;
  /** Gives `undefined` to refuse the value. */
  read(value: Json): T | undefined;
}

function parameter<T>(label: string, schema: JsonObject, read: (value: Json) => T | undefined): Parameter<T> {
  return { label, schema, read, required: true };
}

/** The kinds of parameter. Each is required unless it is wrapped in `optional`. */
export const param = {
  text: (description: string): Parameter<string> =>
    parameter("a string", { type: "string", description }, (value) => typeof value === "string" ? value : undefined),

  boolean: (description: string): Parameter<boolean> =>
    parameter("true or false", { type: "boolean", description }, (v) => typeof v === "boolean" ? v : undefined),

  integer: (description: string, minimum: number, maximum: number = Number.MAX_SAFE_INTEGER): Parameter<number> => {
    const bounded = maximum < Number.MAX_SAFE_INTEGER;
    const label = `a whole number ${bounded ? `from ${minimum} to ${maximum}` : `of ${minimum} or more`}`;
    return parameter(label, { type: "integer", minimum, ...bounded && { maximum }, description }, (value) => {
      const whole = isNumber(value) ? toDouble(value) : NaN;
      return Number.isInteger(whole) && whole >= minimum && whole <= maximum ? whole : undefined;
    });
  },

  choice: <const T extends string>(words: readonly T[], description: string): Parameter<T> =>
    parameter(
      `one of ${words.join(", ")}`,
      { type: "string", enum: [...words], description },
      (value) => words.find((word) => word === value),
    ),

  /** `schema` adds to what the client is told; the tool checks the content itself. */
  object: (description: string, schema: JsonObject = {}): Parameter<JsonObject> =>
    parameter("an object", { type: "object", ...schema, description }, (value) => isObject(value) ? value : undefined),

  list: <T>(item: Parameter<T>): Parameter<T[]> => {
    const { description, ...items } = item.schema;
    return parameter(`a list, each item ${item.label}`, { type: "array", items, description }, (value) => {
      const read = Array.isArray(value) ? value.map(item.read) : [undefined];
      return read.includes(undefined) ? undefined : read as T[];
    });
  },

  optional: <T>(inner: Parameter<T>): Parameter<T | undefined> => ({ ...inner, required: false }),
};

export type Parameters = Record<string, Parameter<unknown>>;
export type Arguments<P extends Parameters> = { [K in keyof P]: P[K] extends Parameter<infer T> ? T : never };

/** Throws a `Problem` for a missing, unknown or mistyped argument. */
export function readArguments<P extends Parameters>(parameters: P, given: JsonObject): Arguments<P> {
  const refuse = (message: string): never => {
    throw problem("bad-argument", message, { kind: "usage" });
  };
  const names = Object.keys(parameters);
  for (const name of Object.keys(given)) {
    if (!names.includes(name)) refuse(`unknown parameter: ${name}${suggestion(name, names, "parameters")}`);
  }
  return Object.fromEntries(names.map((name) => {
    const [{ required, label, read }, value] = [parameters[name], own(given, name) ?? null];
    if (value === null || (value === "" && !required)) {
      return [name, required ? refuse(`missing required parameter: ${name}`) : undefined];
    }
    return [name, read(value) ?? refuse(`parameter ${name} must be ${label}`)];
  })) as Arguments<P>;
}

export interface Call {
  /** Aborts when the client cancels the call or leaves. The server waits for the call to end, so clean up first. */
  signal: AbortSignal;
  /** Reaches the client if it asked for progress. */
  progress(message: string): void;
}

export type Content = { type: "text"; text: string } | { type: "image"; /** Base64. */ data: string; mimeType: string };

export interface ToolResult {
  content: Content[];
  structuredContent?: object;
  isError?: boolean;
}

/** A result that is a JSON document, both as text and as structured content. */
export function jsonResult(value: object, isError: boolean = false): ToolResult {
  const content: Content[] = [{ type: "text", text: JSON.stringify(value, null, 2) }];
  return { content, ...!Array.isArray(value) && { structuredContent: value }, ...isError && { isError } };
}

type Eventually<T> = T | Promise<T>;

/** `C` is what the server makes for each call, such as an open project. */
export interface Tool<C = unknown, P extends Parameters = Parameters> {
  description: string;
  parameters: P;
  /** `writes` adds files; `acts` reaches other systems. Without either, clients are told that it only reads. */
  effect?: "writes" | "acts";
  /** A `Problem` that it throws becomes a tool error. */
  call(args: Arguments<P>, context: C, call: Call): Eventually<string | ToolResult>;
}

/** `const tool = toolFor<Context>()` gives a function that declares tools and infers their arguments. */
export function toolFor<C>(): <P extends Parameters>(tool: Tool<C, P>) => Tool<C> {
  return (tool) => tool as Tool<C>;
}

/** Its key in the table is its URI, which may end in one `{variable}`. */
export interface Resource<C = unknown> {
  name: string;
  description: string;
  /** Markdown, unless given. */
  mimeType?: string;
  read(variable: string, context: C): Eventually<string>;
  /** The values that the variable can take, for completion. */
  values?(context: C): Eventually<string[]>;
}

export interface Prompt<C = unknown> {
  description: string;
  parameters: Record<string, Parameter<string | undefined>>;
  text(args: Record<string, string>, context: C, call: Call): Eventually<string>;
}

export interface Offer<C = unknown> {
  name: string;
  instructions?: string;
  tools: Record<string, Tool<C>>;
  resources?: Record<string, Resource<C>>;
  prompts?: Record<string, Prompt<C>>;
  /** Called for each request. */
  context(): C;
  /** Hides credentials in all text that leaves, before it is cut to length. */
  hide?(text: string, context: C): string;
}
