/** A launch configuration, and what it names. */
import { problem } from "../../core/diagnostic.ts";
import type { JsonObject } from "../../core/json.ts";
import {
  anyObject,
  boolean,
  type Decoded,
  integerFrom,
  listOf,
  objectOf,
  optional,
  string,
} from "../../core/shape/mod.ts";
import { nearest } from "../../core/suggest.ts";
import { readArguments } from "../arguments.ts";
import { openPlan, openWorkflow, type Runnable } from "../runnable.ts";

const FOR_PLANS = {
  manifest: optional(string, "For a plan: the manifest. Default: the nearest above the plan."),
  env: optional(string, "For a plan: the environment."),
  vars: optional(objectOf(string), "For a plan: vars of the environment file."),
  layers: optional(listOf(string), "For a plan: layers to apply."),
  overlay: optional(string, "For a plan: a file of overrides."),
  seed: optional(integerFrom(0), "For a plan: repeats the random picks of an earlier run."),
};

const FOR_DOCUMENTS = {
  workflowId: optional(
    string,
    "For a document: the workflow. Default: the one with the first breakpoint, else the first.",
  ),
  inputs: optional(anyObject, "For a document: the workflow's inputs."),
  servers: optional(objectOf(string), "For a document: a base URL for each source, by name."),
  headers: optional(objectOf(string), "For a document: headers for every request."),
  allowRemote: optional(boolean, "For a document: fetch sources whose url is http or https."),
  dryRun: optional(boolean, "For a document: send nothing, and pretend that each request got 200."),
};

/** The editor extension's schema for `launch.json` comes from this too. */
export const LAUNCH = {
  plan: optional(string, "An AAT plan or recipe: its path, or its name in the project."),
  spec: optional(string, "An Arazzo document, in place of plan."),
  stopOnEntry: optional(boolean, "Stop before the first step."),
  ...FOR_PLANS,
  ...FOR_DOCUMENTS,
};

export type Launch = Decoded<typeof LAUNCH>;

/** Keys that editors add, and that happen to be spelled nearly as one of ours. */
const EDITOR_KEYS = ["type", "name", "args", "cwd"];

/**
 * Editors add keys of their own, which are passed over. One that is nearly ours is refused, and so is one for the other
 * kind of file: ignoring `dryrun` or `env` would send requests that the user did not mean, or send them elsewhere.
 */
export function readLaunch(given: JsonObject): Launch {
  const isOurs = (key: string) => !EDITOR_KEYS.includes(key) && nearest(key, Object.keys(LAUNCH)) !== undefined;
  const launch = readArguments(LAUNCH, Object.fromEntries(Object.entries(given).filter(([key]) => isOurs(key))));
  if (!launch.plan === !launch.spec) {
    throw problem("bad-launch", 'a launch configuration needs either "plan" or "spec"');
  }
  const otherKind = launch.plan ? FOR_DOCUMENTS : FOR_PLANS;
  const stray = Object.entries(launch).find(([key, value]) => key in otherKind && value !== false && key !== "seed");
  if (!stray) return launch;
  const kinds = launch.plan ? "Arazzo documents, not for a plan" : "plans, not for an Arazzo document";
  throw problem("bad-launch", `"${stray[0]}" is for ${kinds}`);
}

/** Opens what was launched. `workflowId` is the one that the breakpoints choose. */
export type Opener = (workflowId?: string) => Runnable | Promise<Runnable>;

/** Throws what is wrong with the files. Opening them is left for later, once the breakpoints are known. */
export async function prepare(launch: Launch): Promise<Opener> {
  const { plan = "", spec, manifest, env, vars, layers, overlay } = launch;
  if (!spec) {
    const runnable = openPlan(plan, { manifest, env, vars, layers, overlay });
    return () => runnable;
  }
  const { loadDescription } = await import("../../suites/arazzo/mod.ts");
  const description = await loadDescription(spec);
  const [first] = description.workflows.keys();
  const { workflowId, inputs, servers, headers, allowRemote, dryRun } = launch;
  const open: Opener = (chosen) =>
    openWorkflow(description, workflowId ?? chosen ?? first, { inputs, servers, headers, allowRemote, dryRun });
  await open();
  return open;
}
