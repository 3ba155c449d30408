/** The API under test as one command sees it: the chosen environment with its overlays and overrides. */
import { asHttpUrl } from "../request/url.ts";
import { type Diagnostic, error, warning } from "../core/diagnostic.ts";
import { parseDuration } from "../core/duration.ts";
import type { JsonObject } from "../core/json.ts";
import { dirname, resolve } from "../core/path.ts";
import type { Secrets } from "../core/secrets.ts";
import { dictionary, spanOf } from "../core/shape/mod.ts";
import { suggestion } from "../core/suggest.ts";
import { type HeaderMap, mergeHeaders, type TlsSettings } from "../transport/message.ts";
import { Pacer } from "../transport/pacing.ts";
import { Credentials, registerAuth, registerNamed, registerSecret } from "./credentials.ts";
import type { Environment } from "./file.ts";
import type { Auth, ExpectFailure, Overlay, Override } from "./format.ts";
import { checkBaseUrl, isRoute, matchesNode, overridesFor } from "./routes.ts";

/** What the overrides make of one node. */
export interface Route {
  baseUrl?: string;
  /** The override that supplies the route, if one does. */
  override?: Override;
  values: JsonObject;
  expectFailure?: ExpectFailure;
}

/** The files are named relative to the environment file that holds them. */
function absoluteTls(tls: TlsSettings | undefined): TlsSettings | undefined {
  if (!tls) return undefined;
  const absolute = { ...tls };
  for (const key of ["caFile", "certFile", "keyFile"] as const) {
    absolute[key] &&= resolve(dirname(spanOf(tls, key)?.source.path ?? "."), absolute[key]);
  }
  return absolute;
}

export class Target {
  readonly overrides: Override[];
  readonly overlayHeaders: HeaderMap;
  readonly pacer?: Pacer;
  readonly timeoutMs?: number;
  readonly tls: Record<"http" | "grpc", TlsSettings | undefined>;
  #routes = new Map<string, Route>();

  constructor(
    readonly environment: Environment,
    readonly overlays: readonly Overlay[] = [],
    flagged: readonly Override[] = [],
    readonly credentials: Credentials = new Credentials(),
  ) {
    const { settings, tls, grpc } = environment;
    this.overrides = [...[environment, ...overlays].flatMap(({ overrides }) => overrides ?? []), ...flagged];
    this.overlayHeaders = mergeHeaders(...overlays.map(({ headers }) => headers));
    const interval = parseDuration(settings?.minRequestInterval ?? "0");
    this.pacer = interval ? new Pacer(interval) : undefined;
    this.timeoutMs = parseDuration(settings?.requestTimeout ?? "0") || undefined;
    this.tls = { http: absoluteTls(tls), grpc: absoluteTls(grpc?.tls ?? tls) };
  }

  route(node: string): Route {
    let route = this.#routes.get(node);
    if (!route) {
      const matching = overridesFor(this.overrides, node);
      const override = matching.findLast(isRoute);
      const values = dictionary(...matching.map((one) => one.values));
      const expectFailure = matching.findLast((one) => one.expectFailure)?.expectFailure;
      route = { baseUrl: override?.baseUrl || this.environment.apiBaseUrl, override, values, expectFailure };
      this.#routes.set(node, route);
    }
    return route;
  }

  /** The route's own auth, else an overlay's, else the plan's, else the environment's. */
  authFor(route: Route, planAuth: Auth | undefined): Auth | undefined {
    return route.override?.auth ?? this.overlays.findLast(({ auth }) => auth)?.auth ?? planAuth ??
      this.environment.auth;
  }

  /** An overlay's credential wins even over a header that a template sets. */
  isFromOverlay(auth: Auth): boolean {
    return this.overlays.some((overlay) =>
      overlay.auth === auth || overlay.overrides?.some((one) => one.auth === auth)
    );
  }

  /** Whether the environment sends some node's requests to this URL's origin. Its credentials go to no other. */
  serves(url: string): boolean {
    const baseUrls = [this.environment.apiBaseUrl, ...this.overrides.map(({ baseUrl }) => baseUrl)];
    return baseUrls.some((baseUrl) => baseUrl && URL.parse(baseUrl)?.origin === URL.parse(asHttpUrl(url))?.origin);
  }

  registerSecrets(secrets: Secrets): void {
    for (const { auth, headers } of [this.environment, ...this.overlays, ...this.overrides]) {
      registerAuth(secrets, auth);
      registerNamed(secrets, headers);
    }
    for (const auth of Object.values(this.environment.identities ?? {})) registerAuth(secrets, auth);
    for (const url of [this.environment.apiBaseUrl, ...this.overrides.map((one) => one.baseUrl)]) {
      secrets.addUrl(url ?? "");
    }
    registerNamed(secrets, this.environment.vars);
    registerSecret(secrets, this.environment.llm?.apiKey);
  }

  /** What is wrong with the URLs, and which overrides match none of `nodes`. */
  check(nodes: readonly string[]): Diagnostic[] {
    const problems = checkBaseUrl(this.environment.apiBaseUrl, spanOf(this.environment, "apiBaseUrl"));
    for (const override of this.overrides) {
      problems.push(...checkBaseUrl(override.baseUrl, spanOf(override, "baseUrl"), override.pathRewrite));
      if (nodes.length === 0 || nodes.some((node) => matchesNode(override.match, node))) continue;
      const span = spanOf(override, "match");
      const hint = suggestion(override.match, nodes);
      // A mistyped route would send requests to the very host that it was meant to keep them from.
      const isHarmless = !override.baseUrl && hint === "";
      const message = `the override "${override.match}" matches no node${hint}`;
      problems.push((isHarmless ? warning : error)("unmatched-override", message, span));
    }
    return problems;
  }
}
