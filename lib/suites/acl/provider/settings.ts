/** What every configuration that uses a provider has: a `provider` block, and a ceiling on cost. */
import { positionOf } from "../../../core/diagnostic.ts";
import { isLoopback } from "../../../core/loopback.ts";
import { displayPath } from "../../../core/path.ts";
import { type Attributes, specProblem } from "../syntax/attributes.ts";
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

/** The error gives the line's number and does not quote it, since the mistake may be a credential written there. */
function refuseUnquoted(from: Attributes, key: string, message: string): never {
  const { file, line } = positionOf(from.value(key));
  const advice =
    "keep the credential in a variable such as A3S_TEST_PROVIDER_AUTHORIZATION_MAIN, named by authorization_env";
  throw specProblem(`${key}_invalid`, `${displayPath(file)}:${line}`, message, undefined, advice);
}

function readEndpoint(from: Attributes): string {
  const written = from.text("endpoint");
  const url = URL.parse(written);
  if (url?.username || url?.password || /[?#]/.test(written)) {
    refuseUnquoted(from, "endpoint", "an endpoint has no credentials, query or fragment");
  }
  if (url?.protocol === "https:" || (url?.protocol === "http:" && isLoopback(url.hostname))) return url.href;
  return from.refuse("endpoint_invalid", "endpoint", "an endpoint is an https URL, or an http one on this machine");
}

function readProvider(from: Attributes): Provider {
  const authorization_env = from.optionalText("authorization_env");
  if (authorization_env !== undefined && !CREDENTIAL_VARIABLE.test(authorization_env)) {
    const message = "authorization_env must name a variable that starts with A3S_TEST_PROVIDER_AUTHORIZATION_";
    refuseUnquoted(from, "authorization_env", message);
  }
  const endpoint = readEndpoint(from);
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
