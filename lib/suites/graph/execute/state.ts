/** The state dump of `--dump-state`: what another tool needs to carry on from a run. */
import type { JsonObject } from "../../../core/json.ts";
import type { Output } from "../../../core/output.ts";
import { REDACTED } from "../../../core/secrets.ts";
import type { RunResult } from "../../../run/outcome.ts";
import { type HeaderMap, mergeHeaders } from "../../../transport/message.ts";
import type { Flow } from "./flow.ts";

export interface StateDump {
  version: "1";
  redacted: boolean;
  outcome: string;
  stoppedAt?: string;
  baseUrl: string;
  auth: { headers: HeaderMap };
  steps: {
    stepId: string;
    node: string;
    baseUrl: string;
    headers: HeaderMap;
    outputs: JsonObject;
    inputs: JsonObject;
  }[];
  values: JsonObject;
}

/** The file that a dump goes to. Only its owner may read it. */
export function stateOutput(path: string, force: boolean): Output {
  return { path, force, mode: 0o600, signature: /^\{\n {2}"version": "1",\n {2}"redacted": / };
}

/** A step's headers with the real credential in place of its mark. */
async function revealed(
  { target, plan, run }: Flow,
  stepId: string,
  node: string,
  headers: HeaderMap,
): Promise<HeaderMap> {
  const credential = target.credentials.for(target.authFor(target.route(node), plan.loaded.auth));
  if (!credential || headers[credential.header] !== REDACTED) return headers;
  const context = {
    stepId,
    signal: new AbortController().signal,
    secrets: run.secrets,
    tls: target.tls.http,
    timeoutMs: target.timeoutMs,
  };
  return mergeHeaders(headers, { [credential.header]: await credential.value(context) });
}

/** The flow must have kept its `sentHeaders`. */
export async function dumpState(
  flow: Flow,
  { outcome, stoppedAt }: RunResult,
  withSecrets: boolean,
): Promise<StateDump> {
  const { target, states, sentHeaders } = flow;
  const steps: StateDump["steps"] = [];
  for (const [stepId, sent] of sentHeaders!) {
    const { node: { name: node }, inputs, outputs = {} } = states.get(stepId)!;
    const headers = withSecrets && outcome !== "error" ? await revealed(flow, stepId, node, sent) : sent;
    steps.push({ stepId, node, baseUrl: target.route(node).baseUrl!, headers, outputs, inputs });
  }
  const last = steps.findLast(({ node }) => !target.route(node).override);
  const values = steps.flatMap(({ stepId, outputs }) =>
    Object.entries(outputs).map(([name, value]) => [`${stepId}.${name}`, value])
  );
  const dump: StateDump = {
    version: "1",
    redacted: !withSecrets,
    outcome,
    stoppedAt,
    baseUrl: last?.baseUrl ?? target.environment.apiBaseUrl ?? "",
    auth: { headers: last?.headers ?? {} },
    steps,
    values: Object.fromEntries(values),
  };
  return withSecrets ? dump : flow.run.redactor.record(dump);
}
