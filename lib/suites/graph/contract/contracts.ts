/** What a run needs of the API's descriptions: checks against OpenAPI, and a way to call gRPC methods. */
import type { Diagnostic } from "../../../core/diagnostic.ts";
import type { ContractVerdict } from "../../../run/record.ts";
import type { Request, Response, Send } from "../../../transport/message.ts";
import type { OasMode } from "../format/environment.ts";
import type { Template } from "../format/template.ts";
import type { GraphNode } from "../project/graph.ts";
import type { Project } from "../project/project.ts";

/** One per command, shared by all its runs. */
export class Contracts {
  /** Unset when the graph names no OpenAPI file. */
  readonly mode?: OasMode;

  constructor(readonly project: Project, mode: OasMode) {
    const { oas, nodes } = project.graph;
    if (oas || Object.values(nodes).some((node) => node.oas?.spec)) this.mode = mode;
  }

  /** Loads what these nodes need before their plan sends anything. Throws a `Problem` that must stop the run. */
  prepare(_nodes: readonly GraphNode[], _warnings: Diagnostic[]): Promise<void> {
    return Promise.resolve();
  }

  /** `undefined` when the node has no operation, or the mode is `off`. */
  check(_node: GraphNode, _request: Request, _response: Response): Promise<ContractVerdict | undefined> {
    return Promise.resolve(undefined);
  }

  /** Carries the requests of a prepared gRPC node. */
  carrier(_node: GraphNode, _template: Template): Send | undefined {
    return undefined;
  }
}
