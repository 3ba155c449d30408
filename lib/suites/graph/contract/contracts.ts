/** What a run needs of the API's descriptions: checks against OpenAPI, and a way to call gRPC methods. */
import type { Operation } from "../../../contract/openapi/mod.ts";
import type { RpcMethod } from "../../../contract/protobuf/mod.ts";
import { type Diagnostic, Problem, throwErrors } from "../../../core/diagnostic.ts";
import { parseDuration } from "../../../core/duration.ts";
import type { ContractVerdict } from "../../../run/record.ts";
import { payloadOf, type Request, type Response, type Send } from "../../../transport/message.ts";
import type { OasMode } from "../../../environment/format.ts";
import type { Template } from "../format/template.ts";
import type { GraphNode } from "../project/graph.ts";
import type { Project } from "../project/project.ts";
import { Descriptions } from "./descriptions.ts";

/** One per command, shared by all its runs. */
export class Contracts {
  /** Unset when the graph names no OpenAPI file. */
  readonly mode?: OasMode;
  readonly descriptions: Descriptions;
  /** By node: its operation, or the reason that it cannot be checked. */
  #operations = new Map<string, Promise<Operation | Problem | undefined>>();
  #methods = new Map<string, RpcMethod | undefined>();

  constructor(readonly project: Project, mode: OasMode) {
    const { oas, nodes } = project.graph;
    if (oas || Object.values(nodes).some((node) => node.oas?.spec)) this.mode = mode;
    this.descriptions = new Descriptions(project);
  }

  /** Loads what these nodes need before their plan sends anything. Throws a `Problem` that must stop the run. */
  async prepare(nodes: readonly GraphNode[], warnings: Diagnostic[]): Promise<void> {
    for (const node of nodes) this.#methods.set(node.name, await this.descriptions.method(node));
    if (this.mode === undefined || this.mode === "off") return;
    const outcomes = new Set(await Promise.all(nodes.map((node) => this.#operation(node))));
    const faults = [...outcomes].flatMap((outcome) => outcome instanceof Problem ? outcome.diagnostics : []);
    const shared = this.mode === "strict" && this.descriptions.specFile();
    if (shared && faults.length === 0) {
      await this.descriptions.spec(shared).catch((thrown) => faults.push(...this.#explain(thrown).diagnostics));
    }
    const lead = this.mode === "strict" ? "strict OAS validation" : "OAS validation skipped";
    const told = faults.map((fault) => ({ ...fault, message: `${lead}: ${fault.message}` }));
    if (this.mode === "strict") throwErrors(told);
    warnings.push(...told.map((fault) => ({ ...fault, severity: "warning" as const })));
  }

  /** The node's operation, whatever the mode, if it has one that can be used. */
  async operation(node: GraphNode): Promise<Operation | undefined> {
    const outcome = await this.#operation(node);
    return outcome instanceof Problem ? undefined : outcome;
  }

  /** The method of a prepared gRPC node. */
  method(node: GraphNode): RpcMethod | undefined {
    return this.#methods.get(node.name);
  }

  /** `undefined` when the node has no operation, or the mode is `off`. */
  async check(node: GraphNode, request: Request, response: Response): Promise<ContractVerdict | undefined> {
    const operation = this.mode === undefined || this.mode === "off" ? undefined : await this.#operation(node);
    if (!operation) return undefined;
    const operationId = node.oas!.operationId!;
    if (operation instanceof Problem) return { operationId, skipped: true, skipReason: operation.message };
    const { checkRequest, checkResponse } = await import("../../../contract/openapi/check.ts");
    return {
      operationId,
      request: await checkRequest(operation, payloadOf(request)),
      response: await checkResponse(operation, response.status, payloadOf(response)),
    };
  }

  /** Carries the requests of a prepared gRPC node. */
  carrier(node: GraphNode, { request: { stream } }: Template): Send | undefined {
    const method = this.method(node);
    const bounds = {
      max: stream?.max,
      timeoutMs: stream?.timeout === undefined ? undefined : parseDuration(stream.timeout),
    };
    return method &&
      (async (request, context) =>
        (await import("../../../transport/grpc/mod.ts")).sendGrpc(method, bounds, request, context));
  }

  #operation(node: GraphNode): Promise<Operation | Problem | undefined> {
    if (!this.#operations.has(node.name)) {
      this.#operations.set(
        node.name,
        this.#load(node).catch((thrown) => this.#explain(thrown)),
      );
    }
    return this.#operations.get(node.name)!;
  }

  async #load(node: GraphNode): Promise<Operation | undefined> {
    const operation = await this.descriptions.operation(node);
    if (operation) throwErrors((await import("../../../contract/openapi/refs.ts")).brokenRefs(operation.parts));
    return operation;
  }

  #explain(thrown: unknown): Problem {
    if (!(thrown instanceof Problem)) throw thrown;
    if (thrown.code === "unknown-operation") return thrown;
    return new Problem(
      thrown.diagnostics.map((fault) => ({ ...fault, message: `reading OAS spec: ${fault.message}` })),
    );
  }
}
