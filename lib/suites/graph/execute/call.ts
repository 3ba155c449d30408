/** One try of a step: build the request, send it, and read the response. It judges nothing. */
import { Problem, problem } from "../../../core/diagnostic.ts";
import type { JsonObject } from "../../../core/json.ts";
import type { Step } from "../../../run/step.ts";
import type { Response } from "../../../transport/message.ts";
import type { GraphNode } from "../project/graph.ts";
import type { Settle } from "./cleanup/keeper.ts";
import { type BodyError, detectError } from "./detection.ts";
import type { Flow } from "./flow.ts";
import type { Accepted } from "./cleanup/ledger.ts";
import { readOutputs } from "./outputs.ts";
import { buildRequest, type BuiltRequest, type RequestValues } from "./request.ts";

export interface Call extends RequestValues {
  node: GraphNode;
  /** Builds the request in place of the template alone. Fuzzing uses it. */
  build?(): BuiltRequest;
  /** For a cleanup, the step that heads its chain. */
  debt?: Accepted;
}

export interface Answer {
  response?: Response;
  /** The response's status, or the one that its body's error stands for. */
  status?: number;
  bodyError?: BodyError;
  /** Set when the API accepted the request. After a `problem` they may be incomplete. */
  outputs?: JsonObject;
  /** The request could not be built or sent, or its outputs could not be read. */
  problem?: Problem;
}

/** Throws only when the run is interrupted. */
export async function call(flow: Flow, step: Step, what: Call): Promise<Answer> {
  const { project, contracts, cookies } = flow;
  const { node, inputs } = what;
  const template = project.templates.get(node.adapter)!;
  let response: Response;
  let settle: Settle | undefined;
  try {
    const built = what.build?.() ?? buildRequest(flow, node, what);
    const { request } = built;
    const carrier = request.protocol && contracts.carrier(node, template);
    settle = flow.journal?.intend(step.record, what, request);
    response = await step.send(request, { ...built.options, carrier, cookies, creates: node.cleanup !== undefined });
  } catch (cause) {
    if (!(cause instanceof Problem) || step.signal.aborted) throw cause;
    const { message, code, diagnostics: [{ span }] } = cause;
    settle?.({ error: code });
    const isUnbuilt = step.record.request === undefined || code === "unsendable";
    return { problem: isUnbuilt ? problem(code, `building request: ${message}`, { span, cause }) : cause };
  }
  const bodyError = response.status < 400 ? detectError(project.graph, node, response) : undefined;
  const status = bodyError?.status ?? response.status;
  if (response.status >= 400 || bodyError) {
    settle?.({ status });
    return { response, status, bodyError };
  }
  const extraction = await readOutputs(template, node, inputs, response, step);
  flow.accepted({ id: step.record.stepId, node, inputs, outputs: extraction.outputs }, step.record.phase);
  settle?.({ status, outputs: extraction.outputs });
  return { response, status, ...extraction };
}
