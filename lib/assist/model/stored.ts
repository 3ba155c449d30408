/** The model settings that `aat spectest config` keeps, in SpecTest's own file and variables. */
import { collecting, type Diagnostic, positionOf, problem } from "../../core/diagnostic.ts";
import { kindOf, readSource, writeAtomically } from "../../core/files.ts";
import { own } from "../../core/json.ts";
import { dirname, displayPath, join, resolve } from "../../core/path.ts";
import { decode, type Infer, mapOf, optional, record, text } from "../../core/shape/mod.ts";
import { isWebUrl } from "../../core/text.ts";
import { toYaml } from "../../core/yaml/write.ts";
import { type ModelSettings, modelSettings, variable } from "./settings.ts";

/** All three speak in OpenAI's style. */
export const ENDPOINTS: Record<string, string> = {
  gemini: "https://generativelanguage.googleapis.com/v1beta/openai",
  openai: "https://api.openai.com/v1",
  ollama: "http://localhost:11434/v1",
};

const providerEntry = record("provider", {
  api_key: optional(text, "The key."),
  endpoint: optional(text, "In place of the provider's usual one."),
  model: optional(text, "In place of `default_model`."),
});

const configFile = record("credentials", {
  default_provider: optional(text, "`gemini`, `openai` or `ollama`."),
  default_model: optional(text, "For a provider that names none."),
  providers: optional(mapOf(providerEntry), "By name."),
});

type Config = Infer<typeof configFile>;
type ProviderEntry = Infer<typeof providerEntry>;

export function configPath(): string {
  const home = variable("HOME") ?? variable("USERPROFILE") ?? ".";
  return resolve(variable("SPECTEST_CONFIG_DIR") ?? join(home, ".spectest"), "credentials.yaml");
}

function readConfig(): Config {
  const path = configPath();
  if (!kindOf(path)) return {};
  const problems: Diagnostic[] = [];
  const config = collecting(problems, () => decode(configFile, readSource(path)));
  if (config) return config;
  // The usual message would quote the line, and with it perhaps a key.
  const line = problems[0].span ? `, at line ${positionOf(problems[0].span).line}` : "";
  throw problem("bad-model", `${displayPath(path)} cannot be read${line}`, {
    advice: "mend it, or delete it and run aat spectest config init",
  });
}

function knownProvider(name: string): string {
  if (own(ENDPOINTS, name.toLowerCase())) return name.toLowerCase();
  throw problem("bad-model", `the provider must be one of ${Object.keys(ENDPOINTS).join(", ")}`, { kind: "usage" });
}

/** Stores settings for a provider, which becomes the default. With none named, they are for the default one. */
export function storeConfig({ provider: named, ...given }: ProviderEntry & { provider?: string }): void {
  const config = readConfig();
  const chosen = named ?? config.default_provider;
  if (chosen === undefined) {
    throw problem("bad-model", "choose a provider first", { advice: "aat spectest config set provider NAME" });
  }
  if (given.endpoint !== undefined && !isWebUrl(given.endpoint)) {
    throw problem("bad-model", "the endpoint must be an http(s) URL");
  }
  const provider = knownProvider(chosen);
  const entry = {
    ...config.providers?.[provider],
    ...Object.fromEntries(Object.entries(given).filter(([, value]) => value)),
  };
  const path = configPath();
  Deno.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeAtomically(
    path,
    toYaml({ ...config, default_provider: provider, providers: { ...config.providers, [provider]: entry } }),
    0o600,
  );
}

/** What is in force, with the variables over the file. Nothing unless a provider or an endpoint has been chosen. */
export function storedSettings(): (ProviderEntry & { provider: string }) | undefined {
  const config = readConfig();
  const chosen = variable("SPECTEST_PROVIDER") ?? config.default_provider ??
    (variable("SPECTEST_ENDPOINT") && "openai");
  if (!chosen) return undefined;
  const provider = knownProvider(chosen);
  const entry = config.providers?.[provider];
  const fromVariables = (name: string): string | undefined =>
    variable(`SPECTEST_${name}`) ?? variable(`${provider.toUpperCase()}_${name}`);
  return {
    provider,
    endpoint: fromVariables("ENDPOINT") ?? entry?.endpoint ?? ENDPOINTS[provider],
    model: fromVariables("MODEL") ?? entry?.model ?? config.default_model,
    api_key: fromVariables("API_KEY") ?? entry?.api_key,
  };
}

/** The model for SpecTest's commands. The `AAT_LLM_*` variables win. */
export function spectestModel(): ModelSettings | undefined {
  const ours = modelSettings();
  const { endpoint, model, api_key: apiKey } = (ours ? undefined : storedSettings()) ?? {};
  if (!endpoint) return ours;
  if (!model) throw problem("bad-model", "no model is named", { advice: "aat spectest config set model NAME" });
  return { endpoint, model, apiKey, provider: "openai" };
}
