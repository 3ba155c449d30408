/** OAuth 2 tokens: fetched once for all who ask, kept until they are about to expire or are refused, then renewed. */
import { systemClock } from "../core/clock.ts";
import { Problem } from "../core/diagnostic.ts";
import { type AuthSettings, secretHint } from "./auth_settings.ts";
import { type Credential, headerValue, type Response, type SendContext } from "./message.ts";
import { type Grant, TokenEndpoint } from "./token_endpoint.ts";

interface Token extends Grant {
  renewAt: number;
}

/** Renewing early leaves time for a request to arrive while its token still holds. */
const LONGEST_MARGIN_MS = 30_000;

export class OAuthCredential implements Credential {
  readonly header = "Authorization";
  readonly #endpoint: TokenEndpoint;
  #token?: Token;
  #pending?: Promise<Token>;

  constructor(tokenUrl: string, private readonly auth: AuthSettings) {
    this.#endpoint = new TokenEndpoint(tokenUrl, auth);
  }

  async value(context: SendContext): Promise<string> {
    if (!this.#token || this.#now() >= this.#token.renewAt) {
      this.#pending ??= this.#renew(context).finally(() => (this.#pending = undefined));
      this.#token = await this.#pending;
    }
    context.secrets.add(this.#token.access);
    context.secrets.add(this.#token.refresh);
    return `Bearer ${this.#token.access}`;
  }

  /**
   * RFC 6750, 3.1. The request itself is not sent again, since a test may be there to see the 401. The next one, or a
   * retry, gets a new token.
   */
  refused(value: string, { headers }: Response): void {
    const error = /\berror="?(\w+)/.exec(headerValue(headers, "WWW-Authenticate") ?? "")?.[1] ?? "invalid_token";
    if (error !== "invalid_token" || !this.#token || value !== `Bearer ${this.#token.access}`) return;
    this.auth.log?.(`the token ${secretHint(this.#token.access)} was refused`);
    this.#token.renewAt = -Infinity;
  }

  #now(): number {
    return (this.auth.clock ?? systemClock).now();
  }

  /** By the refresh token if there is one that still holds, and otherwise by the configured grant. */
  async #renew(context: SendContext): Promise<Token> {
    const asked = this.#now();
    const refresh = this.#token?.refresh;
    const grant = (refresh && await this.#refreshed(refresh, context)) || await this.#endpoint.grant(context);
    const { access, lifetimeMs } = grant;
    this.auth.log?.(`got the token ${secretHint(access)}${lifetimeMs ? `, good for ${lifetimeMs / 1000}s` : ""}`);
    return {
      ...grant,
      renewAt: lifetimeMs ? asked + lifetimeMs - Math.min(LONGEST_MARGIN_MS, lifetimeMs / 4) : Infinity,
    };
  }

  async #refreshed(refresh: string, context: SendContext): Promise<Grant | undefined> {
    try {
      const grant = await this.#endpoint.refresh(refresh, context);
      return { ...grant, refresh: grant.refresh ?? refresh };
    } catch (thrown) {
      if (thrown instanceof Problem && !context.signal.aborted) return undefined;
      throw thrown;
    }
  }
}
