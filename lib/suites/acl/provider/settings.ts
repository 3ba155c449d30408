/** What every configuration that uses a provider has: a `provider` block, and a ceiling on cost. */
import type { Attributes } from "../syntax/attributes.ts";
import { readSection } from "../syntax/blocks.ts";
import { readEndpoint } from "../syntax/endpoint.ts";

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

function readProvider(from: Attributes): Provider {
  const authorization_env = from.optionalText("authorization_env");
  if (authorization_env !== undefined && !CREDENTIAL_VARIABLE.test(authorization_env)) {
    const message = "authorization_env must name a variable that starts with A3S_TEST_PROVIDER_AUTHORIZATION_";
    from.refuseUnquoted("authorization_env_invalid", "authorization_env", message);
  }
  const endpoint = readEndpoint(from, "endpoint_invalid").href;
  return { name: from.filledText("name"), model: from.filledText("model"), endpoint, authorization_env };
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
