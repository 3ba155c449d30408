/** How a worker says no. */
import { messageOf, Problem, problem } from "../../core/diagnostic.ts";
import type { RemoteError } from "../../suites/acl/remote/fields.ts";

export function jobProblem(code: string, message: string): Problem {
  return problem(`test.worker.remote.${code}`, message);
}

export function artifactProblem(code: string, message: string): Problem {
  return problem(`test.worker.artifact.${code}`, message);
}

/** The refusals that may pass if the same request is sent again. */
const RETRYABLE = ["test.worker.remote.queue_full", "test.worker.remote.service_closed"];

export function remoteErrorOf(thrown: unknown): RemoteError {
  const code = thrown instanceof Problem ? thrown.code : "test.worker.remote.internal";
  return { code, message: messageOf(thrown), retryable: RETRYABLE.includes(code) };
}
