/** The OpenAPI files and descriptors that a project names. Each is read once, as is the code that reads it. */
import type { Operation, Spec } from "../../../contract/openapi/mod.ts";
import type { RpcMethod, RpcMethods } from "../../../contract/protobuf/mod.ts";
import { problem, type Span } from "../../../core/diagnostic.ts";
import { readSource } from "../../../core/files.ts";
import { dirname, displayPath, resolve } from "../../../core/path.ts";
import { spanOf } from "../../../core/shape/mod.ts";
import { suggestion } from "../../../core/suggest.ts";
import type { GraphNode } from "../project/graph.ts";
import type { Project } from "../project/project.ts";

/** A file, and where the project names it. */
export interface NamedFile {
  path: string;
  span?: Span;
}

function once<T>(cache: Map<string, T>, key: string, make: () => T): T {
  const value = cache.get(key) ?? make();
  cache.set(key, value);
  return value;
}

export class Descriptions {
  #specs = new Map<string, Promise<Spec>>();
  #methods = new Map<string, Promise<RpcMethods>>();

  /** `oas` replaces the graph's own. */
  constructor(readonly project: Project, private readonly oas?: string) {}

  /** The node's own OpenAPI file, else the graph's. */
  specFile(node?: GraphNode): NamedFile | undefined {
    const { graph } = this.project;
    return this.#named(node?.oas, "spec") ?? (this.oas ? { path: resolve(this.oas) } : this.#named(graph, "oas"));
  }

  /** The node's own descriptors, else the graph's and the manifest's. */
  protoFiles(node?: GraphNode): NamedFile[] {
    const { graph, manifest } = this.project;
    const own = this.#named(node?.proto, "descriptor");
    const shared = this.#named(graph, "proto");
    const listed = (manifest?.proto ?? []).map((path) => ({ path, span: spanOf(manifest, "proto") }));
    return own ? [own] : [...shared ? [shared] : [], ...listed];
  }

  /** Every file that the project names, each once. */
  get files(): { specs: NamedFile[]; protos: NamedFile[] } {
    const nodes = [undefined, ...Object.values(this.project.graph.nodes)];
    const distinct = (all: NamedFile[]) => [...Map.groupBy(all, ({ path }) => path).values()].map(([first]) => first);
    return {
      specs: distinct(nodes.flatMap((node) => this.specFile(node) ?? [])),
      protos: distinct(nodes.flatMap((node) => this.protoFiles(node))),
    };
  }

  spec({ path, span }: NamedFile): Promise<Spec> {
    return once(
      this.#specs,
      path,
      async () => (await import("../../../contract/openapi/spec.ts")).parseSpec(readSource(path, span)),
    );
  }

  methods({ path, span }: NamedFile): Promise<RpcMethods> {
    return once(
      this.#methods,
      path,
      async () => (await import("../../../contract/protobuf/mod.ts")).loadMethods(path, span),
    );
  }

  /** Every operation and gRPC method that the project's files describe. Throws a `Problem` if it names no such file. */
  async everyCall(advice?: string): Promise<{ operations: Operation[]; rpcs: string[] }> {
    const { specs, protos } = this.files;
    if (specs.length + protos.length === 0) {
      throw problem("no-spec", "the project names no OpenAPI file and no descriptors", { advice });
    }
    const methods = await Promise.all(protos.map((file) => this.methods(file)));
    const loaded = await Promise.all(specs.map((file) => this.spec(file)));
    return { operations: loaded.flatMap((spec) => spec.operations), rpcs: methods.flatMap((all) => [...all.keys()]) };
  }

  /** `undefined` for a node that is linked to no operation. An operation with no id is named by its route. */
  async operation(node: GraphNode): Promise<Operation | undefined> {
    const id = node.oas?.operationId;
    const file = this.specFile(node);
    if (!id) return undefined;
    if (!file) {
      const details = { span: spanOf(node, "oas"), advice: "add oas: FILE at the top of the graph" };
      throw problem("no-spec", `${node.name} names an operation, but the graph names no OpenAPI file`, details);
    }
    const spec = await this.spec(file);
    const [method, path = ""] = id.split(/ (.*)/s);
    const operation = spec.operation(id) ?? spec.operationAt(method, path);
    if (operation) return operation;
    const hint = suggestion(id, spec.operations.map((one) => one.id ?? one.route));
    throw problem("unknown-operation", `operationId "${id}" not found in ${displayPath(file.path)}${hint}`, {
      span: spanOf(node.oas, "operationId"),
    });
  }

  /** `undefined` for a node that is not gRPC. */
  async method(node: GraphNode, template = this.project.templates.get(node.adapter)): Promise<RpcMethod | undefined> {
    const request = template?.request;
    const name = request?.rpc?.replace(/^\//, "") ?? (node.proto && `${node.proto.service}/${node.proto.method}`);
    if (!name) return undefined;
    const files = this.protoFiles(node);
    const span = request?.rpc ? spanOf(request, "rpc") : spanOf(node, "proto");
    const known: string[] = [];
    for (const file of files) {
      const methods = await this.methods(file);
      if (methods.has(name)) return methods.get(name);
      known.push(...methods.keys());
    }
    if (files.length === 0) {
      const advice = "add proto: FILE to the graph or the manifest, naming .proto source or a descriptor set";
      throw problem("no-descriptors", `${node.name} calls ${name}, but the project names no descriptors`, {
        span,
        advice,
      });
    }
    const where = files.map(({ path }) => displayPath(path)).join(" or ");
    throw problem(
      "unknown-method",
      `method "${name}" not found in ${where}${suggestion(name, known, known.length > 12 ? undefined : "methods")}`,
      { span },
    );
  }

  #named<K extends string>(holder: Partial<Record<K, string>> | undefined, key: K): NamedFile | undefined {
    const written = holder?.[key];
    return written
      ? { path: resolve(dirname(this.project.graph.path), written), span: spanOf(holder, key) }
      : undefined;
  }
}
