/** What every configuration that uses a provider has: a `provider` block, and a ceiling on cost. */
import { isLoopback } from "../../../core/loopback.ts";
import type { Attributes } from "../syntax/attributes.ts";
import { readSection } from "../syntax/blocks.ts";

export interface Provider {
  name: string;
  model: string;
  endpoint: string;
  /** The variable that holds the whole `Authorization` header. */
  authorization_env?: string;
}

export interface ProviderSettings {
  provider: Provider;
  max_cost_microusd: number;
}

/** A configuration can name only variables that were set for this purpose, and so cannot send off any other secret. */
const CREDENTIAL_VARIABLE = /^A3S_TEST_PROVIDER_AUTHORIZATION_[A-Z\d_]+$/;

function readEndpoint(from: Attributes): string {
  const written = from.text("endpoint");
  const url = URL.parse(written);
  if (!url || !(url.protocol === "https:" || (url.protocol === "http:" && isLoopback(url.hostname)))) {
    return from.refuse("endpoint_invalid", "endpoint", "an endpoint is an https URL, or an http one on this machine");
  }
  if (url.username || url.password || /[?#]/.test(written)) {
    // With no key, the error points at the block and does not quote a line that may hold a credential.
    const message = "an endpoint has no credentials, query or fragment";
    from.refuse("endpoint_invalid", undefined, message, "give the credential with authorization_env");
  }
  return url.href;
}

function readProvider(from: Attributes): Provider {
  const name = from.filledText("name");
  const model = from.filledText("model");
  const endpoint = readEndpoint(from);
  const authorization_env = from.optionalText("authorization_env");
  if (authorization_env !== undefined && !CREDENTIAL_VARIABLE.test(authorization_env)) {
    const message =
      "authorization_env must be the name of a variable that starts with A3S_TEST_PROVIDER_AUTHORIZATION_";
    from.refuse("authorization_env_invalid", undefined, message);
  }
  return { name, model, endpoint, authorization_env };
}

export function readProviderSettings(from: Attributes): ProviderSettings {
  return {
    provider: readSection(from, "provider", readProvider),
    max_cost_microusd: from.integer("max_cost_microusd", 0, Number.MAX_SAFE_INTEGER),
  };
}

/** How long one request to a provider may take. */
export function readTimeout(from: Attributes, fallback: number): number {
  return from.integer("timeout_ms", 1, 300_000, fallback);
}
