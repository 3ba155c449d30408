/** The requests of the Model Context Protocol, answered from an {@link Offer}. */
import { isObject, type Json, type JsonObject, own } from "../../core/json.ts";
import { limit, overLimit } from "../../core/limits.ts";
import { suggestion } from "../../core/suggest.ts";
import { percentDecode, shorten } from "../../core/text.ts";
import { VERSION } from "../../core/version.ts";
import { argumentsSchema, readArguments } from "../arguments.ts";
import { explainError } from "../explain.ts";
import { CODES, RpcError } from "./errors.ts";
import type { Invocation, Offer, Resource, Tool, ToolResult } from "./offer.ts";
import { HANDSHAKE_REVISIONS, META, REVISIONS } from "./revisions.ts";

/** What a method knows of its request, besides the parameters. */
export interface RpcRequest extends Invocation {
  id: Json;
  isStateless: boolean;
  notify(method: string, params: object): void;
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

function argumentsOf(params: JsonObject): JsonObject {
  const given = params.arguments ?? {};
  if (isObject(given)) return given;
  throw new RpcError(CODES.params, "arguments must be an object");
}

/** Does `work` in a new context. `outgoing` hides secrets in a text and cuts it; an error goes through it to `failed`. */
async function inContext<T>(
  offer: Offer,
  work: (context: unknown, outgoing: (text: string) => string) => Promise<T>,
  failed: (text: string) => T,
): Promise<T> {
  const context = offer.context();
  const outgoing = (text: string): string => bounded(offer.hide?.(text, context) ?? text);
  return await work(context, outgoing).catch((thrown) => failed(outgoing(explainError(thrown))));
}

function refusing(code: number): (text: string) => never {
  return (text) => {
    throw new RpcError(code, text);
  };
}

function describeTool([name, { description, parameters, effect }]: [string, Tool]): object {
  const inputSchema = argumentsSchema(parameters);
  return { name, description, inputSchema, annotations: { readOnlyHint: !effect, openWorldHint: effect === "acts" } };
}

function callTool(offer: Offer, params: JsonObject, call: Invocation): Promise<ToolResult> {
  const tool = named(offer.tools, "tool", params.name);
  const given = argumentsOf(params);
  return inContext<ToolResult>(offer, async (context, outgoing) => {
    const answer = await tool.call(readArguments(tool.parameters, given), context, call);
    const result: ToolResult = typeof answer === "string" ? { content: [{ type: "text", text: answer }] } : answer;
    const content = result.content.map((item) => item.type === "text" ? { ...item, text: outgoing(item.text) } : item);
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

function readResource(offer: Offer, { uri }: JsonObject, { isStateless }: RpcRequest): Promise<object> {
  const notFound = isStateless ? CODES.params : CODES.noResource;
  if (typeof uri !== "string") throw new RpcError(CODES.params, "uri must be a string");
  for (const [pattern, resource] of Object.entries(offer.resources ?? {})) {
    const start = pattern.split("{")[0];
    if (start === pattern ? uri !== pattern : !uri.startsWith(start)) continue;
    const variable = percentDecode(uri.slice(start.length));
    return inContext(offer, async (context, outgoing) => ({
      contents: [{ uri, mimeType: mimeTypeOf(resource), text: outgoing(await resource.read(variable, context)) }],
    }), refusing(notFound));
  }
  throw new RpcError(notFound, `resource not found: ${uri}`);
}

function getPrompt(offer: Offer, params: JsonObject, call: Invocation): Promise<object> {
  const prompt = named(offer.prompts, "prompt", params.name);
  const given = argumentsOf(params);
  return inContext(offer, async (context, outgoing) => {
    const args = readArguments(prompt.parameters, given) as Record<string, string>;
    const content = { type: "text", text: outgoing(await prompt.text(args, context, call)) };
    return { description: prompt.description, messages: [{ role: "user", content }] };
  }, refusing(CODES.params));
}

function complete(offer: Offer, { ref, argument }: JsonObject): Promise<object> {
  if (!isObject(ref) || !isObject(argument)) throw new RpcError(CODES.params, "ref and argument must be objects");
  return inContext(offer, async (context) => {
    const all = await own(offer.resources, String(ref.uri))?.values?.(context) ?? [];
    const values = all.filter((value) => value.toLowerCase().startsWith(String(argument.value).toLowerCase()));
    return { completion: { values: values.slice(0, 100), total: values.length, hasMore: values.length > 100 } };
  }, refusing(CODES.params));
}

function capabilitiesOf({ resources, prompts }: Offer): object {
  return { tools: {}, ...resources && { resources: {}, completions: {} }, ...prompts && { prompts: {} } };
}

/** This server announces no changes, so it agrees to none of the notifications asked for, and ends the subscription. */
function listen(_offer: Offer, _params: JsonObject, { id, notify }: RpcRequest): object {
  const _meta = { [META.subscription]: id };
  notify("notifications/subscriptions/acknowledged", { _meta, notifications: {} });
  return { _meta };
}

type Method = (offer: Offer, params: JsonObject, request: RpcRequest) => object | Promise<object>;

export const METHODS: Record<string, Method> = {
  "server/discover": (offer) => ({
    supportedVersions: REVISIONS,
    capabilities: capabilitiesOf(offer),
    instructions: offer.instructions,
  }),
  "subscriptions/listen": listen,
  initialize: (offer, { protocolVersion }) => ({
    protocolVersion: HANDSHAKE_REVISIONS.find((known) => known === protocolVersion) ?? HANDSHAKE_REVISIONS[0],
    capabilities: capabilitiesOf(offer),
    serverInfo: { name: offer.name, version: VERSION },
    instructions: offer.instructions,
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
        .map(([name, { doc, required }]) => ({ name, description: doc, required })),
    })),
  }),
  "prompts/get": getPrompt,
  "completion/complete": complete,
};
