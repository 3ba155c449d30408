/** A gRPC call in the form that HTTP has, so that a step cannot tell the two apart. */
import type { RpcMethod } from "../../contract/protobuf/mod.ts";
import { Problem } from "../../core/diagnostic.ts";
import { Body } from "../body.ts";
import { type TransportFailure, transportProblem } from "../failure.ts";
import { DEFAULT_TIMEOUT_MS, type Request, type Response, type SendContext } from "../message.ts";
import { httpCodeOf } from "../status.ts";
import { callGrpc, type GrpcCall, type GrpcReply } from "./call.ts";

/** An environment's headers serve HTTP too. These describe an HTTP exchange, and would break a gRPC one. */
const HTTP_ONLY =
  /^(content-(type|length|encoding)|accept-encoding|connection|keep-alive|host|te|transfer-encoding|upgrade)$/i;

const FAILURES: Record<string, TransportFailure | undefined> = {
  "bad-reply": "bad-response",
  "tls": "tls",
  "over-limit": "response-too-large",
};

/** A problem of the network is already a transport's. Any other says that the call could not be made. */
export function asTransportProblem(thrown: unknown): unknown {
  if (!(thrown instanceof Problem)) return thrown;
  const code = FAILURES[thrown.code] ?? (thrown.kind === "runtime" ? undefined : "unsendable");
  return code ? transportProblem(code, thrown.message, thrown) : thrown;
}

export function callOf(method: RpcMethod, request: Request, context: SendContext): GrpcCall {
  const { tls, signal, timeoutMs = DEFAULT_TIMEOUT_MS } = context;
  const target = request.url.endsWith(`/${method.name}`) ? request.url.slice(0, -method.name.length - 1) : request.url;
  const metadata = Object.entries(request.headers).filter(([name]) => !HTTP_ONLY.test(name));
  return { target, method, metadata, message: request.body?.text ?? "", tls, timeoutMs, signal };
}

export function responseOf({ code, message, details, headers, trailers, body }: GrpcReply): Response {
  return {
    status: httpCodeOf(code),
    headers,
    trailers,
    body: new Body(body),
    grpcCode: code,
    grpcMessage: message || undefined,
    grpcDetails: details.length > 0 ? details : undefined,
  };
}

/** A status that the server did not send is thrown, so that no expectation of failure can pass on a dead server. */
export async function sendGrpc(
  method: RpcMethod,
  stream: GrpcCall["stream"],
  request: Request,
  context: SendContext,
): Promise<Response> {
  try {
    return responseOf(await callGrpc({ ...callOf(method, request, context), stream }));
  } catch (thrown) {
    throw context.signal.aborted ? thrown : asTransportProblem(thrown);
  }
}
