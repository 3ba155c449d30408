/** OAuth 2 tokens: fetched once for all who ask, kept until they are about to expire, then renewed. */
import { systemClock } from "../core/clock.ts";
import { Problem, problem } from "../core/diagnostic.ts";
import { isObject, own } from "../core/json.ts";
import { formEncode, shorten } from "../core/text.ts";
import { type AuthSettings, secretHint } from "./auth.ts";
import { Body } from "./body.ts";
import { transportProblem } from "./failure.ts";
import { sendHttp } from "./http.ts";
import type { Credential, Response, SendContext } from "./message.ts";

interface Token {
  access: string;
  refresh?: string;
  renewAt: number;
}

const FORM_NAMES = { username: "username", password: "password", clientId: "client_id", clientSecret: "client_secret" };

function grantFields(auth: AuthSettings, refresh: string | undefined): Record<string, string> {
  const fields: Record<string, string> = refresh
    ? { grant_type: "refresh_token", refresh_token: refresh }
    : { grant_type: auth.grantType || "password" };
  for (const [credential, name] of Object.entries(FORM_NAMES)) {
    const value = refresh && !name.startsWith("client") ? undefined : auth.secret(credential);
    if (value !== undefined) fields[name] = value;
  }
  return refresh ? fields : { ...fields, ...auth.extraParams };
}

/** The token request shares the step's trust, client certificate and timeout, but not its pacing or cookies. */
async function post(url: string, fields: Record<string, string>, context: SendContext): Promise<Response> {
  const { signal, secrets, stepId, timeoutMs, tls } = context;
  const form = Object.entries(fields).map((pair) => pair.map(formEncode).join("=")).join("&");
  const headers = { "Content-Type": "application/x-www-form-urlencoded", Accept: "application/json" };
  try {
    const options = { signal, secrets, stepId, timeoutMs, tls, redirects: false };
    return await sendHttp({ method: "POST", url, headers, body: new Body(form) }, options);
  } catch (cause) {
    if (!(cause instanceof Problem)) throw cause;
    throw problem(cause.code, `fetching an OAuth token from ${url}: ${cause.message}`, { kind: "runtime", cause });
  }
}

async function requestToken(auth: AuthSettings, context: SendContext, refresh?: string): Promise<Token> {
  const url = auth.tokenUrl!;
  const fields = grantFields(auth, refresh);
  auth.log?.(`POST ${url} grant_type=${fields.grant_type} (fields: ${Object.keys(fields).join(", ")})`);
  const asked = (auth.clock ?? systemClock).now();
  const { status, body } = await post(url, fields, context);
  const reply = isObject(body?.json) ? body.json : {};
  const access = own(reply, "access_token");
  const next = own(reply, "refresh_token");
  if (status !== 200 || typeof access !== "string" || access === "") {
    if (refresh) return await requestToken(auth, context);
    // A 200 may hold the token under some other name, so only its keys are shown.
    const said = status === 200
      ? `no access_token (keys: ${Object.keys(reply).join(", ") || "none"})`
      : `status ${status} ${shorten(context.secrets.hide(body?.text ?? "").replace(/\s+/g, " "), 200)}`.trim();
    throw transportProblem("auth-failed", `authentication failed: the token endpoint ${url} answered with ${said}`);
  }
  const lifetime = Number(String(own(reply, "expires_in"))) * 1000;
  auth.log?.(`got the token ${secretHint(access)}${lifetime > 0 ? `, good for ${lifetime / 1000}s` : ""}`);
  // Renewing early leaves time for the request to arrive while the token still holds.
  const renewAt = lifetime > 0 ? asked + lifetime - Math.min(30_000, lifetime / 4) : Infinity;
  return { access, refresh: typeof next === "string" ? next : refresh, renewAt };
}

export function tokenSource(auth: AuthSettings): Credential["value"] {
  let token: Token | undefined;
  let pending: Promise<Token> | undefined;
  return async (context) => {
    if (!token || (auth.clock ?? systemClock).now() >= token.renewAt) {
      token = await (pending ??= requestToken(auth, context, token?.refresh).finally(() => (pending = undefined)));
    }
    context.secrets.add(token.access);
    context.secrets.add(token.refresh);
    return `Bearer ${token.access}`;
  };
}
