/** Asks an OAuth 2 server for a token, as RFC 6749 has it. */
import { systemClock } from "../core/clock.ts";
import { Problem } from "../core/diagnostic.ts";
import { isObject, type JsonObject } from "../core/json.ts";
import { findSecretFields } from "../core/sensitive/fields.ts";
import { formEncode, shorten, utf8 } from "../core/text.ts";
import type { AuthSettings } from "./auth_settings.ts";
import { Body } from "./body.ts";
import { transportProblem } from "./failure.ts";
import { sendHttp } from "./http.ts";
import {
  type HeaderMap,
  headerValue,
  type Request,
  requestedWaitMs,
  type Response,
  type SendContext,
} from "./message.ts";

export interface Grant {
  access: string;
  refresh?: string;
  lifetimeMs?: number;
}

type Fields = Record<string, string | undefined>;

/** The waits before the second and the third try, unless the server asks for another. */
const RETRY_WAITS_MS = [250, 1000];
const LONGEST_WAIT_MS = 30_000;
const BUSY_STATUSES = [408, 429, 500, 502, 503, 504];
/** These say that the client was recognised, so another way to authenticate it cannot help. */
const GRANT_ERRORS = ["invalid_grant", "invalid_scope", "unsupported_grant_type"];

/** JSON, or the form that some servers answer with. */
function fieldsOf({ headers, body }: Response): JsonObject {
  if (isObject(body?.shallowJson)) return body.shallowJson;
  const isForm = /x-www-form-urlencoded/i.test(headerValue(headers, "Content-Type") ?? "");
  return isForm ? Object.fromEntries(new URLSearchParams(body?.text)) : {};
}

function refusesClient(response: Response): boolean {
  return [400, 401, 403].includes(response.status) && !GRANT_ERRORS.includes(String(fieldsOf(response).error));
}

export class TokenEndpoint {
  /** Unknown until it is set or has worked. */
  #clientAuth: AuthSettings["clientAuth"];

  constructor(private readonly url: string, private readonly auth: AuthSettings) {
    this.#clientAuth = auth.clientAuth;
  }

  grant(context: SendContext): Promise<Grant> {
    const { grantType, secret } = this.auth;
    const owner = { username: secret("username"), password: secret("password") };
    return this.#ask({ grant_type: grantType || "password", ...owner }, context);
  }

  refresh(token: string, context: SendContext): Promise<Grant> {
    return this.#ask({ grant_type: "refresh_token", refresh_token: token }, context);
  }

  async #ask(fields: Fields, context: SendContext): Promise<Grant> {
    let clientAuth = this.#clientAuth ?? "body";
    let response = await this.#post(this.#request(fields, clientAuth), context);
    // Every server must take Basic (2.3.1), and many take nothing else.
    if (!this.#clientAuth && refusesClient(response) && this.auth.secret("clientId") !== undefined) {
      clientAuth = "basic";
      const second = await this.#post(this.#request(fields, clientAuth), context);
      if (!refusesClient(second)) response = second;
    }
    const grant = this.#grantIn(response, context);
    this.#clientAuth = clientAuth;
    return grant;
  }

  #request(fields: Fields, clientAuth: "body" | "basic"): Request {
    const id = this.auth.secret("clientId");
    const secret = this.auth.secret("clientSecret");
    const headers: HeaderMap = { "Content-Type": "application/x-www-form-urlencoded", Accept: "application/json" };
    if (clientAuth === "basic") {
      headers.Authorization = `Basic ${utf8(`${formEncode(id ?? "")}:${formEncode(secret ?? "")}`).toBase64()}`;
    }
    const client = clientAuth === "body" ? { client_id: id, client_secret: secret } : {};
    const extras = fields.refresh_token === undefined ? this.auth.extraParams : {};
    const pairs = Object.entries({ ...fields, ...client, ...extras })
      .flatMap(([name, value]) => (value === undefined ? [] : [[name, value]]));
    const sent = `fields: ${pairs.map(([name]) => name).join(", ")}${
      clientAuth === "basic" ? "; client by Basic" : ""
    }`;
    this.auth.log?.(`POST ${this.url} grant_type=${fields.grant_type} (${sent})`);
    const form = pairs.map((pair) => pair.map(formEncode).join("=")).join("&");
    return { method: "POST", url: this.url, headers, body: new Body(form) };
  }

  /** The request shares the step's trust, client certificate and timeout, but not its pacing or cookies. */
  async #post(request: Request, { signal, secrets, stepId, timeoutMs, tls }: SendContext): Promise<Response> {
    const clock = this.auth.clock ?? systemClock;
    secrets.addHeaders(request.headers);
    for (let tries = 1;; tries++) {
      let wait = RETRY_WAITS_MS.at(tries - 1);
      try {
        const response = await sendHttp(request, { signal, secrets, stepId, timeoutMs, tls, redirects: false });
        if (wait === undefined || !BUSY_STATUSES.includes(response.status)) return response;
        wait = requestedWaitMs(response, clock.now()) ?? wait;
        if (wait > LONGEST_WAIT_MS) return response;
      } catch (cause) {
        if (!(cause instanceof Problem) || signal.aborted) throw cause;
        // Whatever went wrong, the step's own request never left, which the code tells its caller.
        if (wait === undefined || cause.code !== "connection-reset") {
          throw transportProblem("auth-failed", `fetching an OAuth token from ${this.url}: ${cause.message}`, cause);
        }
      }
      this.auth.log?.(`trying again in ${wait}ms`);
      await clock.sleep(wait, signal);
    }
  }

  #grantIn(response: Response, { secrets }: SendContext): Grant {
    const { status, body } = response;
    const fields = fieldsOf(response);
    const { access_token: access, refresh_token: refresh, expires_in: seconds } = fields;
    const isSuccess = status >= 200 && status < 300;
    if (isSuccess && typeof access === "string" && access !== "") {
      const lifetimeMs = Number(String(seconds)) * 1000;
      return {
        access,
        refresh: typeof refresh === "string" && refresh !== "" ? refresh : undefined,
        lifetimeMs: lifetimeMs > 0 ? lifetimeMs : undefined,
      };
    }
    for (const { value } of findSecretFields(body?.text ?? "")) secrets.suspect(value);
    // A success may hold the token under some other name, so only its keys are shown.
    const said = isSuccess && fields.error === undefined
      ? `no access_token (keys: ${Object.keys(fields).join(", ") || "none"})`
      : `status ${status} ${shorten(secrets.hide(body?.text ?? "").replace(/\s+/g, " "), 200)}`.trim();
    throw transportProblem(
      "auth-failed",
      `authentication failed: the token endpoint ${this.url} answered with ${said}`,
    );
  }
}
