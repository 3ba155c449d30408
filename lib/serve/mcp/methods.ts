/** The requests of the Model Context Protocol, answered from an {@link Offer}. */
import { isObject, type Json, type JsonObject, own } from "../../core/json.ts";
import { limit, overLimit } from "../../core/limits.ts";
import { suggestion } from "../../core/suggest.ts";
import { percentDecode, shorten } from "../../core/text.ts";
import { VERSION } from "../../core/version.ts";
import { explainError } from "../explain.ts";
import { type Call, type Offer, readArguments, type Resource, type Tool, type ToolResult } from "./offer.ts";

/** Newest first. */
export const PROTOCOL_VERSIONS = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

export const CODES = { parse: -32700, request: -32600, method: -32601, params: -32602, internal: -32603, gone: -32002 };

export class RpcError extends Error {
  constructor(readonly code: number, message: string) {
    super(message);
  }
}

function bounded(text: string): string {
  const most = limit("RESULT_CHARACTERS");
  if (text.length <= most) return text;
  return `${shorten(text, most)}\n\n[Cut: ${overLimit("RESULT_CHARACTERS", "this result").message}]`;
}

function named<T>(table: Record<string, T> | undefined, noun: string, name: Json | undefined): T {
  if (typeof name !== "string") throw new RpcError(CODES.params, `the ${noun}'s name must be a string`);
  const found = own(table, name);
  if (!found) {
    throw new RpcError(CODES.params, `unknown ${noun} "${name}"${suggestion(name, Object.keys(table ?? {}))}`);
  }
  return found;
}

function argumentsOf({ arguments: given }: JsonObject): JsonObject {
  if (isObject(given ??= {})) return given;
  throw new RpcError(CODES.params, "arguments must be an object");
}

/** Does `work` in a new context. `fit` makes text ready to leave; what `work` throws goes to `failed` as such text. */
async function within<T>(
  offer: Offer,
  work: (context: unknown, fit: (text: string) => string) => Promise<T>,
  failed: (text: string) => T,
): Promise<T> {
  const context = offer.context();
  const fit = (text: string): string => bounded(offer.hide?.(text, context) ?? text);
  return await work(context, fit).catch((thrown) => failed(fit(explainError(thrown))));
}

function refusing(code: number): (text: string) => never {
  return (text) => {
    throw new RpcError(code, text);
  };
}

function describeTool([name, { description, parameters, effect }]: [string, Tool]): object {
  const entries = Object.entries(parameters);
  const required = entries.filter(([, { required }]) => required).map(([key]) => key);
  const properties = Object.fromEntries(entries.map(([key, { schema }]) => [key, schema]));
  const inputSchema = {
    type: "object",
    properties,
    ...required.length > 0 && { required },
    additionalProperties: false,
  };
  return { name, description, inputSchema, annotations: { readOnlyHint: !effect, openWorldHint: effect === "acts" } };
}

function callTool(offer: Offer, params: JsonObject, call: Call): Promise<ToolResult> {
  const tool = named(offer.tools, "tool", params.name);
  const given = argumentsOf(params);
  return within<ToolResult>(offer, async (context, fit) => {
    const answer = await tool.call(readArguments(tool.parameters, given), context, call);
    const result: ToolResult = typeof answer === "string" ? { content: [{ type: "text", text: answer }] } : answer;
    const content = result.content.map((item) => item.type === "text" ? { ...item, text: fit(item.text) } : item);
    // Structured content repeats the text, so it must not bring back what was cut or hidden there.
    const isWhole = JSON.stringify(content) === JSON.stringify(result.content);
    return { ...result, content, structuredContent: isWhole ? result.structuredContent : undefined };
  }, (text) => ({ content: [{ type: "text", text }], isError: true }));
}

const mimeTypeOf = ({ mimeType }: Resource): string => mimeType ?? "text/markdown";

function listResources(offer: Offer, key: "uri" | "uriTemplate"): object[] {
  return Object.entries(offer.resources ?? {})
    .filter(([uri]) => uri.endsWith("}") === (key === "uriTemplate"))
    .map(([uri, one]) => ({ [key]: uri, name: one.name, description: one.description, mimeType: mimeTypeOf(one) }));
}

function readResource(offer: Offer, { uri }: JsonObject): Promise<object> {
  if (typeof uri !== "string") throw new RpcError(CODES.params, "uri must be a string");
  for (const [pattern, resource] of Object.entries(offer.resources ?? {})) {
    const start = pattern.split("{")[0];
    if (start === pattern ? uri !== pattern : !uri.startsWith(start)) continue;
    const variable = percentDecode(uri.slice(start.length));
    return within(offer, async (context, fit) => ({
      contents: [{ uri, mimeType: mimeTypeOf(resource), text: fit(await resource.read(variable, context)) }],
    }), refusing(CODES.gone));
  }
  throw new RpcError(CODES.gone, `resource not found: ${uri}`);
}

function getPrompt(offer: Offer, params: JsonObject, call: Call): Promise<object> {
  const prompt = named(offer.prompts, "prompt", params.name);
  const given = argumentsOf(params);
  return within(offer, async (context, fit) => {
    const args = readArguments(prompt.parameters, given) as Record<string, string>;
    const content = { type: "text", text: fit(await prompt.text(args, context, call)) };
    return { description: prompt.description, messages: [{ role: "user", content }] };
  }, refusing(CODES.params));
}

function complete(offer: Offer, { ref, argument }: JsonObject): Promise<object> {
  if (!isObject(ref) || !isObject(argument)) throw new RpcError(CODES.params, "ref and argument must be objects");
  return within(offer, async (context) => {
    const all = await own(offer.resources, String(ref.uri))?.values?.(context) ?? [];
    const values = all.filter((value) => value.toLowerCase().startsWith(String(argument.value).toLowerCase()));
    return { completion: { values: values.slice(0, 100), total: values.length, hasMore: values.length > 100 } };
  }, refusing(CODES.params));
}

export const METHODS: Record<string, (offer: Offer, params: JsonObject, call: Call) => object | Promise<object>> = {
  initialize: ({ name, instructions, resources, prompts }, { protocolVersion }) => ({
    protocolVersion: PROTOCOL_VERSIONS.find((known) => known === protocolVersion) ?? PROTOCOL_VERSIONS[0],
    capabilities: { tools: {}, ...resources && { resources: {}, completions: {} }, ...prompts && { prompts: {} } },
    serverInfo: { name, version: VERSION },
    instructions,
  }),
  ping: () => ({}),
  "tools/list": (offer) => {
    const unlisted = offer.unlisted?.(offer.context()) ?? [];
    return { tools: Object.entries(offer.tools).filter(([name]) => !unlisted.includes(name)).map(describeTool) };
  },
  "tools/call": callTool,
  "resources/list": (offer) => ({ resources: listResources(offer, "uri") }),
  "resources/templates/list": (offer) => ({ resourceTemplates: listResources(offer, "uriTemplate") }),
  "resources/read": readResource,
  "prompts/list": (offer) => ({
    prompts: Object.entries(offer.prompts ?? {}).map(([name, { description, parameters }]) => ({
      name,
      description,
      arguments: Object.entries(parameters)
        .map(([name, { schema, required }]) => ({ name, description: schema.description, required })),
    })),
  }),
  "prompts/get": getPrompt,
  "completion/complete": complete,
};
