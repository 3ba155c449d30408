/** The auth schemes. Each turns settings into a credential: one header. */
import type { Clock } from "../core/clock.ts";
import { utf8 } from "../core/text.ts";
import type { Credential } from "./message.ts";

export interface AuthSettings {
  headerName?: string;
  valuePrefix?: string;
  tokenUrl?: string;
  grantType?: string;
  extraParams?: Readonly<Record<string, string>>;
  /** Reads a credential by name, when it is needed. Throws if its variable is unset. */
  secret(name: string): string | undefined;
  /** Takes the lines of `--verbose-auth`. */
  log?(line: string): void;
  clock?: Clock;
}

interface Scheme {
  /** The credentials and settings that must be given. */
  needs(grantType?: string): { credentials: string[]; settings?: ("headerName" | "tokenUrl")[] };
  create(settings: AuthSettings): Credential | undefined;
}

/** Credentials that name someone and prove nothing, so they are not hidden. */
export const PUBLIC_CREDENTIALS = ["username", "clientId"];

/** The start of a secret, for telling two apart: at most 8 characters, and at most half of it. */
export function secretHint(secret: string): string {
  return `${secret.slice(0, Math.min(8, secret.length >> 1))}…`;
}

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
    create: (auth) => fixed(auth.headerName!, auth.valuePrefix ?? "", () => auth.secret("key")!.trim(), auth),
  },
  bearer: {
    needs: () => ({ credentials: ["token"] }),
    create: (auth) => fixed("Authorization", "Bearer ", () => auth.secret("token")!.trim(), auth),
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
      credentials: grantType === "client_credentials"
        ? ["clientId", "clientSecret"]
        : (grantType || "password") === "password"
        ? ["username", "password"]
        : [],
    }),
    create(auth) {
      let source: Promise<Credential["value"]> | undefined;
      return {
        header: "Authorization",
        value: async (context) =>
          (await (source ??= import("./oauth.ts").then(({ tokenSource }) => tokenSource(auth))))(context),
      };
    },
  },
} satisfies Record<string, Scheme>;

export type AuthType = keyof typeof AUTH_SCHEMES;

export function authScheme(type: AuthType): Scheme {
  return AUTH_SCHEMES[type];
}
