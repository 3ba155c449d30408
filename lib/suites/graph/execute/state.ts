/** The state dump of `--dump-state`: what another tool needs to carry on from a run. */
import type { JsonObject } from "../../../core/json.ts";
import type { Output } from "../../../core/output.ts";
import { REDACTED } from "../../../core/secrets.ts";
import type { Auth } from "../../../environment/format.ts";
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

/** A step's headers with its credential: the real one, or a mark in its place. */
async function headersOf(
  flow: Flow,
  stepId: string,
  sent: { headers: HeaderMap; auth?: Auth },
  reveals: boolean,
): Promise<HeaderMap> {
  const { target, run, surroundings } = flow;
  const { headers, auth } = sent;
  const credential = auth && (surroundings.logins.credentialFor(auth, run) ?? target.credentials.for(auth));
  if (!credential) return headers;
  const { tls: { http: tls }, timeoutMs } = target;
  const context = { stepId, signal: new AbortController().signal, secrets: run.secrets, tls, timeoutMs };
  return mergeHeaders(headers, { [credential.header]: reveals ? await credential.value(context) : REDACTED });
}

/** The flow must have kept its `sentHeaders`. */
export async function dumpState(
  flow: Flow,
  { outcome, stoppedAt }: RunResult,
  withSecrets: boolean,
): Promise<StateDump> {
  const { target, state, shared } = flow;
  const steps: StateDump["steps"] = [];
  for (const { id: stepId, node: { name: node }, inputs, outputs } of state.steps.values()) {
    const sent = shared.sentHeaders?.get(stepId);
    if (!sent && !outputs) continue;
    const headers = sent ? await headersOf(flow, stepId, sent, withSecrets && outcome !== "error") : {};
    steps.push({ stepId, node, baseUrl: target.route(node).baseUrl ?? "", headers, outputs: outputs ?? {}, inputs });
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
