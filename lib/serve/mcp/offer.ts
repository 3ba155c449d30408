/** What an MCP server offers: tools, resources and prompts, each a table of small entries. */
import type { Decoded, Field, Fields } from "../../core/shape/mod.ts";

/** One request of a client, while it is being answered. */
export interface Invocation {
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
export interface Tool<C = unknown, P extends Fields = Fields> {
  description: string;
  parameters: P;
  /** `writes` adds files; `acts` reaches other systems. Without either, clients are told that it only reads. */
  effect?: "writes" | "acts";
  /** A `Problem` that it throws becomes a tool error. */
  call(args: Decoded<P>, context: C, call: Invocation): Eventually<string | ToolResult>;
}

/** `const tool = toolFor<Context>()` gives a function that declares tools and infers their arguments. */
export function toolFor<C>(): <P extends Fields>(tool: Tool<C, P>) => Tool<C> {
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
  parameters: Record<string, Field<string, boolean>>;
  text(args: Record<string, string>, context: C, call: Invocation): Eventually<string>;
}

export interface Offer<C = unknown> {
  name: string;
  instructions?: string;
  tools: Record<string, Tool<C>>;
  /** The tools to leave out of the list, because they are of no use as things stand. */
  unlisted?(context: C): string[];
  resources?: Record<string, Resource<C>>;
  prompts?: Record<string, Prompt<C>>;
  /** Called for each request. */
  context(): C;
  /** Hides credentials in all text that leaves, before it is cut to length. */
  hide?(text: string, context: C): string;
}
