/** Which model to ask. There is no default: nothing leaves the machine unless a user has named an endpoint. */
import { type Problem, problem } from "../../core/diagnostic.ts";
import { spanOf } from "../../core/shape/mod.ts";
import { isWebUrl } from "../../core/text.ts";
import { revealSecret } from "../../environment/credentials.ts";
import type { Environment } from "../../environment/file.ts";

export interface ModelSettings {
  endpoint: string;
  model: string;
  provider: "openai" | "anthropic";
  /** A local server may need none. */
  apiKey?: string;
}

export const HOW_TO_CONFIGURE =
  "set AAT_LLM_ENDPOINT, AAT_LLM_MODEL and AAT_LLM_API_KEY, or add llm: to the environment file";

export function variable(name: string): string | undefined {
  return Deno.env.get(name)?.trim() || undefined;
}

/** The variables win over `llm`. With `AAT_LLM_ENDPOINT` they stand alone, so a file's key never goes elsewhere. */
export function modelSettings(llm?: Environment["llm"]): ModelSettings | undefined {
  const file = variable("AAT_LLM_ENDPOINT") ? undefined : llm;
  const refusal = (message: string): Problem =>
    problem("bad-model", message, { span: spanOf(file, "endpoint"), advice: HOW_TO_CONFIGURE });
  const endpoint = variable("AAT_LLM_ENDPOINT") ?? file?.endpoint;
  const model = variable("AAT_LLM_MODEL") ?? file?.model;
  if (!endpoint && !model && !variable("AAT_LLM_API_KEY")) return undefined;
  if (!endpoint) throw refusal("the model has no endpoint, and there is no default");
  if (!isWebUrl(endpoint)) {
    throw refusal("the model's endpoint must be an http(s) URL");
  }
  if (!model) throw refusal("the model's endpoint is set, but not its name");
  const provider = variable("AAT_LLM_PROVIDER")?.toLowerCase() ?? file?.provider ??
    (/(^|\.)anthropic\.com$/.test(new URL(endpoint).hostname) ? "anthropic" : "openai");
  if (provider !== "openai" && provider !== "anthropic") {
    throw refusal(`AAT_LLM_PROVIDER must be openai or anthropic, not "${provider}"`);
  }
  const apiKey = variable("AAT_LLM_API_KEY") ?? (file?.apiKey && revealSecret(file.apiKey, "llm.apiKey").trim());
  return { endpoint, model, provider, apiKey: apiKey || undefined };
}

/** Like {@link modelSettings}, for work that cannot do without a model. */
export function requireModel(llm?: Environment["llm"]): ModelSettings {
  const settings = modelSettings(llm);
  if (settings) return settings;
  throw problem("no-model", "no model is configured", { advice: HOW_TO_CONFIGURE });
}
