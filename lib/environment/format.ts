/** Environment files and overlays: where requests go, and as whom. */
import { anything, boolean, duration, type Infer, listOf, mapOf, oneOf, optional, record } from "../core/shape/mod.ts";
import { integerFrom, required, text, texts, withRules } from "../core/shape/mod.ts";
import { AUTH_SCHEMES, authScheme, type AuthType } from "../transport/auth.ts";
import { failureStatuses } from "./statuses.ts";

const secret = withRules(
  record("secret", {
    source: required(oneOf(["env", "literal", "plan"]), "Where the value is."),
    var: optional(text, "For `env`: the environment variable."),
    value: optional(text, "For `literal`: the value itself."),
    plan: optional(text, "For `plan`: a plan that logs in, relative to this file. It runs once for a command."),
    values: optional(mapOf(anything), "For `plan`: its params."),
    output: optional(text, "For `plan`: the output that is the credential."),
  }),
  (value, complain) => {
    if (value.source === "env" && !value.var) complain("source", "source: env needs var: NAME");
    if (value.source === "plan" && !(value.plan && value.output)) {
      complain("source", "source: plan needs plan and output");
    }
  },
);
export type Secret = Infer<typeof secret>;

export const auth = withRules(
  record("auth", {
    type: optional(oneOf([...Object.keys(AUTH_SCHEMES) as AuthType[], ""], "auth type"), "Default: `none`."),
    credentials: optional(mapOf(secret), "The secrets that the type needs, by name."),
    headerName: optional(text, "For `apikey`: the header that carries the key."),
    valuePrefix: optional(text, "For `apikey`: text sent before the key."),
    tokenUrl: optional(text, "For `oauth2`: the token endpoint."),
    grantType: optional(text, "For `oauth2`: `password` (the default), `client_credentials` or another."),
    clientAuth: optional(
      oneOf(["body", "basic"]),
      "For `oauth2`: how the client's id and secret are sent. By default in the form, and by Basic if that is refused.",
    ),
    extraParams: optional(mapOf(text), "For `oauth2`: more fields for the token request."),
  }),
  (value, complain) => {
    const type = value.type || "none";
    const { credentials, settings = [] } = authScheme(type).needs(value.grantType);
    for (const key of settings) if (!value[key]) complain("type", `${type} auth needs ${key}`);
    for (const name of credentials) {
      if (!value.credentials?.[name]) complain("type", `${type} auth needs credentials.${name}`);
    }
    if (value.valuePrefix && type !== "apikey") complain("valuePrefix", "valuePrefix applies to apikey auth only");
  },
);
export type Auth = Infer<typeof auth>;

export const expectFailure = record("expectFailure", {
  status: required(failureStatuses, "The step passes on one of these, and fails on any other."),
  description: optional(text, "Why the call should be refused."),
});
export type ExpectFailure = Infer<typeof expectFailure>;

const override = record("override", {
  match: required(text, "A node's name, or a glob with `*`, `?` or `[…]`."),
  baseUrl: optional(text, "Where those nodes' requests go."),
  auth: optional(auth, "Replaces the inherited credential."),
  headers: optional(mapOf(text), "Headers that win over the template's."),
  pathRewrite: optional(
    record("pathRewrite", {
      strip: optional(text, "Removed from the front of the path."),
      prefix: optional(text, "Then put in front of it."),
    }),
    "Changes the template's path.",
  ),
  values: optional(mapOf(anything), "Input values that win over the plan's."),
  expectFailure: optional(expectFailure, "Applies to steps that declare none."),
});
export type Override = Infer<typeof override>;

const TLS_FILES = {
  caFile: optional(text, "A PEM file of authorities to trust, relative to this file."),
  certFile: optional(text, "A PEM client certificate."),
  keyFile: optional(text, "Its PEM private key."),
};

