/** A draft from protobuf descriptors: a node for each method that can be called. */
import {
  fieldSlot,
  is64Bit,
  jsonName,
  mayBeAbsent,
  messageSlot,
  type RpcMethod,
  type RpcMethods,
  type Slot,
} from "../../contract/protobuf/mod.ts";
import { camelCase, claim } from "../../contract/resources/mod.ts";
import { problem } from "../../core/diagnostic.ts";
import { suggestion } from "../../core/suggest.ts";
import { jsonTemplate } from "../draft/blocks.ts";
import {
  addOutput,
  type ContractFile,
  enumType,
  firstParagraph,
  freeName,
  gjsonPath,
  type NodeDraft,
  type ProjectDraft,
  safeName,
} from "../draft/model.ts";

const PLACEHOLDER_TARGET = "grpc://localhost:50051";
const SCALARS = new Map([["bool", "boolean"], ["float", "float"], ["double", "float"], ["Timestamp", "datetime"]]);

function graphType(slot: Slot, isElement = false): string {
  if (slot.kind === "list") return `${graphType(slot.element, true)}[]`;
  if (slot.kind === "message" || slot.kind === "open") return slot.type.name;
  if (slot.kind !== "scalar") return "object";
  if (slot.members && !isElement) return enumType(slot.members) ?? "string";
  return SCALARS.get(slot.type) ?? (/(32|64)$/.test(slot.type) ? "integer" : "string");
}

function fieldsOf(slot: Slot) {
  return slot.kind === "message" ? slot.type.fieldsArray.filter((field) => !field.declaringField) : [];
}

function elementFields(list: Slot) {
  const fields = list.kind === "list" ? fieldsOf(list.element) : [];
  return fields.length > 0
    ? fields.map((field) => ({ name: jsonName(field), type: graphType(fieldSlot(field)) }))
    : undefined;
}

function nodeFor(name: string, method: RpcMethod): NodeDraft {
  const description = firstParagraph(method.description);
  const node: NodeDraft = {
    name,
    description,
    proto: method.name,
    inputs: [],
    outputs: [],
    request: {},
    extract: new Map(),
  };
  const request = messageSlot(method.request);
  const reply = messageSlot(method.response);
  const isQuoted = (slot: Slot) =>
    slot.kind === "scalar" && (is64Bit(slot.type) || !/^(integer|float|boolean)$/.test(graphType(slot)));
  const members = fieldsOf(request).map((field) => {
    const key = jsonName(field);
    const slot = fieldSlot(field);
    const optional = field.required ? undefined : true as const;
    const input = freeName(node.inputs, key, "field");
    const note = slot.kind === "scalar" && slot.type === "bytes" ? "(base64)" : "";
    node.inputs.push({
      name: input,
      type: graphType(slot),
      description: firstParagraph(`${field.comment ?? ""} ${note}`),
      optional,
    });
    return { key, input, optional, quoted: isQuoted(slot) };
  });
  if (request.kind !== "message") node.inputs.push({ name: "value", type: graphType(request) });
  const message = request.kind === "message" ? jsonTemplate(members) : isQuoted(request) ? '"{{value}}"' : "{{value}}";
  node.request = {
    rpc: method.name,
    message,
    stream: method.streams === "neither" ? undefined : { max: 10, timeout: "5s" },
  };
  if (method.streams !== "neither") {
    const list: Slot = { kind: "list", element: reply };
    addOutput(node, { name: "messages", type: graphType(list), elementFields: elementFields(list) }, "messages");
    return node;
  }
  if (reply.kind !== "message") addOutput(node, { name: "value", type: graphType(reply) }, "@this");
  for (const field of fieldsOf(reply)) {
    const slot = fieldSlot(field);
    const path = gjsonPath([jsonName(field)]);
    const optional = mayBeAbsent(field) || undefined;
    const output = {
      name: jsonName(field),
      type: graphType(slot),
      description: firstParagraph(field.comment ?? ""),
      optional,
    };
    addOutput(node, { ...output, elementFields: elementFields(slot) }, optional ? { path, optional } : path);
  }
  return node;
}

/** `wanted` names methods or services, in full or by their last part. `target` is where the server listens. */
export function draftFromGrpc(
  all: RpcMethods,
  contract: ContractFile,
  wanted: readonly string[] = [],
  target?: string,
): ProjectDraft {
  const namesOf = ({ name }: RpcMethod) =>
    [name, name.replace(/.*\./, "")].flatMap((text) => [text, ...text.split("/")]);
  const known = [...all.values()].flatMap(namesOf);
  const unknown = wanted.find((name) => !known.includes(name));
  if (unknown !== undefined) {
    const message = `there is no method or service "${unknown}"${suggestion(unknown, known)}`;
    throw problem("unknown-operation", message, { kind: "usage" });
  }
  if (all.size === 0) throw problem("no-services", "the descriptors declare no service");
  const methods = [...all.values()].filter((method) =>
    wanted.length === 0 || namesOf(method).some((name) => wanted.includes(name))
  );
  const taken = new Set<string>();
  const nodes = methods.filter(({ streams }) => streams !== "client").map((method) => {
    const [service, short] = method.name.replace(/.*\./, "").split("/");
    const isShared = methods.some((other) => other !== method && other.name.endsWith(`/${short}`));
    return nodeFor(claim(taken, safeName(camelCase(isShared ? service : "", short), "call")), method);
  });
  const warnings: string[] = [];
  for (const { name, streams } of methods) {
    if (streams === "client") {
      warnings.push(`${name}: skipped, since it is client streaming; write a connect step for it`);
    }
    if (streams === "both") warnings.push(`${name}: it streams both ways, and aat sends it one message`);
  }
  if (!target) {
    warnings.push(`the environment assumes ${PLACEHOLDER_TARGET}: give --server URL, or run with --var target=URL`);
  }
  const environment = {
    environments: { default: { apiBaseUrl: "${target}", vars: { target: target ?? PLACEHOLDER_TARGET } } },
  };
  return {
    title: methods[0].name.split("/")[0],
    contract,
    nodes,
    environment,
    secrets: [],
    plans: new Map(),
    warnings,
    gaps: [],
  };
}
