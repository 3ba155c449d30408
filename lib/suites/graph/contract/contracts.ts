/** What a run needs of the API's descriptions: checks against OpenAPI, and a way to call gRPC methods. */
import type { Departure } from "../../../contract/openapi/departures.ts";
import type { Operation } from "../../../contract/openapi/mod.ts";
import type { RpcMethod } from "../../../contract/protobuf/mod.ts";
import { type Diagnostic, distinct, Problem, problem, throwErrors } from "../../../core/diagnostic.ts";
import { parseDuration } from "../../../core/duration.ts";
import type { OasMode } from "../../../environment/format.ts";
import type { ContractVerdict } from "../../../run/record.ts";
import { payloadOf, type Request, type Response, type Send } from "../../../transport/message.ts";
import type { BoundNode } from "../project/bound.ts";
import type { GraphNode } from "../project/graph.ts";
import type { Project } from "../project/project.ts";
import { Descriptions } from "./descriptions.ts";

/** An inline request is matched to an operation by its method and path, wherever the project has a description. */
function hasNothingToCheck(nodes: readonly BoundNode[], hasSpec: boolean): boolean {
  const httpNodes = nodes.filter(({ template }) => template.protocol !== "grpc");
  return httpNodes.length > 0 && !httpNodes.some((node) => node.isInline ? hasSpec : node.oas?.operationId);
}

/** One per command, shared by all its runs. */
export class Contracts {
  /** Unset when the graph has nothing to do with OpenAPI. */
  readonly mode?: OasMode;
  readonly descriptions: Descriptions;
  /** By node: its operation, or the reason that it cannot be checked. */
  #operations = new Map<string, Promise<Operation | Problem | undefined>>();
  #allOperations?: Promise<Operation[] | Problem>;
  #methods = new Map<string, RpcMethod | undefined>();

  /** @param chosenMode From the command line or the environment. With none, a linked node is validated strictly. */
  constructor(readonly project: Project, private readonly chosenMode: OasMode | undefined) {
    const { oas, nodes } = project.graph;
    if (oas || Object.values(nodes).some((node) => node.oas)) this.mode = chosenMode ?? "strict";
    this.descriptions = new Descriptions(project);
  }

