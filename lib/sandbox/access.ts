/** The shop's OAuth2 tokens and the payments key. The credentials are public: they guard nothing but the demo. */
import type { Reply, Session } from "./operation.ts";
import { Refusal } from "./refusal.ts";

const CLIENT = "aat-shop:aat-shop-secret";
const PAYMENTS_KEY = "pay-demo-key";
const TOKEN_SECONDS = 3600;

export class Access {
  private readonly sessions = new Map<string, Session>();
  private anonymous: Session = { expires: Infinity };

  constructor(private readonly enforced: boolean) {}

  /** The token endpoint. The client authenticates in the form or with HTTP Basic; errors are as in RFC 6749. */
  grant(form: URLSearchParams, authorization?: string): Reply {
    const refuse = (status: number, error: string): Reply => ({ status, body: { error } });
    const type = form.get("grant_type");
    if (type !== "password" && type !== "client_credentials") return refuse(400, "unsupported_grant_type");
    if (this.enforced) {
      const inForm = `${form.get("client_id")}:${form.get("client_secret")}` === CLIENT;
      if (!inForm && authorization !== `Basic ${btoa(CLIENT)}`) return refuse(401, "invalid_client");
      const isDemoUser = form.get("username") === "demo" && form.get("password") === "demo";
      if (type === "password" && !isDemoUser) return refuse(400, "invalid_grant");
    }
    for (const [token, { expires }] of this.sessions) {
      if (expires > Date.now()) break;
      this.sessions.delete(token);
    }
    const token = `shop_${crypto.randomUUID().replaceAll("-", "")}`;
    this.sessions.set(token, { expires: Date.now() + TOKEN_SECONDS * 1000 });
    return { status: 200, body: { access_token: token, token_type: "Bearer", expires_in: TOKEN_SECONDS } };
  }

  byToken(authorization = ""): Session {
    const session = this.sessions.get(/^Bearer (.+)$/i.exec(authorization)?.[1] ?? "");
    if (session && session.expires > Date.now()) return session;
    if (!this.enforced) return this.anonymous;
    const refusal = new Refusal(401, "UNAUTHORIZED", "send a bearer token from POST /oauth/token");
    throw Object.assign(refusal, { headers: { "www-authenticate": "Bearer" } });
  }

  byKey(key: unknown): Session {
    if (key === PAYMENTS_KEY || !this.enforced) return this.anonymous;
    throw new Refusal(401, "UNAUTHORIZED", "send the payments key as X-API-Key");
  }

  /** Tokens stay valid, and each gets its stale read again. */
  reset(): void {
    for (const session of [this.anonymous, ...this.sessions.values()]) session.hadStaleRead = false;
  }
}
