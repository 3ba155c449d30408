/** The API under test as one command sees it: the chosen environment with its overlays and overrides. */
import { type Diagnostic, error, problem, throwErrors, warning } from "../../../core/diagnostic.ts";
import { parseDuration } from "../../../core/duration.ts";
import { readSource } from "../../../core/files.ts";
import type { JsonObject } from "../../../core/json.ts";
import { dirname, displayPath, resolve } from "../../../core/path.ts";
import type { Secrets } from "../../../core/secrets.ts";
import { decode, dictionary, spanOf } from "../../../core/shape/mod.ts";
import { suggestion } from "../../../core/suggest.ts";
import { type HeaderMap, mergeHeaders, type TlsSettings } from "../../../transport/message.ts";
import { Pacer } from "../../../transport/pacing.ts";
import { type Auth, type ExpectFailure, type Overlay, overlayFile, type Override } from "../format/environment.ts";
import { Credentials, registerAuth, registerNamed, registerSecret } from "./credentials.ts";
import { type Environment, readEnvironmentFile } from "./environments.ts";
import { findUpward, type Manifest } from "./manifest.ts";
import { checkBaseUrl, isRoute, matchesNode, overridesFor } from "./routes.ts";

export interface TargetSettings {
  envConfig?: string;
  env?: string;
  vars?: Record<string, string>;
  /** Node names or globs, each with a base URL. */
  overrides?: [string, string][];
  overlay?: string;
  /** The overlay found by looking upward, or `false` not to look. */
  autoOverlay?: string | false;
}

/** What the overrides make of one node. */
export interface Route {
  baseUrl?: string;
  /** The override that supplies the route, if one does. */
  override?: Override;
  values: JsonObject;
  expectFailure?: ExpectFailure;
}

function absoluteTls(tls: TlsSettings | undefined): TlsSettings | undefined {
  const file = (key: "caFile" | "certFile" | "keyFile") =>
    tls?.[key] && resolve(dirname(spanOf(tls, key)!.source.path), tls[key]);
  return tls && { ...tls, caFile: file("caFile"), certFile: file("certFile"), keyFile: file("keyFile") };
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

  registerSecrets(secrets: Secrets): void {
    for (const { auth, headers } of [this.environment, ...this.overlays, ...this.overrides]) {
      registerAuth(secrets, auth);
      registerNamed(secrets, headers);
    }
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
      // A mistyped --override would send requests to the very host that it was meant to keep them from.
      const span = spanOf(override, "match");
      const message = `the override "${override.match}" matches no node`;
      problems.push((span ? warning : error)("unmatched-override", message + suggestion(override.match, nodes), span));
    }
    return problems;
  }
}

export function environmentPath(manifest: Manifest | undefined, envConfig: string | undefined): string {
  const path = envConfig ? resolve(envConfig) : manifest?.environment;
  if (path) return path;
  throw problem("no-environment", "no environment file: set environment in the manifest, or pass --env-config FILE");
}

export function findAutoOverlay(): string | false {
  return findUpward([".aat-overrides.yaml", "aat-overrides.yaml", ".aat-overrides.yml", "aat-overrides.yml"]) ?? false;
}

/** `nodes` are the names that overrides may match. */
export function openTarget(
  manifest: Manifest | undefined,
  nodes: readonly string[],
  settings: TargetSettings,
  warnings: Diagnostic[],
  credentials?: Credentials,
): Target {
  const path = environmentPath(manifest, settings.envConfig);
  const isOwn = path === manifest?.environment;
  const file = readEnvironmentFile(path, warnings, isOwn ? spanOf(manifest, "environment") : undefined);
  const auto = settings.autoOverlay ?? findAutoOverlay();
  if (auto) {
    warnings.push(warning("auto-overlay", `using ${displayPath(auto)} (pass --no-auto-overrides to ignore it)`));
  }
  const overlays = [auto, settings.overlay].flatMap((
    one,
  ) => (one ? [decode(overlayFile, readSource(one), warnings)] : []));
  const implied = Deno.env.get("AAT_ENV_NAME") || overlays.findLast((overlay) => overlay.environment)?.environment ||
    (isOwn ? manifest.defaultEnvironment : undefined);
  const environment = file.build(settings.env ?? (file.isMulti ? implied : undefined), settings.vars);
  const flagged = settings.overrides?.map(([match, baseUrl]) => ({ match, baseUrl }));
  const target = new Target(environment, overlays, flagged, credentials);
  const problems = target.check(nodes);
  throwErrors(problems);
  // `aat validate` reports the environment's own, but never sees an overlay.
  const overlayFiles = overlays.map((overlay) => spanOf(overlay)?.source);
  warnings.push(...problems.filter(({ span }) => span && overlayFiles.includes(span.source)));
  return target;
}
