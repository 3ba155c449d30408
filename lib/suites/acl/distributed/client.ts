/** A coordinator's requests to one worker. */
import { systemClock } from "../../../core/clock.ts";
import { error, messageOf, Problem } from "../../../core/diagnostic.ts";
import { isObject, type Json, tryParseJson } from "../../../core/json.ts";
import { isLoopbackUrl } from "../../../core/loopback.ts";
import { Secrets } from "../../../core/secrets.ts";
import { decodeJson, type Shape } from "../../../core/shape/mod.ts";
import { shorten } from "../../../core/text.ts";
import { Body } from "../../../transport/body.ts";
import { sendHttp } from "../../../transport/http.ts";
import type { Response } from "../../../transport/message.ts";
import { ARTIFACT_RESPONSE, ARTIFACTS_PATH, ARTIFACTS_PROTOCOL } from "../remote/artifacts.ts";
import type { ArtifactCommand, ArtifactOutcome } from "../remote/artifacts.ts";
import { readAuthorization } from "../remote/authorization.ts";
import type { RemoteError } from "../remote/fields.ts";
import { JOB_RESPONSE, type JobCommand, type JobOutcome, JOBS_PATH, JOBS_PROTOCOL } from "../remote/jobs.ts";
import type { Timing, WorkerConfig } from "./config.ts";

/** Room for a chunk in base64, or a page of long paths. */
const LONGEST_REPLY_BYTES = 4 * 2 ** 20;
const RETRY_PAUSE_MS = 250;
/** What a busy worker answers, or the proxy before one that is restarting. */
const PASSING_STATUSES = [408, 429, 502, 503, 504];

/** Something that went wrong between the coordinator and a worker. */
export class WorkerProblem extends Problem {
  constructor(code: string, message: string, readonly retryable: boolean = false) {
    super([error(code, message)], "runtime");
  }
}

export function invalidReply(message: string): WorkerProblem {
  return new WorkerProblem("test.distributed.protocol_invalid", message);
}

interface Service<Outcome> {
  protocol: string;
  path: string;
  reply: Shape<{ request_id: string; outcome: Outcome }>;
}

type AnyOutcome = JobOutcome | ArtifactOutcome;
type Of<Outcome, Type> = Extract<Outcome, { type: Type }>;

export class WorkerClient {
  readonly #authorization: string;
  readonly #secrets = new Secrets();
  #requests = 0;

  /** Throws if the worker's credential is not in the environment. */
  constructor(readonly config: WorkerConfig, readonly timing: Timing) {
    this.#authorization = readAuthorization(config.authorizationEnv);
    this.#secrets.add(this.#authorization.replace(/^\S+ +/, ""));
  }

  /** Throws unless the outcome is of the type that is `wanted`. */
  askJobs<Type extends JobOutcome["type"]>(command: JobCommand, wanted: Type, signal?: AbortSignal) {
    return this.#ask({ protocol: JOBS_PROTOCOL, path: JOBS_PATH, reply: JOB_RESPONSE }, command, wanted, signal);
  }

  askArtifacts<Type extends ArtifactOutcome["type"]>(command: ArtifactCommand, wanted: Type) {
    const service = { protocol: ARTIFACTS_PROTOCOL, path: ARTIFACTS_PATH, reply: ARTIFACT_RESPONSE };
    return this.#ask(service, command, wanted);
  }

  /** Asks again after a fault that may pass, for as long as a lease lasts. By then the worker has dropped the job. */
  async persistently<T>(ask: () => Promise<T>, interrupt: AbortSignal): Promise<T> {
    const giveUpAt = Date.now() + this.timing.leaseMs;
    while (true) {
      try {
        return await ask();
      } catch (thrown) {
        if (!(thrown instanceof WorkerProblem && thrown.retryable) || Date.now() > giveUpAt) throw thrown;
        await systemClock.sleep(RETRY_PAUSE_MS, interrupt);
      }
    }
  }

  /** A worker's own words may reach any output, so they are kept short and free of the credential. */
  problemFrom({ code, message, retryable }: RemoteError): WorkerProblem {
    const shown = (text: string): string => shorten(this.#secrets.hide(text), 2000);
    return new WorkerProblem(shown(code), shown(message), retryable);
  }

  async #ask<Outcome extends AnyOutcome, Type extends Outcome["type"]>(
    { protocol, path, reply }: Service<Outcome>,
    command: object,
    wanted: Type,
    signal: AbortSignal = new AbortController().signal,
  ): Promise<Of<Outcome, Type>> {
    const request_id = `request-${++this.#requests}`;
    const response = await this.#post(path, JSON.stringify({ protocol, request_id, command }), signal);
    const json = tryParseJson(response.body?.text ?? "null") ?? null;
    if (response.status !== 200) throw this.#refusalOf(response.status, json);
    const answer = this.#decoded(reply, json);
    const outcome: AnyOutcome = answer.outcome;
    if (answer.request_id !== request_id) throw invalidReply("it answered another request");
    if (outcome.type === "error") throw this.problemFrom(outcome.error);
    if (outcome.type !== wanted) throw invalidReply(`it answered with a ${outcome.type}, not a ${wanted}`);
    return answer.outcome as Of<Outcome, Type>;
  }

  async #post(path: string, text: string, signal: AbortSignal): Promise<Response> {
    const url = this.config.endpoint + path;
    const headers = { "Authorization": this.#authorization, "Content-Type": "application/json" };
    // Neither a redirect, nor a proxy that would read plain HTTP, gets the credential.
    const route = { redirects: false, direct: isLoopbackUrl(url) };
    const bounds = { timeoutMs: this.timing.httpTimeoutMs, maxBodyBytes: LONGEST_REPLY_BYTES };
    const context = { ...route, ...bounds, signal, secrets: this.#secrets, stepId: this.config.id };
    try {
      return await sendHttp({ method: "POST", url, headers, body: new Body(text) }, context);
    } catch (thrown) {
      signal.throwIfAborted();
      const hint = thrown instanceof Problem && thrown.code === "tls"
        ? ". For workers, the authority is named in SSL_CERT_FILE"
        : "";
      throw new WorkerProblem("test.distributed.transport_failed", messageOf(thrown) + hint, true);
    }
  }

  #refusalOf(status: number, json: Json): WorkerProblem {
    const { code, message } = isObject(json) ? json : { code: null, message: null };
    const said = status === 401 ? `it refuses the credential in ${this.config.authorizationEnv}` : message;
    return this.problemFrom({
      code: typeof code === "string" ? code : "test.distributed.transport_failed",
      message: `HTTP ${status}${typeof said === "string" ? `: ${said}` : ""}`,
      retryable: PASSING_STATUSES.includes(status),
    });
  }

  #decoded<T>(shape: Shape<T>, json: Json): T {
    try {
      return decodeJson(shape, json);
    } catch (thrown) {
      const message = `its reply is not a worker's: ${messageOf(thrown).split("\n")[0]}`;
      throw this.problemFrom({ code: "test.distributed.protocol_invalid", message, retryable: false });
    }
  }
}
