/** A launch configuration, and what it names. */
import { problem } from "../../core/diagnostic.ts";
import type { JsonObject } from "../../core/json.ts";
import { type Arguments, param, type Parameter } from "../arguments.ts";
import { openPlan, openWorkflow, type Runnable } from "../runnable.ts";

const { optional, text, boolean } = param;

function texts(description: string): Parameter<Record<string, string>> {
  const inner = param.object(description, { additionalProperties: { type: "string" } });
  const read = (given: JsonObject | undefined) =>
    given && Object.values(given).every((one) => typeof one === "string") ? given as Record<string, string> : undefined;
  return { ...inner, label: "an object of strings", read: (value) => read(inner.read(value)) };
}

/** The editor extension's schema for `launch.json` comes from this too. */
export const LAUNCH = {
  plan: optional(text("An AAT plan or recipe: its path, or its name in the project.")),
  spec: optional(text("An Arazzo document, in place of plan.")),
  stopOnEntry: optional(boolean("Stop before the first step.")),
  manifest: optional(text("For a plan: the manifest. Default: the nearest above the plan.")),
  env: optional(text("For a plan: the environment.")),
  vars: optional(texts("For a plan: vars of the environment file.")),
  layers: optional(param.list(text("For a plan: layers to apply."))),
  overlay: optional(text("For a plan: a file of overrides.")),
  seed: optional(param.integer("For a plan: repeats the random picks of an earlier run.", 0)),
  workflowId: optional(
    text("For a document: the workflow. Default: the one with the first breakpoint, else the first."),
  ),
  inputs: optional(param.object("For a document: the workflow's inputs.")),
  servers: optional(texts("For a document: a base URL for each source, by name.")),
  headers: optional(texts("For a document: headers for every request.")),
  allowRemote: optional(boolean("For a document: fetch sources whose url is http or https.")),
  dryRun: optional(boolean("For a document: send nothing, and pretend that each request got 200.")),
};

export type Launch = Arguments<typeof LAUNCH>;

/** Throws what is wrong with the files. The last step waits for breakpoints, which may choose the workflow. */
export async function prepare(launch: Launch): Promise<(chosen?: string) => Runnable | Promise<Runnable>> {
  const {
    plan,
    spec,
    manifest,
    env,
    vars,
    layers,
    overlay,
    workflowId,
    inputs,
    servers,
    headers,
    allowRemote,
    dryRun,
  } = launch;
  if (!plan === !spec) throw problem("bad-launch", 'a launch configuration needs either "plan" or "spec"');
  if (plan) {
    // Ignoring it would send the very requests that the user meant to hold back.
    if (dryRun) {
      throw problem("bad-launch", '"dryRun" is for Arazzo documents; a plan cannot run without its responses');
    }
    const runnable = openPlan(plan, { manifest, env, vars, layers, overlay });
    return () => runnable;
  }
  const description = await (await import("../../suites/arazzo/document/read.ts")).loadDescription(spec!);
  const [first] = description.workflows.keys();
  const open = (chosen?: string): Promise<Runnable> =>
    openWorkflow(description, workflowId ?? chosen ?? first, { inputs, servers, headers, allowRemote, dryRun });
  await open();
  return open;
}