function certificateWithKey(
  tls: { certFile?: string; keyFile?: string },
  complain: (key: undefined, text: string) => void,
) {
  if (!tls.certFile !== !tls.keyFile) complain(undefined, "certFile and keyFile go together");
}

const grpcTls = record("grpc tls", {
  ...TLS_FILES,
  serverName: optional(text, "The name to expect in the server's certificate."),
  insecureSkipVerify: optional(boolean, "Accepts any certificate."),
});

export const OAS_MODES = ["auto", "strict", "off"] as const;
export type OasMode = typeof OAS_MODES[number];

const settings = record("settings", {
  oasValidation: optional(
    oneOf(OAS_MODES),
    "On an OpenAPI violation: warn (`auto`), fail (`strict`, the default), or do not check (`off`).",
  ),
  minRequestInterval: optional(duration, "The least time between the starts of any two requests of a command."),
  requestTimeout: optional(duration, "The most time for one request, its body included. Default: 30s."),
  busyRetries: optional(
    integerFrom(0),
    "How often a step with no `retry` is sent again after a 429, or after a 503 if it is safe to repeat. Default: 0.",
  ),
  cookies: optional(boolean, "Keeps a cookie jar for each run."),
}, {
  retired: {
    defaultRetries: "delete it; give a step a retry rule, or pass --retries",
    maxRunDuration: "delete it; settings.requestTimeout bounds each request",
    archiveFormat: "delete it; archives are always JSON",
  },
});

const llm = record("llm", {
  endpoint: optional(text, "The model API's base URL."),
  apiKey: optional(secret, "Its key."),
  model: optional(text, "The model's name."),
  provider: optional(oneOf(["openai", "anthropic"]), "The API's style. Default: guessed from the endpoint."),
});

const COMMON = {
  apiBaseUrl: optional(text, "Where requests go: `http(s)://…`, `grpc://host:port` or `grpcs://host`."),
  auth: optional(auth, "How requests prove who is calling."),
  identities: optional(mapOf(auth), "Other callers, by the name that `as` gives. Each replaces `auth`."),
  headers: optional(mapOf(text), "Sent with every request."),
  settings: optional(settings, "How runs behave."),
  tls: optional(withRules(record("tls", TLS_FILES), certificateWithKey), "Trust and a client certificate."),
  grpc: optional(
    record("grpc", { tls: optional(withRules(grpcTls, certificateWithKey), "Replaces `tls` for gRPC.") }),
    "Settings for gRPC.",
  ),
  overrides: optional(listOf(override), "Other routes, values and expectations for some nodes."),
  values: optional(mapOf(text), "What `{{env.NAME}}` reads when the variable is not set."),
  vars: optional(mapOf(text), "What `${name}` stands for in this file's values, and `vars.name` in a plan."),
  llm: optional(llm, "The model for `aat prompt` and `--triage`."),
  notes: optional(text, "Free text."),
};

export const singleEnvironmentFile = record("environment", {
  environment: required(text, "The environment's name."),
  ...COMMON,
  apiBaseUrl: required(text, COMMON.apiBaseUrl.doc),
});

export const environmentEntry = record("environment entry", {
  ...COMMON,
  extends: optional(text, "Another entry to start from."),
});
export type EnvironmentEntry = Infer<typeof environmentEntry>;

export const multiEnvironmentFile = record("environment file", {
  include: optional(texts, "Files of the same form that are merged over this one."),
  shared: optional(environmentEntry, "What every environment starts from."),
  environments: optional(
    mapOf(environmentEntry),
    "The environments. One whose name starts with `_` can only be extended.",
  ),
});

export const overlayFile = record("overlay", {
  environment: optional(text, "The environment to use when the command names none."),
  auth: optional(auth, "Replaces the environment's and the plan's."),
  headers: optional(mapOf(text), "Headers that win over all others."),
  overrides: optional(listOf(override), "Added after the environment's."),
});
export type Overlay = Infer<typeof overlayFile>;
