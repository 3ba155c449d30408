/** The `auth` blocks of an environment, from a description's security. Secrets are read from variables. */
import type { Operation, SecurityScheme, Spec } from "../../contract/openapi/mod.ts";
import { wordsOf } from "../../contract/resources/mod.ts";

interface AuthDraft {
  settings: Record<string, unknown>;
  credentials: string[];
}

/** `undefined` for a scheme that an environment cannot express. The token's URL and scopes are added later. */
function draftOf({ kind, key, grant }: SecurityScheme): AuthDraft | undefined {
  if (kind === "basic") return { settings: { type: "basic" }, credentials: ["username", "password"] };
  if (key?.in === "header") return { settings: { type: "apikey", headerName: key.name }, credentials: ["key"] };
  if (key?.in === "cookie") {
    return { settings: { type: "apikey", headerName: "Cookie", valuePrefix: `${key.name}=` }, credentials: ["key"] };
  }
  if (grant) {
    const user = grant.type === "password" ? ["username", "password"] : [];
    return { settings: { type: "oauth2", grantType: grant.type }, credentials: [...user, "clientId", "clientSecret"] };
  }
  return kind === "bearer" || kind === "oauth2" ? { settings: { type: "bearer" }, credentials: ["token"] } : undefined;
}

/** The most common of some values, the earliest on a tie. */
function commonest<T>(values: readonly T[]): T | undefined {
  const groups = [...Map.groupBy(values, (value) => value)];
  return groups.sort(([, a], [, b]) => b.length - a.length).at(0)?.[0];
}

/** Which scheme each operation is sent with. */
export class Security {
  /** The variables that the blocks made so far read. */
  readonly variables = new Set<string>();
  readonly warnings = new Set<string>();
  /** The scheme of most operations, which the environment itself gets. */
  readonly usual?: SecurityScheme;
  readonly #chosen = new Map<Operation, SecurityScheme>();
  /** For each scheme, the scopes that its operations need. A server may refuse a request for any more. */
  readonly #scopes = new Map<SecurityScheme, Set<string>>();
  readonly #variablePrefix: string;

  constructor(spec: Spec, operations: Iterable<Operation>) {
    const schemes = new Map(spec.securitySchemes.map((scheme) => [scheme.name, scheme]));
    for (const operation of operations) this.#choose(operation, schemes);
    this.usual = commonest([...this.#chosen.values()]);
    this.#variablePrefix = wordsOf(spec.title ?? "").find((word) => /^[a-z]\w*$/.test(word) && word !== "the") ?? "api";
  }

  /** The block of an operation that is not sent with the usual scheme. */
  overrideFor(operation: Operation, placeUrl: (url: string) => string): object | undefined {
    if (operation.isPublic) return this.usual && { type: "none" };
    const scheme = this.#chosen.get(operation);
    return scheme && scheme !== this.usual ? this.blockFor(scheme, placeUrl) : undefined;
  }

  /** `placeUrl` turns the token's URL, as the description has it, into the environment's. */
  blockFor(scheme: SecurityScheme, placeUrl: (url: string) => string): object | undefined {
    const draft = draftOf(scheme);
    if (!draft) return undefined;
    const scopes = scheme.grant ? [...this.#scopes.get(scheme) ?? []] : [];
    const credentials = draft.credentials.map((name) => [name, { source: "env", var: this.#variable(scheme, name) }]);
    return {
      ...draft.settings,
      tokenUrl: scheme.grant && placeUrl(scheme.grant.tokenUrl),
      extraParams: scopes.length > 0 ? { scope: scopes.join(" ") } : undefined,
      credentials: Object.fromEntries(credentials),
    };
  }

  #variable(scheme: SecurityScheme, credential: string): string {
    const owner = scheme === this.usual ? "" : scheme.name;
    const words = wordsOf(`${this.#variablePrefix} ${owner} ${credential === "key" ? "apiKey" : credential}`);
    const variable = [...new Set(words)].join("_").toUpperCase().replace(/\W/g, "_");
    this.variables.add(variable);
    return variable;
  }

  /** Takes the first alternative that starts with a scheme that an environment can express. */
  #choose(operation: Operation, schemes: ReadonlyMap<string, SecurityScheme>): void {
    const alternatives = operation.securityRequirements.flatMap((requirement) => {
      const [first, ...others] = requirement.keys();
      const scheme = schemes.get(first);
      return scheme ? [{ scheme, others, scopes: requirement.get(first) ?? [] }] : [];
    });
    const usable = alternatives.find(({ scheme }) => draftOf(scheme));
    for (const name of usable?.others ?? alternatives.slice(0, 1).map(({ scheme }) => scheme.name)) {
      this.warnings.add(`add the security scheme "${name}" by hand: an environment's auth sends one header`);
    }
    if (!usable) return;
    this.#chosen.set(operation, usable.scheme);
    this.#scopes.set(usable.scheme, new Set([...this.#scopes.get(usable.scheme) ?? [], ...usable.scopes]));
  }
}
