/** Turns an item of Redocly's `x-security` into the parameter that carries its credential. */
import { type SecurityScheme, securitySchemesAt } from "../../../contract/openapi/servers.ts";
import { jsonSchema, type Spec } from "../../../contract/openapi/spec.ts";
import { problem } from "../../../core/diagnostic.ts";
import { suggestion } from "../../../core/suggest.ts";
import { asText, utf8 } from "../../../core/text.ts";
import type { Parameter, Security } from "../document/model.ts";
import type { Value } from "../expression/compiler.ts";

export interface CredentialParameter extends Parameter {
  /** The secret inside the parameter's value, such as the password. */
  secret: Value;
}

function schemeOf({ scheme, schemeName = "", span }: Security, spec: Spec): SecurityScheme {
  if (scheme !== undefined) return securitySchemesAt(jsonSchema({ components: { securitySchemes: { scheme } } }))[0];
  const found = spec.securitySchemes.find(({ name }) => name === schemeName);
  if (found) return found;
  const hint = suggestion(schemeName, spec.securitySchemes.map(({ name }) => name), "schemes");
  throw problem("invalid-reference", `x-security: the source has no security scheme "${schemeName}"${hint}`, { span });
}

/** `spec` is the source in which a `schemeName` is looked up. */
export function credentialParameter(security: Security, spec: Spec): CredentialParameter {
  const { values, writtenValues, span } = security;
  const written = { ...writtenValues, username: null };
  const { kind, key } = schemeOf(security, spec);

  /** The first of these values that is written. Empty text counts as no value. */
  function needed(...names: string[]): Value {
    const read = names.map((name) => values.get(name)).find((value) => value !== undefined);
    const advice = kind === "oauth2" ? "aat does not fetch the token itself; get it in an earlier step" : undefined;
    if (!read) throw problem("missing-required-field", `x-security needs values.${names[0]}`, { span, advice });
    return (scope) => asText(read(scope) ?? "") || undefined;
  }
  const authorization = { name: "Authorization", in: "header", written, span } as const;

  if (kind === "basic") {
    const username = needed("username");
    const password = needed("password");
    const value: Value = (scope) => {
      const pair = [username(scope), password(scope)];
      return pair.includes(undefined) ? undefined : `Basic ${utf8(pair.join(":")).toBase64()}`;
    };
    return { ...authorization, value, secret: password };
  }
  if (kind === "bearer" || kind === "oauth2") {
    const token = kind === "bearer" ? needed("token", "accessToken") : needed("accessToken");
    const value: Value = (scope) => {
      const text = token(scope);
      return text === undefined ? undefined : `Bearer ${text}`;
    };
    return { ...authorization, value, secret: token };
  }
  if (key && (key.in === "header" || key.in === "query" || key.in === "cookie")) {
    const value = needed("apiKey");
    return { name: key.name, in: key.in, value, secret: value, written, span };
  }
  const advice = "Basic, Bearer, API keys and access tokens are; Digest and mutual TLS are not";
  throw problem("unsupported-security-scheme", "this scheme of x-security is not supported", { span, advice });
}
