/** Connects the nodes of inferred resources: outputs for their keys, defaults that read those, and cleanup pairings. */
import type { Operation } from "../../contract/openapi/mod.ts";
import { camelCase, type Field, type Key, type Lifecycle, type OperationCall } from "../../contract/resources/mod.ts";
import { isObject, type Json } from "../../core/json.ts";
import { addOutput, gjsonPath, type InputDraft, literal, type NodeDraft } from "../draft/model.ts";
import type { RequestDraft } from "./request.ts";

export interface DraftedOperation {
  node: NodeDraft;
  request: RequestDraft;
  /** The keys that its path parameters take. */
  keys: ReadonlyMap<string, Key>;
}

const FRESH = { uuid: "{{uuid}}", integer: "{{unixtime}}" };

/** A value that depends on no other call, as a plan or a graph writes it. */
export function writtenValue(value: Extract<Field["value"], { kind: "literal" | "unique" }>): Json | undefined {
  if (value.kind === "unique") return `${value.prefix}{{random ${value.length}}}${value.suffix}`;
  return value.fresh ? FRESH[value.fresh] : literal(value.value);
}

/** Lua that sets an output to the last segment of the `Location` header, decoded. */
function fromLocation(output: string): string[] {
  return [
    'local segment = assert(header("Location"), "the response has no Location header"):gsub("[?#].*", ""):match("([^/]+)/?$")',
    `outputs["${output}"] = segment:gsub("%%(%x%x)", function(hex) return string.char(tonumber(hex, 16)) end)`,
  ];
}

export class Wiring {
  constructor(private readonly drafts: ReadonlyMap<Operation, DraftedOperation>) {}

  draftOf(operation: Operation): DraftedOperation {
    const drafted = this.drafts.get(operation);
    if (!drafted) throw new Error(`${operation.route} has no node`);
    return drafted;
  }

  /** Gives a create its outputs, values and cleanup. Returns what is left undone. */
  prepare({ resource, create, remove }: Lifecycle): string[] {
    const { node } = this.draftOf(create.operation);
    node.satisfies = [resource.name];
    for (const key of resource.keys) this.#addKeyOutput(key);
    for (const { input, field: { value } } of this.inputsOf(create)) {
      if (value.kind === "key") this.#feed(node, input, value.key);
      else input.default = this.written(value, create) ?? input.default;
    }
    const unfed = remove && this.#pairCleanup(create, remove);
    return unfed ? [`${resource.name}: it has no cleanup, since nothing supplies the "${unfed}" of its delete`] : [];
  }

  /** Makes each path parameter default to the output of the create that it depends on. */
  feedPaths(): void {
    for (const [operation, { node, request, keys }] of this.drafts) {
      for (const [name, key] of keys) {
        const input = request.inputAt("path", name);
        if (input && key.resource.create !== operation) this.#feed(node, input, key);
      }
    }
  }

  /** The fields of a call, each with the input that carries it. */
  inputsOf({ operation, fields }: OperationCall): { input: InputDraft; field: Field }[] {
    return fields.flatMap((field) => {
      const input = this.draftOf(operation).request.inputAt(field.in, field.name);
      return input ? [{ input, field }] : [];
    });
  }

  /** A value as a plan or a graph writes it. `create` is the call of the step with the id `create`. */
  written(value: Field["value"], create: OperationCall): Json | undefined {
    switch (value.kind) {
      case "literal":
      case "unique":
        return writtenValue(value);
      case "key":
        return { from: `create.${value.key.name}` };
      case "sent":
        return { from: `create.${this.sentOutput(create, value.name)}` };
      case "returned":
        return { from: `create.${this.returnedOutput(create, value.path, "required")}` };
    }
  }

  /** The output that repeats a body property as it was sent. It is added if the node lacks it. */
  sentOutput({ operation }: OperationCall, property: string): string | undefined {
    const { node, request } = this.draftOf(operation);
    const input = request.inputAt("body", property);
    if (!input) return undefined;
    const existing = node.outputs.find(({ fromInput, name }) => fromInput === input.name && /^sent\w+$/.test(name));
    return existing?.name ??
      addOutput(node, { name: camelCase("sent", input.name), type: input.type, fromInput: input.name });
  }

  /** The output that holds what a response has at `keys`. It is added if the node lacks it. */
  returnedOutput({ operation }: OperationCall, keys: string[], presence: "required" | "optional"): string {
    const { node } = this.draftOf(operation);
    const path = gjsonPath(keys);
    const fits = (rule: Json) => rule === path || (presence === "optional" && isObject(rule) && rule.path === path);
    const existing = [...node.extract].find(([, rule]) => fits(rule))?.[0];
    if (existing) return existing;
    const output = { name: camelCase("returned", ...keys), type: "any" };
    if (presence === "required") return addOutput(node, output, path);
    return addOutput(node, { ...output, optional: true }, { path, optional: true });
  }

  #addKeyOutput({ name, origin, resource }: Key): void {
    const { node, request } = this.draftOf(resource.create);
    const user = this.drafts.values().flatMap((other) => other.node.inputs).find((input) => input.name === name);
    const output = { name, type: user?.type ?? "string" };
    // The key takes the place of a plain output that has its name.
    const namesake = node.outputs.find((one) =>
      one.name.toLowerCase() === name.toLowerCase() && node.extract.has(one.name)
    );
    if (namesake) {
      node.extract.delete(namesake.name);
      node.outputs = node.outputs.filter((one) => one !== namesake);
    }
    if (origin.from === "body") addOutput(node, output, gjsonPath(origin.path));
    else if (origin.from === "header") addOutput(node, output, { header: origin.name });
    else if (origin.from === "location") node.transform = fromLocation(addOutput(node, output));
    else addOutput(node, { ...output, fromInput: request.inputAt(origin.in, origin.name)?.name });
  }

  /** A cleanup takes its inputs by name from the outputs of its create. Gives the name of one that has no source. */
  #pairCleanup(create: OperationCall, remove: OperationCall): string | undefined {
    const { node, request } = this.draftOf(create.operation);
    for (const { input: { name, type }, field } of this.inputsOf(remove)) {
      if (node.outputs.some((output) => output.name === name)) continue;
      const source = request.inputAt(field.in, field.name) ?? node.inputs.find((input) => input.name === name);
      if (field.value.kind === "returned") addOutput(node, { name, type }, gjsonPath(field.value.path));
      else if (source) addOutput(node, { name, type, fromInput: source.name });
      else return name;
    }
    node.cleanup = this.draftOf(remove.operation).node.name;
    return undefined;
  }

  #feed(node: NodeDraft, input: InputDraft, { name, resource }: Key): void {
    input.default = { from: `${this.draftOf(resource.create).node.name}.${name}` };
    node.requires = [...new Set([...node.requires ?? [], resource.name])];
  }
}
