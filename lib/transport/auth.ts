/** The auth schemes. Each turns settings into a credential: one header. */
import { own } from "../core/json.ts";
import { utf8 } from "../core/text.ts";
import { type AuthSettings, secretHint } from "./auth_settings.ts";
import { transportProblem } from "./failure.ts";
import type { Credential } from "./message.ts";
import { OAuthCredential } from "./oauth.ts";

interface Scheme {
  /** The credentials and settings that must be given. */
  needs(grantType?: string): { credentials: string[]; settings?: ("headerName" | "tokenUrl")[] };
  create(settings: AuthSettings): Credential | undefined;
}

/** Credentials that name someone and prove nothing, so they are not hidden. */
export const PUBLIC_CREDENTIALS = ["username", "clientId"];

const GRANT_CREDENTIALS = { password: ["username", "password"], client_credentials: ["clientId", "clientSecret"] };

/** A setting or a credential that the scheme needs. Loading an environment has already refused one that lacks it. */
function given(value: string | undefined, name: string): string {
  if (value === undefined) throw transportProblem("auth-failed", `the auth settings lack ${name}`);
  return value;
}

function secretOf(auth: AuthSettings, name: string): string {
  return given(auth.secret(name), name).trim();
}

/** A credential that never changes. `read` is called when it is first needed. */
function fixed(header: string, prefix: string, read: () => string, settings: AuthSettings): Credential {
  let secret: string | undefined;
  return {
    header,
    value({ secrets }) {
      if (secret === undefined) {
        secret = read();
        settings.log?.(`sending ${header}: ${prefix}${secretHint(secret)}`);
      }
      secrets.add(secret);
      return prefix + secret;
    },
  };
}

export const AUTH_SCHEMES = {
  none: { needs: () => ({ credentials: [] }), create: () => undefined },
  apikey: {
    needs: () => ({ credentials: ["key"], settings: ["headerName"] }),
    create: (auth) =>
      fixed(given(auth.headerName, "headerName"), auth.valuePrefix ?? "", () => secretOf(auth, "key"), auth),
  },
  bearer: {
    needs: () => ({ credentials: ["token"] }),
    create: (auth) => fixed("Authorization", "Bearer ", () => secretOf(auth, "token"), auth),
  },
  basic: {
    needs: () => ({ credentials: ["username", "password"] }),
    create(auth) {
      const read = (): string => utf8(`${auth.secret("username")}:${auth.secret("password")}`).toBase64();
      return fixed("Authorization", "Basic ", read, auth);
    },
  },
  oauth2: {
    needs: (grantType) => ({
      settings: ["tokenUrl"],
      credentials: own(GRANT_CREDENTIALS, grantType || "password") ?? [],
    }),
    create: (auth) => new OAuthCredential(given(auth.tokenUrl, "tokenUrl"), auth),
  },
} satisfies Record<string, Scheme>;

export type AuthType = keyof typeof AUTH_SCHEMES;

export function authScheme(type: AuthType): Scheme {
  return AUTH_SCHEMES[type];
}
