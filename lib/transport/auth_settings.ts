/** What an auth scheme is given. */
import type { Clock } from "../core/clock.ts";

export interface AuthSettings {
  headerName?: string;
  valuePrefix?: string;
  tokenUrl?: string;
  grantType?: string;
  /** How an OAuth client proves who it is. Default: in the form, and by Basic if that is refused. */
  clientAuth?: "body" | "basic";
  extraParams?: Readonly<Record<string, string>>;
  /** Reads a credential by name, when it is needed. Throws if its variable is unset. */
  secret(name: string): string | undefined;
  /** Takes the lines of `--verbose-auth`. */
  log?(line: string): void;
  clock?: Clock;
}

/** The start of a secret, for telling two apart: at most 8 characters, and at most half of it. */
export function secretHint(secret: string): string {
  return `${secret.slice(0, Math.min(8, secret.length >> 1))}…`;
}
