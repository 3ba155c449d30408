/** Builds a step's HTTP request. */
import type { Json, JsonObject } from "../../../core/json.ts";
import type { Secrets } from "../../../core/secrets.ts";
import { RequestBuilder } from "../../../request/mod.ts";
import { requestFrom } from "../../../transport/built.ts";
import type { HeaderMap, Request } from "../../../transport/message.ts";
import type { Step } from "../document/model.ts";
import { expectsRefusal } from "../document/statuses.ts";
import type { Endpoint } from "../link/link.ts";
import { buildBody } from "./body.ts";
import type { Gaps } from "./gaps.ts";
import { ParameterWriter } from "./parameters.ts";

export interface StepRequest {
  request: Request;
  /** What `$request.path` and `$request.body` read. */
  pathValues: JsonObject;
  bodyValue?: Json;
}

export interface RequestContext {
  gaps: Gaps;
  /** For every request, under the step's own. */
  headers?: HeaderMap;
  /** Learns the credentials that the request carries. */
  secrets: Secrets;
}

export function buildRequest(step: Step, endpoint: Endpoint, { gaps, headers, secrets }: RequestContext): StepRequest {
  const { operation, baseUrl } = endpoint;
  const builder = new RequestBuilder(operation.method);
  builder.setHeaders(headers);
  const typeOfRun = builder.headerValue("Content-Type");
  const parameters = new ParameterWriter(builder, endpoint, gaps, secrets);
  parameters.writeAll();
  const path = parameters.path();

  const headerType = builder.headerValue("Content-Type");
  const body = step.body && buildBody(step.body, operation, headerType, gaps);
  if (body) {
    // The step's own header wins over its contentType, which wins over the run's header.
    if (headerType === typeOfRun) builder.setHeader("Content-Type", body.contentType);
    builder.setBody(body.payload);
  }

  if (!expectsRefusal(step)) {
    const unnamed = parameters.unnamedRequired().map((each) => `the ${each.in} parameter "${each.name}"`);
    if (!body && !step.body?.payload && operation.body?.required) unnamed.push("a requestBody");
    const message = `${operation.route} requires ${unnamed.join(" and ")}, which the step does not give`;
    if (unnamed.length > 0) gaps.refuse(message);
  }
  return {
    request: requestFrom(builder.finish(baseUrl, path)),
    pathValues: parameters.pathValues,
    bodyValue: body?.value,
  };
}