  /** Loads what these nodes need before their plan sends anything. Throws a `Problem` that must stop the run. */
  async prepare(nodes: readonly BoundNode[], warnings: Diagnostic[]): Promise<void> {
    for (const node of nodes) this.#methods.set(node.name, await this.descriptions.method(node, node.template));
    if (this.chosenMode === "strict" && hasNothingToCheck(nodes, this.mode !== undefined)) {
      const message = "strict OAS validation has nothing to check: no node of this plan is linked to an operation";
      const advice = "give the nodes oas: {operationId: …}, or set no mode, which is strict wherever a node is linked";
      throw problem("nothing-to-validate", message, { advice });
    }
    if (this.mode === undefined || this.mode === "off") return;
    const outcomes: unknown[] = await Promise.all(nodes.map((node) => this.#operation(node)));
    if (nodes.some(({ isInline }) => isInline)) outcomes.push(await this.#everyOperation());
    const faults = distinct(outcomes.flatMap((outcome) => outcome instanceof Problem ? outcome.diagnostics : []));
    for (const fault of this.mode === "auto" ? faults : []) {
      warnings.push({ ...fault, severity: "warning", message: `OAS validation skipped: ${fault.message}` });
    }
    if (this.mode !== "strict") return;
    throwErrors(faults.map((fault) => ({ ...fault, message: `strict OAS validation: ${fault.message}` })));
  }

  /** The node's operation, whatever the mode, if it has one that can be used. */
  async operation(node: GraphNode): Promise<Operation | undefined> {
    const outcome = await this.#operation(node);
    return outcome instanceof Problem ? undefined : outcome;
  }

  /** The operation that an inline request calls, if the project describes it. */
  async matchingOperation(request: Request): Promise<Operation | undefined> {
    const operations = await this.#everyOperation();
    if (operations instanceof Problem || operations.length === 0) return undefined;
    const { operationFor } = await import("../../../contract/openapi/matching.ts");
    return operationFor(request, operations);
  }

  /** The method of a prepared gRPC node. */
  method(node: GraphNode): RpcMethod | undefined {
    return this.#methods.get(node.name);
  }

  /** Whether every exchange of a linked node is checked. A `schema` assertion checks its own in any mode. */
  get isOn(): boolean {
    return this.mode !== undefined && this.mode !== "off";
  }

  /** `undefined` when the node is linked to no operation. */
  async check(
    node: BoundNode,
    request: Request,
    response: Response,
    hasCookieJar: boolean,
  ): Promise<ContractVerdict | undefined> {
    const matched = node.isInline ? await this.matchingOperation(request) : undefined;
    const operationId = matched ? matched.id ?? matched.route : node.oas?.operationId;
    const operation = matched ?? await this.#operation(node);
    if (!operationId || !operation) return undefined;
    if (operation instanceof Problem) return { operationId, skipped: true, skipReason: operation.message };
    const { checkRequest, checkResponse } = await import("../../../contract/openapi/exchange.ts");
    const sent = { side: "request", payload: payloadOf(request) } as const;
    const received = { side: "response", payload: payloadOf(response), status: response.status } as const;
    const ofRequest = await checkRequest(operation, { ...request, hasCookieJar }, sent.payload);
    const ofResponse = await checkResponse(operation, response, received.payload);
    const pins = this.#pinsFor(node, operationId);
    if (pins.length === 0) return { operationId, request: ofRequest, response: ofResponse };
    const { withPins } = await import("../../../contract/openapi/departures.ts");
    return {
      operationId,
      request: ofRequest && withPins(ofRequest, pins, sent),
      response: ofResponse && withPins(ofResponse, pins, received),
    };
  }

  /** An inline request shares the departures of the nodes on its operation. */
  #pinsFor(node: BoundNode, operationId: string): Departure[] {
    const nodes = node.isInline ? Object.values(this.project.graph.nodes) : [node];
    return nodes.flatMap(({ oas }) => oas?.operationId === operationId ? oas.departures ?? [] : []);
  }

  /** Carries the requests of a prepared gRPC node. */
  carrier(node: BoundNode): Send | undefined {
    const { stream } = node.template.request;
    const method = this.method(node);
    const bounds = {
      max: stream?.max,
      timeoutMs: stream?.timeout === undefined ? undefined : parseDuration(stream.timeout),
    };
    if (!method) return undefined;
    return async (request, context) => {
      const { sendGrpc } = await import("../../../transport/grpc/mod.ts");
      return await sendGrpc(method, bounds, request, context);
    };
  }

  #everyOperation(): Promise<Operation[] | Problem> {
    const { descriptions } = this;
    this.#allOperations ??= Promise.all(descriptions.files.specs.map((file) => descriptions.spec(file)))
      .then((specs) => specs.flatMap(({ operations }) => operations), (thrown) => this.#explain(thrown));
    return this.#allOperations;
  }

  #operation(node: GraphNode): Promise<Operation | Problem | undefined> {
    const outcome = this.#operations.get(node.name) ?? this.#load(node).catch((thrown) => this.#explain(thrown));
    this.#operations.set(node.name, outcome);
    return outcome;
  }

  async #load(node: GraphNode): Promise<Operation | undefined> {
    const operation = await this.descriptions.operation(node);
    if (!operation) return undefined;
    const { brokenRefs } = await import("../../../contract/openapi/refs.ts");
    throwErrors(brokenRefs(operation.parts));
    return operation;
  }

  #explain(thrown: unknown): Problem {
    if (!(thrown instanceof Problem)) throw thrown;
    if (thrown.code === "unknown-operation" || thrown.code === "no-spec") return thrown;
    return new Problem(
      thrown.diagnostics.map((fault) => ({ ...fault, message: `reading OAS spec: ${fault.message}` })),
    );
  }
}
