/** The request that a step would send, built without sending anything. */
import { collecting, problem } from "../../../core/diagnostic.ts";
import type { JsonObject } from "../../../core/json.ts";
import { REDACTED } from "../../../core/secrets.ts";
import { dictionary, mapValues } from "../../../core/shape/mod.ts";
import { percentEncode } from "../../../core/text.ts";
import { mergeHeaders, type Request } from "../../../transport/message.ts";
import { namingOf } from "../compose/names.ts";
import { allSteps, type PlannedStep, sendsRequest } from "../compose/plan.ts";
import { referencesOf } from "../compose/references.ts";
import { splitReference } from "../format/value.ts";
import { resolveInputs } from "../resolve/inputs.ts";
import type { StepScope } from "../resolve/scope.ts";
import { rawInputs } from "./call.ts";
import type { Flow } from "./flow.ts";
import { buildRequest } from "./request.ts";

export interface Preview {
  /** Raw, except for the credential, which is never fetched. */
  request: Request;
  inputs: JsonObject;
  /** The inputs that wait for an earlier step, and stand as `<step.output>`. */
  pending: string[];
}

export interface Known {
  /** Values that replace the step's own. */
  inputs?: JsonObject;
  /** What an earlier step sent and got, where that is known. */
  recorded?(stepId: string): { inputs?: JsonObject; outputs?: JsonObject } | undefined;
}

/** The flow's run supplies time and chance, and learns of any secrets. `target` need not be one of the plan's steps. */
export function previewRequest(flow: Flow, target: PlannedStep, known: Known): Preview {
  const { steps: states } = flow.state;

  function resolved(step: PlannedStep, given: JsonObject = {}): { scope: StepScope; pending: string[] } {
    const values = dictionary(step.values);
    const pending: string[] = [];
    const naming = namingOf(flow.plan.loaded, flow.plan.row !== undefined, step, states);
    for (const [name, source] of Object.entries(step.values)) {
      const selection = step.selections?.[splitReference(source.fromSelection ?? "")[0]];
      const missing = referencesOf({ values: { source }, selections: selection && { selection } }, naming)
        .find(({ step, name = "", kind }) =>
          states.get(step)?.[kind === "input" ? "inputs" : "outputs"]?.[name] === undefined
        );
      if (Object.hasOwn(given, name)) delete values[name];
      else if (missing) {
        values[name] = {
          value: `<${missing.kind === "list" ? "from:" : ""}${missing.step}.${missing.name}>`,
          raw: true,
        };
        pending.push(name);
      }
    }
    const scope = flow.open(step, { phase: "main" }, undefined);
    const overrides = dictionary(flow.target.route(step.node.name).values, given);
    const used = Object.values(values).map(({ fromSelection = "" }) => splitReference(fromSelection)[0]);
    const selections = Object.fromEntries(
      Object.entries(step.selections ?? {}).filter(([name]) => used.includes(name)),
    );
    resolveInputs({ ...step, values, selections }, scope, overrides, flow.project.domain);
    return { scope, pending: pending.filter((name) => !(name in overrides)) };
  }

  if (!sendsRequest(target)) throw problem("no-request", `step "${target.id}" sends no request of its own`);
  const all = allSteps(flow.plan);
  for (const step of all.slice(0, Math.max(0, all.indexOf(target)))) {
    const recorded = known.recorded?.(step.id);
    const inputs = recorded?.inputs ?? collecting([], () => resolved(step).scope.inputs) ?? {};
    states.set(step.id, { id: step.id, node: step.node, inputs, outputs: recorded?.outputs });
  }
  const { scope, scope: { inputs }, pending } = resolved(target, known.inputs);
  const as = typeof target.as === "object" ? { headers: mapValues(target.as.headers, () => REDACTED) } : target.as;
  const values = { inputs, raw: [...rawInputs(target), ...pending], rawBody: target.rawBody, scope };
  const { request, auth } = buildRequest(flow, target.node, { ...values, caller: { plan: flow.plan, as } });
  const credential = flow.target.credentials.for(auth);
  const headers = mergeHeaders(request.headers, credential && { [credential.header]: REDACTED });
  const url = pending.map((name) => `${inputs[name]}`).reduce(
    (text, mark) => text.replaceAll(percentEncode(mark), () => mark),
    request.url,
  );
  return { request: { ...request, url, headers }, inputs, pending };
}
