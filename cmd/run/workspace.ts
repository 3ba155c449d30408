/** The flags that `run plan` and `run batch` share, and the workspace that they open. */
import { OAS_MODES } from "../../lib/environment/format.ts";
import { prepareFuzzing } from "../../lib/explore/fuzz/mod.ts";
import { stderr } from "../../lib/report/terminal/screen.ts";
import type { Settings } from "../../lib/suites/graph/project/mod.ts";
import { Workspace } from "../../lib/suites/graph/mod.ts";
import { flag, type FlagValues } from "../frame/command.ts";
import { showWarnings } from "../frame/dispatch.ts";
import { ARCHIVE_FLAGS, VAR_FLAG, varsOf } from "../frame/project.ts";
import { FUZZ_FLAGS, fuzzSettings } from "./fuzz.ts";

export const WORKSPACE_FLAGS = {
  ...ARCHIVE_FLAGS,
  env: flag.text("NAME", "the environment, from a multi-environment file"),
  "base-url": flag.text("URL", "the base URL, in place of the environment's (default: AAT_BASE_URL)"),
  "env-config": flag.text("FILE", "the environment file, in place of the manifest's"),
  graph: flag.text("FILE", "the graph, in place of the manifest's"),
  templates: flag.text("DIR", "the templates, in place of the manifest's"),
  domain: flag.text("FILE", "the domain file, in place of the manifest's"),
  ...VAR_FLAG,
  override: flag.pairs("NODE=URL", "send a node, or those matching a glob, to another base URL"),
  overlay: flag.text("FILE", "a file of overrides for this command"),
  "no-auto-overrides": flag.boolean("ignore .aat-overrides.yaml"),
  layer: flag.commaList("NAME", "apply a layer; a later one wins"),
  data: flag.text("FILE", "run once for each row of a CSV, JSON or YAML file"),
  "update-snapshots": flag.boolean("write each snapshot, rather than compare with it"),
  retries: flag.integer("run a failed plan again, up to N times", 0, 0),
  "oas-validate": flag.choice(OAS_MODES, "on an OpenAPI violation: warn, fail (the default), or do not check"),
  "no-mutations": flag.boolean("leave out every step's mutations"),
  "verbose-auth": flag.boolean("explain authentication on standard error"),
  seed: flag.integer("repeat the random picks of an earlier run", 0),
  ...FUZZ_FLAGS,
};

export function openWorkspace(flags: FlagValues<typeof WORKSPACE_FLAGS>, more: Settings = {}): Workspace {
  const { manifest, graph, templates, domain, env, overlay } = flags;
  const settings: Settings = {
    manifest,
    graph,
    templates,
    domain,
    env,
    overlay,
    envConfig: flags["env-config"],
    baseUrl: flags["base-url"] ?? (Deno.env.get("AAT_BASE_URL") || undefined),
    data: flags.data,
    updateSnapshots: flags["update-snapshots"] || undefined,
    vars: varsOf(flags),
    overrides: flags.override.length > 0 ? flags.override : undefined,
    autoOverlay: flags["no-auto-overrides"] ? false : undefined,
    layers: flags.layer,
    retries: flags.retries || undefined,
    oasValidate: flags["oas-validate"],
    noMutations: flags["no-mutations"] || undefined,
    fuzz: fuzzSettings(flags),
    ...more,
  };
  const logAuth = flags["verbose-auth"]
    ? (line: string) => stderr.line(stderr.paint(`[auth] ${line}`, "dim"))
    : undefined;
  return new Workspace(settings, { warn: showWarnings, logAuth, prepareFuzzing, runsPlans: true });
}
