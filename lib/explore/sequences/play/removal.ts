/** The moves that remove or take back what others did. */
import type { Flow } from "../../../suites/graph/engine.ts";
import { outputOf } from "../../../suites/graph/project/mod.ts";
import type { Endpoint } from "../map/endpoint.ts";
import type { Cast, Move } from "../model/move.ts";

/** It takes its other inputs as a cleanup does: from the create's outputs, else from the graph. */
export function deleteMove(id: string, endpoint: Endpoint, cast: Cast): Move {
  const { subject } = endpoint;
  const values: Move["values"] = {};
  for (const { name, link, optional, default: usual } of endpoint.inputs) {
    if (link || !subject) continue;
    if (!optional && outputOf(subject.create.node, name)) values[name] = { from: `${cast.get(subject)}.${name}` };
    else if (usual) values[name] = { ...usual, inherited: true };
  }
  return { id, endpoint, cast, values };
}

export function settle(flow: Flow, stepId: string): void {
  const { pending } = flow.shared.ledger;
  const index = pending.findIndex(({ step }) => step.id === stepId);
  if (index >= 0) pending.splice(index, 1);
}
