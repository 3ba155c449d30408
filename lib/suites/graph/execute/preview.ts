/** The request that a step would send, built without sending anything. */
import { collecting } from "../../../core/diagnostic.ts";
import type { JsonObject } from "../../../core/json.ts";
import { REDACTED } from "../../../core/secrets.ts";
import { dictionary } from "../../../core/shape/mod.ts";
import { percentEncode } from "../../../core/text.ts";
import type { Run } from "../../../run/run.ts";
import { mergeHeaders, type Request } from "../../../transport/message.ts";
import type { Plan, PlannedStep } from "../compose/plan.ts";
import { referencesOf } from "../compose/references.ts";
import { splitReference } from "../format/value.ts";
import { resolveInputs } from "../resolve/inputs.ts";
import type { Workspace } from "../workspace.ts";
import { Flow } from "./flow.ts";
import { buildRequest } from "./request.ts";
import { rawInputs } from "./step.ts";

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

/** `run` supplies time and chance, and learns of any secrets. `target` need not be one of the plan's steps. */
export function previewRequest(workspace: Workspace, run: Run, plan: Plan, target: PlannedStep, known: Known): Preview {
  const flow = new Flow(run, workspace.project, workspace.target, plan, workspace.contracts);
  const { graph, domain } = flow.project;

  function resolved(step: PlannedStep, given: JsonObject = {}): Omit<Preview, "request"> {
    const values = dictionary(step.values);
    const pending = [] as string[];
    for (const [name, source] of Object.entries(step.values)) {
      const selection = step.selections?.[splitReference(source.fromSelection ?? "")[0]];
      const missing = referencesOf({ values: { source }, selections: selection && { selection } })
        .find(({ step, name, kind }) =>
          flow.states.get(step)?.[kind === "input" ? "inputs" : "outputs"]?.[name] === undefined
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
    const scope = flow.open({ stepId: step.id, phase: "main" }, step.node, undefined);
    const overrides = dictionary(flow.target.route(step.node).values, given);
    const used = Object.values(values).map(({ fromSelection = "" }) => splitReference(fromSelection)[0]);
    const selections = Object.fromEntries(
      Object.entries(step.selections ?? {}).filter(([name]) => used.includes(name)),
    );
    resolveInputs({ ...step, values, selections }, graph.nodes[step.node], scope, overrides, domain);
    return { inputs: scope.inputs, pending: pending.filter((name) => !(name in overrides)) };
  }

  const all = [...plan.steps, ...plan.verification];
  for (const step of all.slice(0, Math.max(0, all.indexOf(target)))) {
    const { inputs = collecting([], () => resolved(step).inputs) ?? {}, outputs } = known.recorded?.(step.id) ?? {};
    flow.remember(step.id, graph.nodes[step.node], inputs).outputs = outputs;
  }
  const { inputs, pending } = resolved(target, known.inputs);
  const values = { inputs, raw: [...rawInputs(target), ...pending], rawBody: target.rawBody };
  const { request, options: { credential } } = buildRequest(flow, graph.nodes[target.node], values);
  const headers = mergeHeaders(request.headers, credential && { [credential.header]: REDACTED });
  const url = pending.map((name) => `${inputs[name]}`).reduce(
    (text, mark) => text.replaceAll(percentEncode(mark), () => mark),
    request.url,
  );
  return { request: { ...request, url, headers }, inputs, pending };
}
