/** Turns inferred lifecycles into graph defaults, cleanup pairings and plans. */
import type { Operation } from "../../contract/openapi/mod.ts";
import {
  type Call,
  camelCase,
  type Echo,
  type Field,
  type Key,
  type Lifecycle,
  wordsOf,
} from "../../contract/resources/mod.ts";
import type { Json } from "../../core/json.ts";
import { addOutput, gjsonPath, type InputDraft, literal, type NodeDraft } from "../draft/model.ts";
import type { RequestDraft } from "./request.ts";

export interface Drafted {
  node: NodeDraft;
  request: RequestDraft;
  /** The keys that its path parameters take. */
  keys: ReadonlyMap<string, Key>;
}

const FRESH = { uuid: "{{uuid}}", integer: "{{unixtime}}" };
const SUCCESS = { type: "status", expect: "2xx" };

export class Wiring {
  constructor(private readonly drafts: ReadonlyMap<Operation, Drafted>) {}

  /** Gives a create its outputs, values and cleanup. Returns what is left undone. */
  prepare({ resource, create, remove }: Lifecycle): string[] {
    const { node, request } = this.#of(create.operation);
    node.satisfies = [resource.name];
    for (const { name, origin } of resource.keys) {
      const users = [...this.drafts.values()].flatMap((other) =>
        other.node.inputs.filter((input) => input.name === name)
      );
      const output = { name, type: users[0]?.type ?? "string" };
      node.outputs = node.outputs.filter((other) =>
        other.name.toLowerCase() !== name.toLowerCase() || !node.extract.delete(other.name)
      );
      if (origin.from === "request") {
        addOutput(node, { ...output, fromInput: request.inputAt(origin.in, origin.name)?.name });
      } else addOutput(node, output, origin.from === "body" ? gjsonPath(origin.path) : { header: origin.name });
    }
    for (const [input, { value }] of this.#inputs(create)) {
      if (value.kind === "key") this.#feed(node, input, value.key);
      else input.default = this.#value(value, create) ?? input.default;
    }
    if (!remove) return [];
    node.cleanup = this.#of(remove.operation).node.name;
    // A cleanup takes its inputs by name from the outputs of its create, and from nowhere else.
    return this.#inputs(remove).flatMap(([input, field]) => {
      if (node.outputs.some(({ name }) => name === input.name)) return [];
      const source = request.inputAt(field.in, field.name) ?? node.inputs.find(({ name }) => name === input.name);
      if (field.value.kind === "returned") {
        addOutput(node, { name: input.name, type: input.type }, gjsonPath(field.value.path));
      } else if (source) addOutput(node, { name: input.name, type: input.type, fromInput: source.name });
      else {
        node.cleanup = undefined;
        return [`${resource.name}: it has no cleanup, since nothing supplies the "${input.name}" of its delete`];
      }
      return [];
    });
  }

  /** Makes each path parameter default to the output of the create that it depends on. */
  feedPaths(): void {
    for (const [operation, { node, request, keys }] of this.drafts) {
      for (const [name, key] of keys) {
        if (key.resource.create !== operation) this.#feed(node, request.inputAt("path", name)!, key);
      }
    }
  }

  plan({ resource, parents, create, read, update, remove }: Lifecycle): unknown {
    const steps: Record<string, unknown>[] = [];
    const add = (id: string, call: Call, rest: object = { assertions: [SUCCESS] }) => {
      const isCreate = call === create || parents.some((parent) => parent.create === call);
      const values = (isCreate ? [] : this.#inputs(call)).flatMap(([input, { value }]) =>
        value.kind === "key" && call.operation !== value.key.resource.create
          ? []
          : [[input.name, this.#value(value, create)]]
      ).filter(([, value]) => value !== undefined);
      const node = this.#of(call.operation).node.name;
      const dependsOn = steps.slice(-1).map((step) => step.id);
      steps.push({
        id,
        node,
        ...dependsOn.length && { dependsOn },
        ...values.length && { values: Object.fromEntries(values) },
        ...rest,
      });
    };
    const readBack = (id: string, writer: string, written: Call, echoes: Echo[]) =>
      add(id, read!, {
        assertions: [SUCCESS, ...echoes.flatMap((echo) => this.#comparison(echo, writer, written, read!))],
      });
    for (const parent of parents) add(camelCase("create", parent.resource.name).replace(/\W/g, "_"), parent.create);
    add("create", create);
    if (read) readBack("read", "create", create, read.echoes);
    if (read && update) {
      add("update", update);
      readBack("readUpdated", "update", update, [update.echo]);
    }
    if (remove) add("delete", remove);
    if (read && remove) add("confirmGone", read, { expectFailure: { status: [404, 410] } });
    const description = `The life of one ${wordsOf(resource.name).join(" ")}: ${
      steps.slice(parents.length).map(({ id }) => wordsOf(`${id}`).join(" ")).join(", ")
    }`;
    return { intent: { description }, execution: { steps } };
  }

  #of(operation: Operation): Drafted {
    return this.drafts.get(operation)!;
  }

  #inputs({ operation, fields }: Call): [InputDraft, Field][] {
    return fields.flatMap((field) => {
      const input = this.#of(operation).request.inputAt(field.in, field.name);
      return input ? [[input, field]] : [];
    });
  }

  #feed(node: NodeDraft, input: InputDraft, { name, resource }: Key): void {
    input.default = { from: `${this.#of(resource.create).node.name}.${name}` };
    node.requires = [...new Set([...node.requires ?? [], resource.name])];
  }

  /** The output that repeats a body property as it was sent. */
  #sent({ operation }: Call, property: string): string | undefined {
    const { node, request } = this.#of(operation);
    const input = request.inputAt("body", property);
    return input &&
      (node.outputs.find(({ fromInput, name }) => fromInput === input.name && /^sent\w+$/.test(name))?.name ??
        addOutput(node, { name: camelCase("sent", input.name), type: input.type, fromInput: input.name }));
  }

  /** The output that holds what a response has at `path`. `needed` makes sure that it is not optional. */
  #returned({ operation }: Call, path: string[], needed: boolean): string {
    const { node } = this.#of(operation);
    const spelled = gjsonPath(path);
    const [known] =
      [...node.extract].find(([, rule]) =>
        rule === spelled || (!needed && (rule as { path?: string }).path === spelled)
      ) ?? [];
    return known ?? addOutput(node, { name: camelCase("returned", ...path), type: "any" }, spelled);
  }

  #value(value: Field["value"], create: Call): Json | undefined {
    switch (value.kind) {
      case "literal":
        return value.fresh ? FRESH[value.fresh] : literal(value.value);
      case "unique":
        return `${value.prefix}{{random ${value.length}}}${value.suffix}`;
      case "key":
        return { from: `create.${value.key.name}` };
      case "sent":
        return { from: `create.${this.#sent(create, value.name)}` };
      case "returned":
        return { from: `create.${this.#returned(create, value.path, true)}` };
    }
  }

  #comparison({ name, path }: Echo, writer: string, written: Call, read: Call): object[] {
    const sent = this.#sent(written, name);
    return sent
      ? [{ type: "fieldEquals", path: this.#returned(read, path, false), value: `{{${writer}.${sent}}}` }]
      : [];
  }
}
