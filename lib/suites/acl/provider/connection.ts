/** A provider with its credential. */
import { problem } from "../../../core/diagnostic.ts";
import type { Secrets } from "../../../core/secrets.ts";
import type { Provider } from "./settings.ts";

export interface Connection extends Provider {
  authorization?: string;
}

/** Reads the credential. Call it before any work, so that a missing one wastes none. */
export function connectionTo(provider: Provider): Connection {
  const name = provider.authorization_env;
  if (name === undefined) return provider;
  const authorization = Deno.env.get(name)?.trim();
  if (authorization && /^[ -~]+$/.test(authorization)) return { ...provider, authorization };
  const fault = authorization ? "must hold one line of ASCII" : "is not set";
  const advice = "set it to the whole Authorization header, such as Bearer and a key";
  throw problem("test.agent.authorization_missing", `${name} ${fault}`, { advice });
}

export function learnCredential({ authorization }: Connection, secrets: Secrets): void {
  secrets.add(authorization);
  if (authorization) secrets.addHeaders({ Authorization: authorization });
}
