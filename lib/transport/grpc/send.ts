/** A gRPC call in the form that HTTP has, so that a step cannot tell the two apart. */
import type { RpcMethod } from "../../contract/protobuf/mod.ts";
import { Problem } from "../../core/diagnostic.ts";
import { formatDuration } from "../../core/duration.ts";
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
  "bad-tls": "tls",
  "over-limit": "response-too-large",
};

function silence({ unanswered, message }: GrpcReply, target: string, timeoutMs: number): Problem {
  const refusal = (code: TransportFailure, text: string) => transportProblem(code, `executing gRPC call: ${text}`);
  const cause = message.replace(/^.*?Last error: (?:\w*Error[^:]*: )?| \(\d{4}-.*\)$/g, "");
  if (unanswered === "timeout") {
    return refusal("timeout", `no response within aat's ${formatDuration(timeoutMs)} request timeout`);
  }
  if (unanswered === "tls") return refusal("tls", `the TLS handshake with ${target} failed: ${cause}`);
  if (/ECONNREFUSED/.test(cause)) return refusal("connection-refused", `UNAVAILABLE: connection refused by ${target}`);
  if (/^Name resolution/.test(cause)) {
    return refusal("connection-refused", `UNAVAILABLE: cannot resolve the host of ${target}`);
  }
  const hint = target.startsWith("grpcs")
    ? "does it want a client certificate?"
    : "does it speak gRPC, and without TLS?";
  return refusal("connection-reset", `UNAVAILABLE: ${target} closed the connection (${cause}); ${hint}`);
}

/** A status that the server did not send is thrown, so that no expectation of failure can pass on a dead server. */
export async function sendGrpc(
  method: RpcMethod,
  stream: GrpcCall["stream"],
  request: Request,
  context: SendContext,
): Promise<Response> {
  const { tls, signal, timeoutMs = DEFAULT_TIMEOUT_MS } = context;
  const target = request.url.endsWith(`/${method.name}`) ? request.url.slice(0, -method.name.length - 1) : request.url;
  const metadata = Object.entries(request.headers).filter(([name]) => !HTTP_ONLY.test(name));
  const call = { target, method, metadata, message: request.body?.text ?? "", tls, timeoutMs, signal, stream };
  const reply = await callGrpc(call).catch((cause) => {
    if (!(cause instanceof Problem) || signal.aborted) throw cause;
    throw transportProblem(FAILURES[cause.code] ?? "unsendable", cause.message, cause);
  });
  if (reply.unanswered) throw silence(reply, target, timeoutMs);
  const { code, message, details, headers, trailers, body } = reply;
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
