/**
 * What a job's scenario may touch on a worker: the origins and variables that the worker names, and the job's own
 * files.
 */
import { problem } from "../../core/diagnostic.ts";
import type { OriginPolicy } from "../../suites/acl/agent/policy.ts";
import { type Action, urlOf } from "../../suites/acl/suite/action.ts";
import { filled } from "../../suites/acl/suite/placeholders.ts";
import type { Scenario } from "../../suites/acl/suite/read.ts";
import { inside } from "../confine.ts";
import { jobProblem } from "./refusal.ts";

export interface Fence {
  /** Absent on a worker with no browser. */
  origins?: OriginPolicy;
  /** The variables that `{{env.NAME}}` may read. */
  variables: readonly string[];
}

function variableOf(name: string, { variables }: Fence): string {
  if (!variables.includes(name)) {
    throw jobProblem("variable_denied", `{{env.${name}}} may not be read: start the worker with --allow-env ${name}`);
  }
  const value = Deno.env.get(name);
  if (value === undefined) throw problem("test.run.value_missing", `${name} is not set in the worker's environment`);
  return value;
}

/** The browser blocks other origins too, but not an address such as `file:` or `chrome:`. */
function checkAddress(action: Action, { origins }: Fence): void {
  const address = urlOf(action);
  if (address === undefined || address === "about:blank") return;
  const url = URL.parse(address);
  const isWeb = url !== null && /^https?:$/.test(url.protocol);
  if (isWeb && origins?.admits(url, true)) return;
  // The rest of the address may hold a secret.
  const message = isWeb
    ? `${url.origin} may not be visited: start the worker with --web-allow-origin ${url.origin}`
    : "a worker visits only http and https addresses";
  throw problem("test.driver.web.navigation_origin_denied", message);
}

function checkUploads(action: Action, input: string): void {
  try {
    for (const path of action.type === "upload" ? action.paths : []) inside([input], path);
  } catch {
    throw jobProblem("upload_path_invalid", "a worker uploads only the job's own files");
  }
}

/** Throws before the scenario starts if any step would cross the fence. `input` is the working directory. */
export function checkScenario({ setup, steps }: Scenario, fence: Fence, input: string): void {
  if (setup) throw jobProblem("setup_unsupported", "a worker runs no setup plan");
  for (const step of steps) {
    const action = filled(step.action, (source, name) => source === "env" ? variableOf(name, fence) : undefined);
    checkAddress(action, fence);
    checkUploads(action, input);
  }
}
