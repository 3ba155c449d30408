/**
 * grpc-js reports its own failures, and a proxy's, as statuses. They are told from the server's here, so that no
 * expectation of a status can pass on one of them.
 */
import type { StatusObject } from "@grpc/grpc-js";
import type { Problem } from "../../core/diagnostic.ts";
import { formatDuration } from "../../core/duration.ts";
import { overLimit } from "../../core/limits.ts";
import { type TransportFailure, transportProblem } from "../failure.ts";
import { proxyFor } from "../proxy.ts";
import { GRPC_STATUSES } from "../status.ts";

/** What grpc-js says, with no metadata, when it cannot connect or the connection ends. */
const NO_CONNECTION = /^(?:No connection established|Name resolution failed|Connection dropped|(?:read|write) E[A-Z]+)/;
/** The same, when a stream ends with no status or cannot be read. */
const BROKEN_STREAM =
  /^(?:Received RST_STREAM|Stream refused by server|Call cancelled$|Bandwidth exhausted|Protocol not secure enough|Failed to decompress|Received message compressed with|Write error|Failed to start HTTP\/2)/;
const OVER_SIZE = /^Received message (?:larger than max|that decompresses to)/;
/** An answer in plain HTTP. These may come with that answer's headers as their metadata. */
const NOT_GRPC = /^(?:Received HTTP status code \d+|No status information received)$/;
/** Envoy answers in gRPC for a server that it cannot reach. */
const FROM_PROXY = /^(?:no healthy upstream|upstream connect error|upstream request timeout)/;

export interface CallFacts {
  target: string;
  timeoutMs: number;
  /** Our deadline has passed. A server that then says DEADLINE_EXCEEDED only repeats it. */
  isLate: boolean;
}

export function callProblem(code: TransportFailure, text: string): Problem {
  return transportProblem(code, `executing gRPC call: ${text}`);
}

function connectionProblem(details: string, target: string): Problem {
  const cause = details.replace(/\.? Resolution note:.*$/s, "")
    .replace(/^.*?Last error: (?:\w*Error[^:]*: )?| \(\d{4}-.*\)$/g, "");
  if (/certificate|\bTLS\b|\bSSL|handshake|fatal alert|corrupt message/i.test(details)) {
    return callProblem("tls", `the TLS handshake with ${target} failed: ${cause}`);
  }
  const proxy = proxyFor(target.startsWith("grpcs") ? "grpcs" : "grpc", URL.parse(target)?.hostname ?? "");
  if (proxy) {
    return callProblem("connection-refused", `cannot reach ${target} through the proxy ${URL.parse(proxy)?.host}`);
  }
  if (/ECONNREFUSED/.test(cause)) {
    return callProblem("connection-refused", `UNAVAILABLE: connection refused by ${target}`);
  }
  if (/^Name resolution/.test(cause)) {
    return callProblem("connection-refused", `UNAVAILABLE: cannot resolve the host of ${target}`);
  }
  const hint = target.startsWith("grpcs")
    ? "does it want a client certificate?"
    : "does it speak gRPC, and without TLS?";
  return callProblem("connection-reset", `UNAVAILABLE: ${target} closed the connection (${cause}); ${hint}`);
}

/** The problem behind a status that the server did not send, or nothing for one that it did. */
export function ownFailure({ code, details, metadata }: StatusObject, facts: CallFacts): Problem | undefined {
  const { target, timeoutMs, isLate } = facts;
  if (NOT_GRPC.test(details) || Number.isNaN(code)) {
    return callProblem(
      "bad-response",
      `${target} did not answer in gRPC (${details}); is a proxy or a web server there?`,
    );
  }
  if (FROM_PROXY.test(details)) return callProblem("network", `a proxy could not reach ${target}: ${details}`);
  const isBare = Object.keys(metadata.toJSON()).length === 0;
  if (GRPC_STATUSES[code] === "DEADLINE_EXCEEDED" && (isLate || (isBare && /^Deadline exceeded after/.test(details)))) {
    return callProblem("timeout", `no response within aat's ${formatDuration(timeoutMs)} request timeout`);
  }
  if (!isBare) return undefined;
  if (OVER_SIZE.test(details)) {
    return transportProblem("response-too-large", overLimit("BODY_BYTES", "the reply").message);
  }
  if (BROKEN_STREAM.test(details)) return callProblem("connection-reset", `${target} broke off the call: ${details}`);
  return NO_CONNECTION.test(details) ? connectionProblem(details, target) : undefined;
}
