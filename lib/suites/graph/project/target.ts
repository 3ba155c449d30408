/** Opens the environment and the overlays that a command or a project names. */
import { type Diagnostic, problem, throwErrors, warning } from "../../../core/diagnostic.ts";
import { kindOf, readSource } from "../../../core/files.ts";
import { displayPath, foldersUpward, join, resolve } from "../../../core/path.ts";
import { decode, spanOf } from "../../../core/shape/mod.ts";
import type { Credentials } from "../../../environment/credentials.ts";
import { type Environment, readEnvironmentFile } from "../../../environment/file.ts";
import { type Overlay, overlayFile } from "../../../environment/format.ts";
import { checkBaseUrl } from "../../../environment/routes.ts";
import { Target } from "../../../environment/target.ts";
import { findIn, type Manifest } from "./manifest.ts";

export interface TargetSettings {
  envConfig?: string;
  /** Replaces the environment's. */
  baseUrl?: string;
  env?: string;
  vars?: Record<string, string>;
  /** Node names or globs, each with a base URL. */
  overrides?: [string, string][];
  overlay?: string;
  /** The overlay found by looking upward, or `false` not to look. */
  autoOverlay?: string | false;
}

const OVERLAY_NAMES = [".aat-overrides.yaml", "aat-overrides.yaml", ".aat-overrides.yml", "aat-overrides.yml"];

export function environmentPath(manifest: Manifest | undefined, envConfig: string | undefined): string {
  const path = envConfig ? resolve(envConfig) : manifest?.environment;
  if (path) return path;
  throw problem("no-environment", "no environment file: set environment in the manifest, or pass --env-config FILE");
}

/**
 * The nearest overlay, from the working directory up to the repository's root, or with none up to the project's folder.
 * A file above that may be anyone's, and it could send the run and its credentials elsewhere.
 */
export function findAutoOverlay(manifest: Manifest | undefined): string | false {
  const folders = foldersUpward(".");
  const top = folders.find((folder) => kindOf(join(folder, ".git"))) ??
    folders.find((folder) => folder === manifest?.folder) ?? folders[0];
  return findIn(folders.slice(0, folders.indexOf(top) + 1), OVERLAY_NAMES) ?? false;
}

/** With no environment file there is a nameless one, whose vars are all that `--var` gives. */
function chosenEnvironment(
  manifest: Manifest | undefined,
  settings: TargetSettings,
  overlays: readonly Overlay[],
  warnings: Diagnostic[],
): Environment {
  const { envConfig, env, vars } = settings;
  if (!envConfig && !manifest?.environment && env === undefined) return { name: "", vars, givenVars: vars };
  const path = environmentPath(manifest, settings.envConfig);
  const isProjectsOwn = path === manifest?.environment;
  const file = readEnvironmentFile(path, warnings, isProjectsOwn ? spanOf(manifest, "environment") : undefined);
  const implied = Deno.env.get("AAT_ENV_NAME") || overlays.findLast((overlay) => overlay.environment)?.environment ||
    (isProjectsOwn ? manifest.defaultEnvironment : undefined);
  const environment = file.build(env ?? (file.isMulti ? implied : undefined), vars);
  return { ...environment, file };
}

/** `nodes` are the names that overrides may match. */
export function openTarget(
  manifest: Manifest | undefined,
  nodes: readonly string[],
  settings: TargetSettings,
  warnings: Diagnostic[],
  credentials?: Credentials,
): Target {
  const auto = settings.autoOverlay ?? findAutoOverlay(manifest);
  if (auto) {
    warnings.push(warning("auto-overlay", `using ${displayPath(auto)} (pass --no-auto-overrides to ignore it)`));
  }
  const overlayPaths = [auto, settings.overlay].filter((one) => typeof one === "string");
  const overlays = overlayPaths.map((one) => decode(overlayFile, readSource(one), warnings));
  const environment = chosenEnvironment(manifest, settings, overlays, warnings);
  if (settings.baseUrl) {
    throwErrors(checkBaseUrl(settings.baseUrl, undefined));
    environment.apiBaseUrl = settings.baseUrl;
  }
  const flagged = settings.overrides?.map(([match, baseUrl]) => ({ match, baseUrl }));
  const target = new Target(environment, overlays, flagged, credentials);
  const problems = target.check(nodes);
  throwErrors(problems);
  // `aat validate` reports the environment's own warnings, but never sees an overlay.
  const overlayFiles = overlays.map((overlay) => spanOf(overlay)?.source);
  warnings.push(...problems.filter(({ span }) => span && overlayFiles.includes(span.source)));
  return target;
}
